/** How the binaries of each ABI become the kernels that users get. */

import { cHeader } from '../abi/mesa/c-header.ts';
import { toMesaKernel } from '../abi/mesa/to-kernel.ts';
import { zebinHeader } from '../abi/zebin/zebin-header.ts';
import { type Target, targetFor } from '../hardware/targets.ts';
import type { AbiName } from '../kernel/abi.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { identifierPart } from '../support/c-syntax.ts';
import type { KernelResult } from './steps/kernel-step.ts';

export type AnyKernel = Kernel | ZebinKernel;

export interface Packed {
  kernel: AnyKernel;
  /** What the names in its C header start with. */
  prefix: string;
  header(): string;
}

export interface PackOptions {
  prefix?: string;
  selfContained?: boolean;
  /** Names all the kernels together: the entry, or else the file. */
  name: string;
}

interface Container {
  serves(target: Target): boolean;
  holdsSeveralPlatforms: boolean;
  holdsNir: boolean;
  /** The ABI can express images and program-scope variables, so the source may be told of them. */
  runtimeFeatures: boolean;
  /** Takes the same kernels for each platform. */
  pack(byPlatform: KernelResult[][], options: PackOptions): Packed[] | Promise<Packed[]>;
}

function packForMesa([results]: KernelResult[][], { prefix: given, selfContained }: PackOptions): Packed[] {
  return results.map(({ binary, nir, asm = '' }) => {
    const kernel = { ...toMesaKernel(binary), ...(nir && { nir }) } as Kernel;
    const start = given ?? `gfx${String(targetFor(binary.platform).verx10).replace(/0$/, '')}_clc`;
    const prefix = given && results.length === 1 ? given : `${start}_${identifierPart(binary.name)}`;
    return { kernel, prefix, header: () => cHeader(kernel, { prefix, assembly: asm, selfContained }) };
  });
}

/** The kernels share one file, as they may share program-scope variables. */
async function packZebin(byPlatform: KernelResult[][], options: PackOptions): Promise<Packed[]> {
  // Its YAML library would add a twentieth to every cold command.
  const { writeZebin } = await import('../abi/zebin/write-zebin.ts');
  const binaries = byPlatform.map((results) => results.map(({ binary }) => binary));
  const zebin = writeZebin(binaries as Parameters<typeof writeZebin>[0]);
  const platforms = binaries.map(([{ platform }]) => platform);
  const kernels = binaries[0].map(
    ({ name, args }): ZebinKernel => ({ name, platform: platforms.join(), abi: 'zebin', zebin, args }),
  );
  const prefix = options.prefix ?? `${platforms.join('_')}_clc_${identifierPart(options.name)}`;
  let text: string | undefined;
  return kernels.map((kernel) => ({ kernel, prefix, header: () => (text ??= zebinHeader(kernels, prefix)) }));
}

export const CONTAINERS: Readonly<Record<AbiName, Container>> = {
  mesa: {
    serves: ({ verx10 }) => verx10 <= 125,
    holdsSeveralPlatforms: false,
    holdsNir: true,
    runtimeFeatures: false,
    pack: packForMesa,
  },
  zebin: { serves: () => true, holdsSeveralPlatforms: true, holdsNir: false, runtimeFeatures: true, pack: packZebin },
};
