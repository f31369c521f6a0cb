/** Which clang a compile would use, found without loading or running it. */

import { statSync } from 'node:fs';
import { findNativeClang } from './find-native-clang.ts';
import { yowaspVersion } from './yowasp-package.ts';

/** The LLVM release of the clang that comes with the package. */
export const LLVM_VERSION = '22.0.0';

/** Changes whenever the clang does. `clang` is the option of that name. */
export function clangIdentity(clang?: string): string {
  if (clang === undefined) return `@yowasp/clang ${yowaspVersion()}`;
  const { size, mtimeMs } = statSync(findNativeClang(clang));
  return `${clang} ${size} ${mtimeMs}`;
}
