/** One kernel of a SPIR-V module, down to machine code. */

import { serializeNir } from '../abi/mesa/nir-blob/serialize-nir.ts';
import { type CodeOptions, generateCode, type MachineKernel } from '../backend/generate-code.ts';
import { estimatePressure } from '../backend/lower/estimate-pressure.ts';
import { lowerFloatAtomics } from '../backend/lower/lower-atomics.ts';
import { lowerForTarget } from '../backend/lower/lower-for-target.ts';
import type { Target } from '../hardware/targets.ts';
import type { SimdWidth } from '../kernel/abi.ts';
import type { KernelArg } from '../kernel/kernel.ts';
import { lowerMemory, MEMORY_PASSES } from '../middle/memory/lower-memory.ts';
import { optUnrollIndexing } from '../middle/memory/opt-unroll-indexing.ts';
import { optimize } from '../middle/opt/optimize.ts';
import { spirvToNir } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import { cloneShader } from '../nir/clone.ts';
import { type PassHooks, runPasses } from '../nir/pass.ts';
import { listNir } from '../nir/print.ts';
import type { Shader } from '../nir/shader.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { InternalError, withPlace } from '../support/errors.ts';
import { flattenShader } from './flatten-shader.ts';
import { fitsInRegisters, simdWidths } from './simd-widths.ts';

export interface KernelOptions extends PassHooks {
  /** By default, the widest that needs no spills. */
  simd?: SimdWidth;
  /** On by default; without it, `nir` is empty. */
  serializeNir?: boolean;
  stress?: CodeOptions['stress'];
}

export interface CompiledKernel extends MachineKernel {
  name: string;
  platform: string;
  nir: Uint8Array;
  /** The same NIR as text. */
  nirListing(): ReturnType<typeof listNir>;
  argsSize: number;
  args: KernelArg[];
}

function unrollIndexing(shader: Shader, hooks: PassHooks): void {
  const fn = shader.entry!;
  while (runPasses(fn, shader, { optUnrollIndexing }, hooks)) optimize(fn, shader, hooks, MEMORY_PASSES);
}

/** Lowering depends on the width, so each attempt starts from a copy. */
function generateAtBestWidth(shader: Shader, target: Target, options: KernelOptions): MachineKernel {
  const widths = simdWidths(shader.info, target, options.simd);
  let pressure = 0;
  for (const simd of widths) {
    const isLast = simd === widths[widths.length - 1];
    if (!isLast && !fitsInRegisters(pressure, simd)) continue;
    const lowered = cloneShader(shader);
    lowerForTarget(lowered, target, simd, options);
    pressure = isLast ? 0 : estimatePressure(lowered);
    const machine =
      fitsInRegisters(pressure, simd) && generateCode(lowered, target, { ...options, simd, allowSpills: isLast });
    if (machine) return machine;
  }
  throw new InternalError(`no code was generated for ${shader.name}`);
}

export function compileKernel(
  module: SpirvModule,
  entry: string,
  target: Target,
  options: KernelOptions = {},
): CompiledKernel {
  const { shader, args, argsSize, position } = spirvToNir(module, entry);
  return withPlace(position, () => {
    flattenShader(shader, options);
    unrollIndexing(shader, options);
    lowerFloatAtomics(shader.entry!, target);
    lowerMemory(shader, options);
    optimize(shader.entry!, shader, options);
    return {
      ...generateAtBestWidth(shader, target, options),
      name: entry,
      platform: target.platform,
      nir: options.serializeNir === false ? new Uint8Array(0) : serializeNir(shader),
      nirListing: () => listNir(shader),
      argsSize,
      args,
    };
  });
}
