import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

let root: string | undefined;

/** The absolute path of a file of this package, whether the caller runs from `src` or from `dist`. */
export function packageFile(path: string): string {
  root ??= dirname(createRequire(import.meta.url).resolve('unplugin-clc/package.json'));
  return join(root, path);
}
