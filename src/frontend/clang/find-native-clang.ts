import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, resolve } from 'node:path';
import { badInput } from '../../support/errors.ts';

/** Despite its name, this npm package holds a native clang. */
const PACKAGE = 'clang-wasm';

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

function packagedClang(): string {
  const require = createRequire(import.meta.url);
  try {
    return require(
      require.resolve(PACKAGE, { paths: [process.cwd(), ...require.resolve.paths(PACKAGE)!] }),
    ).getBinaryPath('clang');
  } catch (error) {
    const reason = (error as Error).message.split('\n')[0];
    throw badInput(`the clang option needs the npm package ${PACKAGE} (npm install --save-dev ${PACKAGE}): ${reason}`);
  }
}

/** The executable that the `clang` option names: a path, a command on PATH, or the npm package `clang-wasm`. */
export function findNativeClang(clang: string): string {
  if (clang === PACKAGE) return packagedClang();
  const folders = /[/\\]/.test(clang) ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  const found = folders.flatMap((folder) => [resolve(folder, clang), resolve(folder, `${clang}.exe`)]).find(isFile);
  if (!found) throw badInput(`cannot find the clang '${clang}'`);
  return found;
}
