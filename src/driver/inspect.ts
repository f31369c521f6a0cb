import { dirname, resolve } from 'node:path';
import type { Kernel } from '../kernel/kernel.ts';
import { printSpirv } from '../spirv/print-spirv.ts';
import { readSpirv } from '../spirv/read-spirv.ts';
import { Build, type BuildReport } from './build.ts';
import { buildKernels } from './compile.ts';
import { type CompileOptions, checkCompileOptions } from './options/options.ts';
import type { KernelDetails } from './steps/kernel-step.ts';
import type { Program } from './steps/program.ts';

export interface InspectedKernel extends KernelDetails {
  kernel: Kernel & { asm: string; header: string };
}

export interface Inspection extends BuildReport {
  /** Clang's output; empty for a SPIR-V input. */
  llvm: string;
  spirv: Uint8Array;
  spirvText: string;
  kernels: Record<string, InspectedKernel>;
}

export async function inspectKernels(
  build: Build,
  program: Program,
  options: CompileOptions,
  after: string[] = [],
): Promise<Record<string, InspectedKernel>> {
  const built = await buildKernels(build, program, { ...options, emit: ['nir', 'asm', 'header'] }, { after });
  const withFullPaths = (listing: KernelDetails['listing']): KernelDetails['listing'] =>
    listing.map(({ text, position }) => ({
      text,
      position: position && { ...position, file: resolve(dirname(build.file), position.file) },
    }));
  const entries = built.map(({ kernel, details }) => {
    const [listing, nirListing] = [details!.listing, details!.nirListing].map(withFullPaths);
    return [kernel.name, { ...details, kernel, listing, nirListing }];
  });
  return Object.fromEntries(entries);
}

/** Compiles as `compile` does, and shows each stage as text. */
export async function inspect(options: CompileOptions): Promise<Inspection> {
  const checked = checkCompileOptions(options, '');
  const build = new Build(checked);
  const program = await build.program({ kernelsOnly: true, keepLlvm: true });
  const kernels = await inspectKernels(build, program, checked);
  const { llvm = '', spirv } = program;
  return { llvm, spirv, spirvText: printSpirv(readSpirv(spirv)), kernels, ...build.report() };
}
