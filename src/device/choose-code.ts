/** Decides what a device gets of a kernel: our machine code, or else the source. */

import { createHash } from 'node:crypto';
import { type AnyKernel, executableOf } from '../abi/executable-of.ts';
import { selectPlatform } from '../abi/zebin/select-platform.ts';
import type { Platform } from '../hardware/targets.ts';
import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { checkFields } from '../launch/check-fields.ts';
import type { Executable } from '../launch/executable.ts';
import { DeviceError } from './errors.ts';
import type { DeviceInfo } from './find-devices.ts';
import { platformsRunBy } from './intel-gpus.ts';

/** A kernel of either ABI. One in Mesa's can run only from its source. */
export type DeviceKernel = AnyKernel & Pick<ZebinKernel, 'name' | 'source' | 'sourceOptions'>;

export interface Code {
  readonly ran: 'zebin' | 'source';
  readonly bytes: Uint8Array;
  readonly options: string;
  /** The same for the kernels of one program. */
  readonly digest: string;
}

function codeOf(ran: Code['ran'], bytes: Uint8Array, options: string): Code {
  return { ran, bytes, options, digest: createHash('sha256').update(options).update(bytes).digest('hex') };
}

function cannotRun(kernel: DeviceKernel, device: DeviceInfo): DeviceError {
  const has = `${kernel.name} has ${'zebin' in kernel ? 'a zebin' : "code in Mesa's ABI"} for ${kernel.platform}`;
  const [needs, remedy] = device.platform
    ? [`needs a zebin for ${device.platform}`, `platform=${device.platform}&abi=zebin, or with emit=source`]
    : ['runs only source', 'emit=source'];
  return new DeviceError(`${has} and no source, but ${device.name} ${needs}; compile it with ${remedy}`);
}

function zebinPlatform(kernel: DeviceKernel, { platform }: DeviceInfo): Platform | undefined {
  if (!platform || !(kernel as ZebinKernel | undefined)?.zebin) return undefined;
  return platformsRunBy(platform).find((each) => String(kernel.platform).split(',').includes(each));
}

/** `executable` has the kernel's arguments and its rules for work-groups, which hold for its source too. */
export function chooseCode(kernel: DeviceKernel, device: DeviceInfo): { code: Code; executable: Executable } {
  const platform = zebinPlatform(kernel, device);
  const executable = executableOf(kernel, platform);
  if (platform)
    return { executable, code: codeOf('zebin', selectPlatform((kernel as ZebinKernel).zebin, platform), '') };
  const { name, source, sourceOptions = '' } = kernel;
  if (source === undefined) throw cannotRun(kernel, device);
  checkFields({
    name: typeof name === 'string',
    source: typeof source === 'string' && source !== '',
    sourceOptions: typeof sourceOptions === 'string',
  });
  return { executable, code: codeOf('source', Buffer.from(source), sourceOptions) };
}
