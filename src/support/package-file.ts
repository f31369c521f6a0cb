import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The absolute path of a file of this package, whether the caller runs from `src` or from `dist`. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('unplugin-clc/package.json')), path);
}
