import { statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { badInput } from '../support/errors.ts';

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The executable that the `clang` option names: a path, or a command on PATH. */
export function findNativeClang(clang: string): string {
  const folders = /[/\\]/.test(clang) ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  const found = folders.flatMap((folder) => [resolve(folder, clang), join(folder, `${clang}.exe`)]).find(isFile);
  if (!found) throw badInput(`cannot find the clang '${clang}'`);
  return found;
}
