/** Finds the kernel imports of a project without a bundler. */

import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { type ImportRequest, parseRequest } from './request.ts';

export const SCRIPT_FILE: RegExp = /(?<!\.d)\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;

const SKIPPED_FOLDER = /^(?:\.|node_modules$|dist$|coverage$)/;
const COMMENT_LINE = /^[ \t]*(?:\/\/|\*(?![ \t]*as\b)).*/gm;
const IMPORT = /\b(?:from|import|require)\s*(?:\(\s*(?:\/\*[^*]*\*\/\s*)?)?(["'`])((?:(?!\1)[^\\\n]|\\.)*)\1/g;

/** The script files of a project. A folder with a `package.json` of its own is another project. */
export function scriptFiles(root: string): string[] {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    const entries = ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    if (folder !== root && entries.some(({ name }) => name === 'package.json')) continue;
    for (const entry of entries) {
      if (!entry.isDirectory()) files.push(join(folder, entry.name));
      else if (!SKIPPED_FOLDER.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return files.filter((file) => SCRIPT_FILE.test(file)).sort();
}

/** The specifiers of the kernel imports in a script, spelled as TypeScript sees them. */
export function kernelSpecifiers(script: string): string[] {
  const source = ifReadable(() => readFileSync(script, 'utf8')) ?? '';
  if (!source.includes('.cl') && !source.includes('.spv')) return [];
  return [...source.replace(COMMENT_LINE, '').matchAll(IMPORT)]
    .filter(([, quote, text]) => quote !== '`' || !text.includes('${'))
    .map(([, , text]) => text.replace(/\\(["'`\\])/g, '$1'))
    .filter((specifier) => parseRequest(specifier));
}

export type SpecifierResolver = (specifier: string, importer: string) => ImportRequest | undefined;

/** The parser is loaded only here, as most projects import their kernels by relative paths. */
function pathsMatchers(root: string): ((specifier: string) => string[])[] {
  const { createPathsMatcher, parseTsconfig }: typeof import('get-tsconfig') = createRequire(import.meta.url)(
    'get-tsconfig',
  );
  return (ifReadable(() => readdirSync(root)) ?? [])
    .filter((name) => /^[jt]sconfig.*\.json$/.test(name))
    .map((name) => join(root, name))
    .flatMap((path) => ifReadable(() => createPathsMatcher({ path, config: parseTsconfig(path) })) ?? []);
}

/** Resolves relative paths, paths from the root, the `paths` of the root's tsconfig files, and packages. */
export function specifierResolver(root: string): SpecifierResolver {
  let matchers: ReturnType<typeof pathsMatchers> | undefined;

  function candidates(path: string, importer: string): string[] {
    if (path.startsWith('.')) return [resolve(dirname(importer), path)];
    if (path.startsWith('/')) return [join(root, path), path];
    const inPackage = ifReadable(() => [createRequire(importer).resolve(path)]) ?? [];
    matchers ??= pathsMatchers(root);
    return [...matchers.flatMap((matcher) => matcher(path)), ...inPackage];
  }

  return (specifier, importer) => {
    const { file, query } = parseRequest(specifier)!;
    const found = candidates(file, importer).find(existsSync);
    return found === undefined ? undefined : { file: realpathSync(found), query };
  };
}

/** A file may vanish or be half written during a scan, and the next scan will see it. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
