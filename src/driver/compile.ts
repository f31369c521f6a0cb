import { parse } from 'node:path';
import type { AbiName } from '../kernel/abi.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { ZebinKernel } from '../kernel/zebin-kernel.ts';
import { FP64_HINT } from '../support/errors.ts';
import { settleAll } from '../support/settle-all.ts';
import { Build, type BuildReport } from './build.ts';
import { type AnyKernel, CONTAINERS } from './containers.ts';
import { buildDebugInfo } from './debug-info.ts';
import { asksForLargeFile } from './options/gpu-features.ts';
import {
  type CheckedCompileOptions,
  type CompileOptions,
  checkCompileOptions,
  type OptionsFor,
} from './options/options.ts';
import type { KernelDetails, KernelResult } from './steps/kernel-step.ts';
import type { Program } from './steps/program.ts';
import { withSource } from './with-source.ts';

export interface CompileResult<K = Kernel> extends BuildReport {
  kernels: Record<string, K>;
  /** Each kernel's name in its C header. */
  prefixes: Record<string, string>;
  spirv: Uint8Array;
}

export interface BuiltKernel {
  kernel: AnyKernel;
  prefix: string;
  /** Of the first platform. */
  details?: KernelDetails;
}

/** Says what a program does offer, to someone who has asked for a kernel that it lacks. */
export function describeEntryPoints({ kernelNames, shaders, missesFp64 }: Program): string {
  const hint = missesFp64 ? `; the source asks for cl_khr_fp64, and ${FP64_HINT}` : '';
  if (kernelNames.length > 0) return `the kernels are: ${kernelNames.join(', ')}${hint}`;
  if (shaders.length === 0) return `the file defines no kernel${hint}`;
  const others = shaders.map(({ name, stage }) => `${stage} shader '${name}'`);
  return `the file defines no kernel, only the ${others.join(', the ')}`;
}

function chooseKernels(build: Build, program: Program, entry: string | undefined): string[] {
  if (entry === undefined) {
    if (program.kernelNames.length === 0) throw build.error(describeEntryPoints(program));
    return program.kernelNames;
  }
  if (program.kernelNames.includes(entry)) return [entry];
  throw build.error(`kernel entry point '${entry}' not found; ${describeEntryPoints(program)}`);
}

function assemblyOf(results: KernelResult[]): string {
  return results.map(({ binary, asm }) => (results.length > 1 ? `// ${binary.platform}\n${asm}` : asm)).join('\n');
}

/** The second half of a compile: from SPIR-V to the chosen kernels, side by side. */
export async function buildKernels(
  build: Build,
  program: Program,
  options: CheckedCompileOptions,
  details?: { after: string[] },
): Promise<BuiltKernel[]> {
  const { abi, simd, largeBuffers, debug } = options;
  const largeFile = asksForLargeFile(options);
  const { spirv } = program;
  const emit = new Set(options.emit);
  const names = chooseKernels(build, program, options.entry);
  const wanted = { nir: emit.has('nir'), asm: emit.has('asm') || emit.has('header'), details: !!details, ...details };
  const run = (entry: string, platform: string): Promise<KernelResult> =>
    build.run(
      'kernel',
      { spirv, entry, platform, abi, simd, largeBuffers, largeFile, debug, ...wanted },
      `${entry} for ${platform}`,
    );
  const byPlatform = await settleAll(
    options.platform.split(',').map((platform) => settleAll(names.map((entry) => run(entry, platform)))),
  );
  if (options.scratchWarnings ?? !options.flags?.includes('-w'))
    build.warn(byPlatform.flat().flatMap(({ warnings }) => warnings));
  const debugInfo = debug && (await buildDebugInfo(build, abi, byPlatform));

  const name = options.entry ?? parse(build.file).name;
  const packed = await CONTAINERS[abi].pack(byPlatform, { ...options, name });
  return packed.map(({ kernel, prefix, header }, i) => ({
    kernel: {
      ...kernel,
      ...(debugInfo && { debug: debugInfo[i] }),
      ...(emit.has('spirv') && { spirv }),
      ...(emit.has('asm') && { asm: assemblyOf(byPlatform.map((results) => results[i])) }),
      ...(emit.has('header') && { header: header() }),
    },
    prefix,
    details: byPlatform[0][i].details,
  }));
}

/** Compiles OpenCL C or SPIR-V to machine code. Bad input throws a `CompileError`. */
export function compile(options: OptionsFor<'zebin'>): Promise<CompileResult<ZebinKernel>>;
export function compile(options: OptionsFor<'mesa'>): Promise<CompileResult>;
export function compile(options: OptionsFor<AbiName>): Promise<CompileResult<AnyKernel>>;
export function compile(options: CompileOptions): Promise<CompileResult>;
export async function compile(options: CompileOptions): Promise<CompileResult<AnyKernel>> {
  const checked = checkCompileOptions(options, '');
  const build = new Build(checked);
  const program = await build.program({ kernelsOnly: true });
  const built = await buildKernels(build, program, checked);
  const bare = built.map(({ kernel }) => kernel);
  const kernels = checked.emit.includes('source') ? await withSource(bare, build, program.spirv, checked) : bare;
  return {
    kernels: Object.fromEntries(kernels.map((kernel) => [kernel.name, kernel])),
    prefixes: Object.fromEntries(built.map(({ kernel, prefix }) => [kernel.name, prefix])),
    spirv: program.spirv,
    ...build.report(),
  };
}
