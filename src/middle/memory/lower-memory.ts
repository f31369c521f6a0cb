/** Memory, from pointers and variables down to explicit loads and stores. */

import { type Pass, type PassHooks, runPasses } from '../../nir/pass.ts';
import type { Shader } from '../../nir/shader.ts';
import { optDeadCode } from '../opt/opt-dead-code.ts';
import { inferAddressSpaces, lowerGenericPointers } from './address-spaces.ts';
import { layOutVariables } from './lay-out-variables.ts';
import { lowerCopies, lowerShortCopies } from './lower-copies.ts';
import { lowerExplicitIo } from './lower-explicit-io.ts';
import { lowerPaddedStores } from './lower-padded-stores.ts';
import { lowerPointerConstants } from './lower-pointer-constants.ts';
import { optConstantLoads } from './opt-constant-loads.ts';
import { promoteIndexedVariables, promoteVariables } from './promote-variables.ts';

/** To run with the general optimiser, as each finds work for the other. */
export const MEMORY_PASSES: Record<string, Pass> = {
  inferAddressSpaces,
  lowerShortCopies,
  lowerPaddedStores,
  optConstantLoads,
  promoteVariables,
};

const BEFORE_LAYOUT: Record<string, Pass> = {
  lowerPointerConstants,
  lowerCopies,
  optConstantLoads,
  promoteIndexedVariables,
  inferAddressSpaces,
  lowerGenericPointers,
  optDeadCode, // Variables that nothing uses get no room.
};

/** Run once, after inlining. Leaves no variable and no `deref` instruction. */
export function lowerMemory(shader: Shader, hooks: PassHooks = {}): void {
  for (const fn of shader.functions.values()) runPasses(fn, shader, BEFORE_LAYOUT, hooks);
  const offsets = layOutVariables(shader);
  for (const fn of shader.functions.values()) {
    runPasses(fn, shader, { lowerExplicitIo: (each) => lowerExplicitIo(each, offsets) }, hooks);
  }
}
