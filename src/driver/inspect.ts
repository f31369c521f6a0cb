import { dirname, resolve } from 'node:path';
import type { AbiName } from '../kernel/abi.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { printSpirv } from '../spirv/print-spirv.ts';
import { readSpirv } from '../spirv/read-spirv.ts';
import { Build, type BuildReport } from './build.ts';
import { buildKernels } from './compile.ts';
import type { AnyKernel } from './containers.ts';
import {
  type CheckedCompileOptions,
  type CompileOptions,
  checkCompileOptions,
  defaultEmit,
  type Emit,
  type OptionsFor,
} from './options/options.ts';
import type { KernelDetails } from './steps/kernel-step.ts';
import type { Program } from './steps/program.ts';

export interface InspectedKernel<K = Kernel> extends KernelDetails {
  kernel: K & { asm: string; header: string };
}

export interface Inspection<K = Kernel> extends BuildReport {
  /** Clang's output; empty for a SPIR-V input. */
  llvm: string;
  spirv: Uint8Array;
  spirvText: string;
  kernels: Record<string, InspectedKernel<K>>;
}

export async function inspectKernels(
  build: Build,
  program: Program,
  options: CheckedCompileOptions,
  after: string[] = [],
): Promise<Record<string, InspectedKernel<AnyKernel>>> {
  if (options.platform.includes(',')) throw build.error(`choose one platform to inspect, of ${options.platform}`);
  const emit: Emit[] = [...defaultEmit(options.abi), 'asm', 'header'];
  const built = await buildKernels(build, program, { ...options, emit }, { after });
  const withFullPaths = (listing: KernelDetails['nirListing']): KernelDetails['nirListing'] =>
    listing.map(({ position, ...line }) => ({
      ...line,
      position: position && { ...position, file: resolve(dirname(build.file), position.file) },
    }));
  const entries = built.map(({ kernel, details }) => {
    const [listing, nirListing] = [details!.listing, details!.nirListing].map(withFullPaths);
    return [kernel.name, { ...details, kernel, listing, nirListing }];
  });
  return Object.fromEntries(entries);
}

/** Compiles as `compile` does, and shows each stage as text. */
export function inspect(options: OptionsFor<'zebin'>): Promise<Inspection<ZebinKernel>>;
export function inspect(options: OptionsFor<'mesa'>): Promise<Inspection>;
export function inspect(options: OptionsFor<AbiName>): Promise<Inspection<AnyKernel>>;
export function inspect(options: CompileOptions): Promise<Inspection>;
export async function inspect(options: CompileOptions): Promise<Inspection<AnyKernel>> {
  const checked = checkCompileOptions(options, '');
  const build = new Build(checked);
  const program = await build.program({ kernelsOnly: true, keepLlvm: true });
  const kernels = await inspectKernels(build, program, checked);
  const { llvm = '', spirv } = program;
  return { llvm, spirv, spirvText: printSpirv(readSpirv(spirv)), kernels, ...build.report() };
}
