/**
 * The order of every pass over a kernel's NIR. A kernel goes through `flattenShader` and `prepareKernel` once, and
 * through `lowerForTarget` for each width that is tried. The machine passes follow, in backend/generate-code.ts.
 */

import type { LaunchAbi, ThreadSetup } from '../backend/launch-abi.ts';
import { fitMatrixUnit } from '../backend/lower/fit-matrix-unit.ts';
import { lowerAtomicAccesses, lowerFloatAtomics, lowerWideSharedAtomics } from '../backend/lower/lower-atomics.ts';
import { lowerMemoryAccesses } from '../backend/lower/lower-memory-accesses.ts';
import { lowerSplitAddresses } from '../backend/lower/lower-split-addresses.ts';
import { lowerSystemValues } from '../backend/lower/lower-system-values.ts';
import { computesOnDoubles, nativeDoublesOf } from '../backend/lower/native-doubles.ts';
import { optAlignedBuffers } from '../backend/lower/opt-aligned-buffers.ts';
import { optBlockAddresses } from '../backend/lower/opt-block-addresses.ts';
import { lowerBufferStarts, optBufferOffsets } from '../backend/lower/opt-buffer-offsets.ts';
import { optHardwareForms } from '../backend/lower/opt-hardware-forms.ts';
import { optMatrixLoads } from '../backend/lower/opt-matrix-loads.ts';
import { optWideAddresses } from '../backend/lower/opt-wide-addresses.ts';
import type { Target } from '../hardware/targets.ts';
import { linkBuiltins } from '../middle/builtins/link-builtins.ts';
import { lowerDoubles } from '../middle/builtins/lower-doubles.ts';
import { lowerCompoundAlu } from '../middle/lower/lower-compound-alu.ts';
import { lowerDivision } from '../middle/lower/lower-division.ts';
import { lowerInt64 } from '../middle/lower/lower-int64.ts';
import { lowerNarrowIntegers } from '../middle/lower/lower-narrow-integers.ts';
import { lowerBlockAccesses, lowerSubgroups } from '../middle/lower/lower-subgroups.ts';
import { lowerToLcssa } from '../middle/lower/lower-to-lcssa.ts';
import { inferAddressSpaces, lowerGenericPointers } from '../middle/memory/address-spaces.ts';
import { layOutVariables } from '../middle/memory/lay-out-variables.ts';
import { lowerCopies, lowerShortCopies } from '../middle/memory/lower-copies.ts';
import { lowerExplicitIo } from '../middle/memory/lower-explicit-io.ts';
import { lowerOverAlignedConstants } from '../middle/memory/lower-over-aligned-constants.ts';
import { lowerPaddedStores } from '../middle/memory/lower-padded-stores.ts';
import { lowerPointerConstants } from '../middle/memory/lower-pointer-constants.ts';
import { optConstantLoads } from '../middle/memory/opt-constant-loads.ts';
import { optUnrollIndexing } from '../middle/memory/opt-unroll-indexing.ts';
import { promoteIndexedVariables, promoteVariables } from '../middle/memory/promote-variables.ts';
import { analyzeScratchVariables } from '../middle/memory/scratch-variables.ts';
import { analyzeDivergence } from '../middle/opt/analyze-divergence.ts';
import { inlineFunctions } from '../middle/opt/inline-functions.ts';
import { optAddresses } from '../middle/opt/opt-addresses.ts';
import { optConstantIfs } from '../middle/opt/opt-constant-ifs.ts';
import { optCse } from '../middle/opt/opt-cse.ts';
import { optDeadCode } from '../middle/opt/opt-dead-code.ts';
import { optHoist } from '../middle/opt/opt-hoist.ts';
import { optPhis } from '../middle/opt/opt-phis.ts';
import { optUniformTerms } from '../middle/opt/opt-uniform-terms.ts';
import { optUnroll } from '../middle/opt/opt-unroll.ts';
import { optimize } from '../middle/opt/optimize.ts';
import { optAlgebraic } from '../middle/opt/simplifier.ts';
import { type Pass, type PassHooks, runPasses } from '../nir/pass.ts';
import type { NirFunction, Shader } from '../nir/shader.ts';
import { libraryFunction } from './builtin-library.ts';

/** To run with the general optimiser, as each finds work for the other. */
export const MEMORY_PASSES: Record<string, Pass> = {
  inferAddressSpaces,
  lowerShortCopies,
  lowerPaddedStores,
  optConstantLoads,
  promoteVariables,
};

/** Leaves optimised functions without calls, whose variables are SSA values wherever they can be. Only a target keeps any doubles. */
export function flattenShader(shader: Shader, hooks: PassHooks = {}, target?: Target): void {
  const clean = (fn: NirFunction): boolean => optimize(fn, shader, hooks, MEMORY_PASSES);
  const inlineAndClean = (): void => {
    linkBuiltins(shader, libraryFunction);
    inlineFunctions(shader, clean);
    shader.functions.forEach(clean);
  };
  inlineAndClean();
  for (const fn of shader.functions.values()) runPasses(fn, shader, { lowerSubgroups }, hooks);
  // After optimising, so that constant doubles are folded and dead ones cost nothing.
  if (lowerDoubles(shader, target && nativeDoublesOf(target))) inlineAndClean();
}

const BEFORE_LAYOUT: Record<string, Pass> = {
  lowerPointerConstants,
  lowerCopies,
  optConstantLoads,
  promoteIndexedVariables,
  inferAddressSpaces,
  lowerGenericPointers, // Only what inference has left needs a test at run time.
  optDeadCode, // Variables that nothing uses get no room.
  lowerOverAlignedConstants,
};

/** From pointers and variables down to explicit loads and stores. Leaves no variable and no `deref` instruction. */
export function lowerMemory(shader: Shader, hooks: PassHooks = {}): void {
  for (const fn of shader.functions.values()) runPasses(fn, shader, BEFORE_LAYOUT, hooks);
  shader.info.scratchVariables = [...shader.functions.values()].flatMap(analyzeScratchVariables);
  const offsets = layOutVariables(shader);
  for (const fn of shader.functions.values()) {
    runPasses(fn, shader, { lowerExplicitIo: (each) => lowerExplicitIo(each, offsets) }, hooks);
  }
}

/** Takes a flat kernel to the form that is the same for every width. This is the NIR that is serialized. */
export function prepareKernel(shader: Shader, target: Target, abi: LaunchAbi, hooks: PassHooks): void {
  const fn = shader.entry!;
  // Each unrolled loop may turn a private array into values, and that may reveal the next loop's count.
  while (runPasses(fn, shader, { optUnrollIndexing }, hooks)) optimize(fn, shader, hooks, MEMORY_PASSES);
  runPasses(fn, shader, { ...abi.runtimePasses, lowerFloatAtomics: () => lowerFloatAtomics(fn, target) }, hooks);
  fitMatrixUnit(fn, shader.info, target);
  lowerMemory(shader, hooks);
  optimize(fn, shader, hooks);
}

/**
 * Takes a prepared kernel to what the back end selects from: 32-bit integers, legal messages, loop-closed SSA, and
 * `divergent` set on every value.
 */
export function lowerForTarget(
  shader: Shader,
  setup: ThreadSetup,
  hooks: PassHooks & { largeBuffers?: boolean },
): void {
  const fn = shader.entry!;
  const { target } = setup;
  const buffers = !hooks.largeBuffers && setup.buffers;
  const stages: Record<string, Record<string, Pass>> = {
    addresses: {
      lowerAtomicAccesses: () => lowerAtomicAccesses(fn, target),
      lowerWideSharedAtomics, // Its lock must be in shared memory before an ABI asks for the size of that.
      ...(target.hasMatrixUnit && { optMatrixLoads }),
      lowerBlockAccesses,
      ...(buffers && { optBufferOffsets: () => optBufferOffsets(fn, buffers, target) }), // While arguments are still whole.
      lowerSystemValues: () => lowerSystemValues(fn, shader, setup),
    },
    loops: {
      lowerToLcssa,
      // The copies' counters fold to a base and a constant, which is how their accesses come to merge.
      optUnroll: () => optUnroll(fn) && runPasses(fn, shader, { optAlgebraic, optPhis, optConstantIfs }, hooks),
      optAddresses, // Now ids show their uniform part, and addresses still have 64 bits.
      optCse,
    },
    messages: {
      ...(buffers && { optAlignedBuffers }),
      lowerToLcssa, // Divergence picks the message, and is exact only in this form.
      lowerMemoryAccesses: () => lowerMemoryAccesses(fn, shader, target),
      ...(buffers && { lowerBufferStarts: () => lowerBufferStarts(fn, buffers) }),
      ...(target.errata.lanesShareUpperAddress && { lowerSplitAddresses }),
    },
    narrowIntegers: {
      lowerNarrowIntegers,
      optCse,
      lowerDivision: () => lowerDivision(fn, shader, target.hasIntegerDivision),
      lowerCompoundAlu,
      optDeadCode,
    },
    // Divisions and compound operations are made of 64-bit operations, so those are split last.
    wideIntegers: {
      optUniformTerms,
      ...(target.hasInt64 && { optWideAddresses }),
      lowerInt64: () => lowerInt64(fn, shader, computesOnDoubles),
      optimize: () => optimize(fn, shader, hooks),
    },
    // The hardware's forms hide things from general algebra, so none of that follows.
    hardwareForms: { optUniformTerms, optDeadCode, optHoist, optHardwareForms, optCse },
    selectable: { optDeadCode, lowerToLcssa, optBlockAddresses },
  };
  shader.info.subgroupSize = setup.simd;
  for (const passes of Object.values(stages)) runPasses(fn, shader, passes, hooks);
  analyzeDivergence(fn);
}
