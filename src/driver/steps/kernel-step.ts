import { MESA_ABI } from '../../abi/mesa/mesa-abi.ts';
import { serializeNir } from '../../abi/mesa/nir-blob/serialize-nir.ts';
import { toMesaKernel } from '../../abi/mesa/to-kernel.ts';
import { targetFor } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import type { CodeStats } from '../../kernel/binary.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { listNir } from '../../nir/print.ts';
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
  stats: CodeStats;
}

const textOf = (listing: KernelDetails['listing']): string => listing.map(({ text }) => `${text}\n`).join('');

export function kernelStep(request: KernelRequest): { kernel: Kernel; details?: KernelDetails } {
  const { spirv, entry, platform, simd } = request;
  const compiled = compileKernel(readSpirv(spirv), entry, { target: targetFor(platform), abi: MESA_ABI, simd });
  const listing = request.asm || request.details ? compiled.listing() : [];
  const kernel = {
    ...toMesaKernel(compiled.binary),
    ...(request.nir && { nir: serializeNir(compiled.prepared) }),
    ...(request.asm && { asm: textOf(listing) }),
  } as Kernel;
  if (!request.details) return { kernel };
  const nirListing = listNir(compiled.lowered);
  return { kernel, details: { nirText: textOf(nirListing), nirListing, listing, stats: compiled.binary.stats } };
}
