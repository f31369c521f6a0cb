import type { Target } from '../../hardware/targets.ts';
import { lowerCompoundAlu } from '../../middle/lower/lower-compound-alu.ts';
import { lowerDivision } from '../../middle/lower/lower-division.ts';
import { lowerInt64 } from '../../middle/lower/lower-int64.ts';
import { lowerNarrowIntegers } from '../../middle/lower/lower-narrow-integers.ts';
import { lowerBlockAccesses } from '../../middle/lower/lower-subgroups.ts';
import { lowerToLcssa } from '../../middle/lower/lower-to-lcssa.ts';
import { analyzeDivergence } from '../../middle/opt/analyze-divergence.ts';
import { optAddresses } from '../../middle/opt/opt-addresses.ts';
import { optCse } from '../../middle/opt/opt-cse.ts';
import { optDeadCode } from '../../middle/opt/opt-dead-code.ts';
import { optHoist } from '../../middle/opt/opt-hoist.ts';
import { optUniformTerms } from '../../middle/opt/opt-uniform-terms.ts';
import { optimize } from '../../middle/opt/optimize.ts';
import { type Pass, type PassHooks, runPasses } from '../../nir/pass.ts';
import type { Shader } from '../../nir/shader.ts';
import { lowerWideSharedAtomics } from './lower-atomics.ts';
import { lowerMemoryAccesses } from './lower-memory-accesses.ts';
import { lowerSystemValues } from './lower-system-values.ts';
import { optHardwareForms } from './opt-hardware-forms.ts';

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
