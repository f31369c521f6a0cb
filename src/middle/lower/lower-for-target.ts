import type { Target } from '../../hardware/targets.ts';
import { type Pass, type PassHooks, runPasses } from '../../nir/pass.ts';
import type { Shader } from '../../nir/shader.ts';
import { analyzeDivergence } from '../opt/analyze-divergence.ts';
import { optCse } from '../opt/opt-cse.ts';
import { optDeadCode } from '../opt/opt-dead-code.ts';
import { optHoist } from '../opt/opt-hoist.ts';
import { optimize } from '../opt/optimize.ts';
import { lowerWideSharedAtomics } from './lower-atomics.ts';
import { lowerCompoundAlu } from './lower-compound-alu.ts';
import { lowerDivision } from './lower-division.ts';
import { lowerInt64 } from './lower-int64.ts';
import { lowerMemoryAccesses } from './lower-memory-accesses.ts';
import { lowerNarrowIntegers } from './lower-narrow-integers.ts';
import { lowerBlockAccesses } from './lower-subgroups.ts';
import { lowerSystemValues } from './lower-system-values.ts';
import { lowerToLcssa } from './lower-to-lcssa.ts';
import { optAddresses } from './opt-addresses.ts';
import { optHardwareForms } from './opt-hardware-forms.ts';
import { optUniformTerms } from './opt-uniform-terms.ts';

/**
 * Takes a kernel with explicit I/O and without doubles to what the back end selects from, for one SIMD width: 32-bit
 * integers, legal messages, loop-closed SSA, and `divergent` set on every value.
 */
export function lowerForTarget(shader: Shader, target: Target, simd: number, hooks: PassHooks): void {
  const fn = shader.entry!;
  const tidy: Pass = () => optimize(fn, shader, hooks);
  const reshapeAccesses: Pass = () => lowerMemoryAccesses(fn, shader, target);
  const stages: Record<string, Pass>[] = [
    { lowerWideSharedAtomics, lowerBlockAccesses, lowerSystemValues, optAddresses, optCse },
    { lowerToLcssa, reshapeAccesses, lowerNarrowIntegers, optCse, lowerDivision, lowerCompoundAlu, optDeadCode },
    { optUniformTerms, lowerInt64, tidy },
    { optUniformTerms, optDeadCode, optHoist, optHardwareForms, optCse },
    { optDeadCode, lowerToLcssa },
  ];
  shader.info.subgroupSize = simd;
  for (const passes of stages) runPasses(fn, shader, passes, hooks);
  analyzeDivergence(fn);
}
