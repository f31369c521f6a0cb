/**
 * Memory accesses become explicit, except private ones. The shader that a library is linked into lays out the
 * variables, so those stay too. Mesa then sees through derefs of its own locals, which is how a returned value becomes
 * an SSA value. Generic pointers cannot be left to it: its drivers' link step asserts that each deref has one mode.
 */

import { optConstantTables } from '../abi/mesa/library/opt-constant-tables.ts';
import { inferAddressSpaces, lowerGenericPointers } from '../middle/memory/address-spaces.ts';
import { lowerCopies } from '../middle/memory/lower-copies.ts';
import { lowerAccess } from '../middle/memory/lower-explicit-io.ts';
import { lowerPointerConstants } from '../middle/memory/lower-pointer-constants.ts';
import { promoteIndexedVariables } from '../middle/memory/promote-variables.ts';
import { optimize } from '../middle/opt/optimize.ts';
import type { Variable } from '../nir/instr.ts';
import { type Pass, type PassHooks, runPasses } from '../nir/pass.ts';
import { rewrite } from '../nir/rewrite.ts';
import type { NirFunction, Shader } from '../nir/shader.ts';
import { forEachInstr } from '../nir/walk.ts';
import { MEMORY_PASSES } from './nir-stages.ts';

const PASSES: Record<string, Pass> = {
  lowerPointerConstants,
  lowerCopies,
  ...MEMORY_PASSES,
  promoteIndexedVariables,
  inferRemainingSpaces: inferAddressSpaces,
  lowerGenericPointers,
  optConstantTables,
  lowerNonPrivateAccesses,
};

export function lowerLibraryMemory(shader: Shader, hooks: PassHooks): void {
  const used = new Set<Variable | undefined>();
  for (const fn of shader.functions.values()) {
    runPasses(fn, shader, PASSES, hooks);
    optimize(fn, shader, hooks);
    forEachInstr(fn.body, ({ attrs }) => used.add(attrs.variable));
    fn.locals = fn.locals.filter((variable) => used.has(variable));
  }
  shader.variables = shader.variables.filter((variable) => used.has(variable));
}

function lowerNonPrivateAccesses(fn: NirFunction): boolean {
  return rewrite(fn, (b, instr) => (instr.attrs.mode === 'function_temp' ? undefined : lowerAccess(b, instr)));
}
