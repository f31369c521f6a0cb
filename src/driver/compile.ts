import { cHeader, identifierPart } from '../abi/mesa/c-header.ts';
import { toMesaKernel } from '../abi/mesa/to-kernel.ts';
import { targetFor } from '../hardware/targets.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { FP64_HINT } from '../support/errors.ts';
import { settleAll } from '../support/settle-all.ts';
import { Build, type BuildReport } from './build.ts';
import { type CompileOptions, checkCompileOptions, checkEmit, DEFAULT_EMIT } from './options/options.ts';
import type { KernelDetails } from './steps/kernel-step.ts';
import type { Program } from './steps/program.ts';
import { withSource } from './with-source.ts';

export interface CompileResult extends BuildReport {
  kernels: Record<string, Kernel>;
  /** Each kernel's name in its C header. */
  prefixes: Record<string, string>;
  spirv: Uint8Array;
}

export interface BuiltKernel {
  kernel: Kernel;
  prefix: string;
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

function prefixesOf(names: string[], { platform, prefix }: CompileOptions): string[] {
  if (prefix && names.length === 1) return [prefix];
  const { verx10 } = targetFor(platform);
  const start = prefix ?? `gfx${String(verx10).replace(/0$/, '')}_clc`;
  return names.map((name) => `${start}_${identifierPart(name)}`);
}

/** The second half of a compile: from SPIR-V to the chosen kernels, side by side. */
export function buildKernels(
  build: Build,
  program: Program,
  options: CompileOptions,
  details?: { after: string[] },
): Promise<BuiltKernel[]> {
  const { platform, simd, selfContained } = options;
  const { spirv } = program;
  const emit = new Set(checkEmit(options.emit ?? DEFAULT_EMIT, 'emit'));
  const names = chooseKernels(build, program, options.entry);
  const prefixes = prefixesOf(names, options);
  const wanted = { nir: emit.has('nir'), asm: emit.has('asm') || emit.has('header'), details: !!details, ...details };
  return settleAll(
    names.map(async (entry, i) => {
      const built = await build.run(
        'kernel',
        { spirv, entry, platform, abi: 'mesa', simd, ...wanted },
        `${entry} for ${platform}`,
      );
      const { binary, nir, asm = '' } = built;
      const bare = { ...toMesaKernel(binary), ...(nir && { nir }) } as Kernel;
      const prefix = prefixes[i];
      const kernel: Kernel = {
        ...bare,
        ...(emit.has('spirv') && { spirv }),
        ...(emit.has('asm') && { asm }),
        ...(emit.has('header') && { header: cHeader(bare, { prefix, assembly: asm, selfContained }) }),
      };
      return { kernel, prefix, details: built.details };
    }),
  );
}

/** Compiles OpenCL C or SPIR-V to machine code for one platform. Bad input throws a `CompileError`. */
export async function compile(options: CompileOptions): Promise<CompileResult> {
  const checked = checkCompileOptions(options, '');
  const build = new Build(checked);
  const program = await build.program({ kernelsOnly: true });
  const built = await buildKernels(build, program, checked);
  const bare = built.map(({ kernel }) => kernel);
  const wantsSource = checkEmit(checked.emit ?? DEFAULT_EMIT, 'emit').includes('source');
  const kernels = wantsSource ? await withSource(bare, build, program.spirv, checked) : bare;
  return {
    kernels: Object.fromEntries(kernels.map((kernel) => [kernel.name, kernel])),
    prefixes: Object.fromEntries(built.map(({ kernel, prefix }) => [kernel.name, prefix])),
    spirv: program.spirv,
    ...build.report(),
  };
}
