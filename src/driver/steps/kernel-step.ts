import { ABIS } from '../../abi/abis.ts';
import { serializeNir } from '../../abi/mesa/nir-blob/serialize-nir.ts';
import { type Occupancy, occupancyOf } from '../../hardware/occupancy.ts';
import { type Target, targetFor } from '../../hardware/targets.ts';
import type { AbiName, SimdWidth } from '../../kernel/abi.ts';
import type { Binary, CodeStats } from '../../kernel/binary.ts';
import type { LineTable } from '../../kernel/debug-info.ts';
import { listNir } from '../../nir/print.ts';
import { type CompiledKernel, compileKernel } from '../../pipeline/compile-kernel.ts';
import { lineTable } from '../../pipeline/line-table.ts';
import { scratchWarnings } from '../../pipeline/scratch-warnings.ts';
import type { SpirvModule } from '../../spirv/module.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';
import type { Diagnostic } from '../../support/errors.ts';

export interface KernelRequest {
  spirv: Uint8Array;
  entry: string;
  platform: string;
  abi: AbiName;
  simd?: SimdWidth;
  largeBuffers?: boolean;
  largeFile?: boolean;
  nir: boolean;
  asm: boolean;
  details: boolean;
  debug?: boolean;
  /** With `details`: the passes whose result to show, by name or by number. */
  after?: string[];
}

/** One run of a pass. They are numbered from 1, through every width that is tried. */
export interface PassRun {
  name: string;
  /** The IR after it, if that was asked for. */
  text?: string;
}

export interface KernelStats extends CodeStats {
  /** For each work-group, without the buffers of `local` arguments. */
  readonly sharedBytes: number;
  /** For each thread. */
  readonly scratchBytes: number;
  readonly occupancy: Occupancy;
}

/** What `clc inspect` and the playground show of a kernel. */
export interface KernelDetails {
  /** The NIR that the back end receives. */
  nirText: string;
  /** The same, each line with the place in the source that it comes from. */
  nirListing: ReturnType<typeof listNir>;
  /** The assembly, each line with the place in the source that it comes from. */
  listing: ReturnType<CompiledKernel['listing']>;
  passes: PassRun[];
  stats: KernelStats;
}

export interface KernelResult {
  binary: Binary;
  warnings: Diagnostic[];
  lines?: LineTable;
  nir?: Uint8Array;
  asm?: string;
  details?: KernelDetails;
}

const textOf = (listing: { text: string }[]): string => listing.map(({ text }) => `${text}\n`).join('');

function statsOf(binary: Binary, target: Target): KernelStats {
  const { stats, sharedBytes, scratchBytes } = binary;
  return { ...stats, sharedBytes, scratchBytes, occupancy: occupancyOf(binary, target) };
}

let lastRead: { spirv: Uint8Array; module: SpirvModule } | undefined;

/** A file's kernels come one after another, and each would read the whole module. */
function moduleOf(spirv: Uint8Array): SpirvModule {
  if (!lastRead || Buffer.compare(lastRead.spirv, spirv) !== 0)
    lastRead = { spirv: new Uint8Array(spirv), module: readSpirv(spirv) };
  return lastRead.module;
}

export function kernelStep(request: KernelRequest): KernelResult {
  const { spirv, entry, platform, abi, simd, largeBuffers, largeFile, after = [] } = request;
  const passes: PassRun[] = [];
  const afterPass = (name: string, print: () => string): void => {
    const isShown = after.includes(name) || after.includes(String(passes.length + 1));
    passes.push({ name, ...(isShown && { text: print() }) });
  };
  const options = {
    target: targetFor(platform),
    abi: ABIS[abi],
    simd,
    largeBuffers,
    largeFile,
    ...(request.details && { afterPass }),
  };
  const compiled = compileKernel(moduleOf(spirv), entry, options);
  const { binary, prepared, lowered } = compiled;
  const listing = request.asm || request.details || request.debug ? compiled.listing() : [];
  const nirListing = request.details ? listNir(lowered) : [];
  return {
    binary,
    warnings: scratchWarnings(compiled),
    ...(request.debug && { lines: lineTable(listing, compiled.position) }),
    ...(request.nir && { nir: serializeNir(prepared) }),
    ...(request.asm && { asm: textOf(listing) }),
    ...(request.details && {
      details: { nirText: textOf(nirListing), nirListing, listing, passes, stats: statsOf(binary, compiled.target) },
    }),
  };
}
