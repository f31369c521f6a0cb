import { kernelSha1 } from '../../abi/mesa/kernel-sha1.ts';
import { targetFor } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { type CompiledKernel, compileKernel } from '../../pipeline/compile-kernel.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';

export interface KernelRequest {
  spirv: Uint8Array;
  entry: string;
  platform: string;
  simd?: SimdWidth;
  nir: boolean;
  asm: boolean;
  details: boolean;
}

/** What `clc inspect` and the playground show of a kernel. */
export interface KernelDetails {
  /** The NIR that the back end receives. */
  nirText: string;
  /** The same, each line with the place in the source that it comes from. */
  nirListing: KernelDetails['listing'];
  /** The assembly, each line with the place in the source that it comes from. */
  listing: ReturnType<CompiledKernel['listing']>;
  stats: CompiledKernel['stats'];
}

const textOf = (listing: KernelDetails['listing']): string => listing.map(({ text }) => `${text}\n`).join('');

export function kernelStep(request: KernelRequest): { kernel: Kernel; details?: KernelDetails } {
  const compiled = compileKernel(readSpirv(request.spirv), request.entry, targetFor(request.platform), {
    simd: request.simd,
    serializeNir: request.nir,
  });
  const { name, platform, code, nir, argsSize, args, relocs, progData, stats } = compiled;
  const listing = request.asm || request.details ? compiled.listing() : [];
  const kernel = {
    name,
    platform,
    code,
    ...(request.nir && { nir }),
    sha1: kernelSha1(compiled),
    argsSize,
    args,
    relocs,
    progData,
    ...(request.asm && { asm: textOf(listing) }),
  } as Kernel;
  if (!request.details) return { kernel };
  const nirListing = compiled.nirListing();
  return { kernel, details: { nirText: textOf(nirListing), nirListing, listing, stats } };
}
