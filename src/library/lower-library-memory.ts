/**
 * Global and constant accesses become explicit. Private and shared memory is laid out by the shader that the library
 * is linked into, so variables, and accesses that may reach them, stay derefs. Mesa then sees through those of its
 * own variables, which is how a returned value becomes an SSA value.
 */
import { inferAddressSpaces } from '../memory/address-spaces.ts';
import { lowerCopies } from '../memory/lower-copies.ts';
import { lowerAccess } from '../memory/lower-explicit-io.ts';
import { MEMORY_PASSES } from '../memory/lower-memory.ts';
import { lowerPointerConstants } from '../memory/lower-pointer-constants.ts';
import { promoteIndexedVariables } from '../memory/promote-variables.ts';
import type { Variable } from '../nir/instr.ts';
import { type Pass, type PassHooks, runPasses } from '../nir/pass.ts';
import { rewrite } from '../nir/rewrite.ts';
import type { NirFunction, Shader } from '../nir/shader.ts';
import { forEachInstr } from '../nir/walk.ts';
import { optimize } from '../opt/optimize.ts';
import { optConstantTables } from './opt-constant-tables.ts';

const PASSES: Record<string, Pass> = {
  lowerPointerConstants,
  lowerCopies,
  ...MEMORY_PASSES,
  promoteIndexedVariables,
  inferRemainingSpaces: inferAddressSpaces,
  dropCasts,
  optConstantTables,
  lowerGlobalAccesses,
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

/** Each access has its mode by now, which is all that the casts were for. */
function dropCasts(fn: NirFunction): boolean {
  return rewrite(fn, (_, { op, srcs }) => (op === 'deref_cast' ? srcs[0] : undefined));
}

function lowerGlobalAccesses(fn: NirFunction): boolean {
  return rewrite(fn, (b, instr) => {
    const { mode } = instr.attrs;
    return mode === 'mem_global' || mode === 'mem_constant' ? lowerAccess(b, instr) : undefined;
  });
}
