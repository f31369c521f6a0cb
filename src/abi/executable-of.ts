import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { LaunchError } from '../launch/errors.ts';
import type { Executable } from '../launch/executable.ts';
import type { LaunchableKernel } from './mesa/check-kernel.ts';
import { toExecutable as fromMesa } from './mesa/to-executable.ts';
import { toExecutable as fromZebin } from './zebin/to-executable.ts';

export type AnyKernel = LaunchableKernel | ZebinKernel;

const isZebin = (kernel: AnyKernel): kernel is ZebinKernel => (kernel as ZebinKernel | undefined)?.abi === 'zebin';

/** Checks a kernel of any ABI. `platform` picks among those that it has code for. */
export function executableOf(kernel: AnyKernel, platform?: string): Executable {
  if (isZebin(kernel)) return fromZebin(kernel, platform);
  const executable = fromMesa(kernel);
  if (platform === undefined || platform === kernel.platform) return executable;
  throw new LaunchError(`the kernel has no code for that platform; it is for ${kernel.platform}`);
}
