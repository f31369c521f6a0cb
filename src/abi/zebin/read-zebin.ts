import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import { checkPlatform } from '../../launch/check-fields.ts';
import { LaunchError } from '../../launch/errors.ts';
import { bytesOf, classOf } from '../../launch/values.ts';
import { readArguments } from './read-arguments.ts';
import { readSections } from './read-elf.ts';
import { readZeInfo } from './read-ze-info.ts';
import { selectPlatform } from './select-platform.ts';

/** Intel's compiler hangs a program's symbols on a kernel of this name, which does nothing. */
const SYMBOL_TABLE_KERNEL = 'Intel_Symbol_Table_Void_Program';

/** The kernels of a zebin, ours or Intel's, by name. `platform` may be several, joined by commas. */
export function readZebin(bytes: ArrayBufferView | ArrayBuffer, platform: string): Record<string, ZebinKernel> {
  if (!ArrayBuffer.isView(bytes) && classOf(bytes) !== 'ArrayBuffer') {
    throw new LaunchError(`readZebin takes the bytes of a file, not ${classOf(bytes)}`);
  }
  const zebin = new Uint8Array(ArrayBuffer.isView(bytes) ? bytesOf(bytes) : bytes.slice(0));
  const platforms = typeof platform === 'string' ? platform.split(',') : [platform];
  const [elf] = platforms.map((each) => selectPlatform(zebin, checkPlatform(each).platform));
  const info = readZeInfo(readSections(elf));
  const kernels = info.kernels.filter(({ name }) => name !== SYMBOL_TABLE_KERNEL);
  return Object.fromEntries(
    kernels.map((kernel): [string, ZebinKernel] => {
      const name = String(kernel.name);
      return [name, { name, platform, abi: 'zebin', zebin, args: readArguments(info, kernel) }];
    }),
  );
}
