import { linkBuiltins } from '../middle/builtins/link-builtins.ts';
import { lowerDoubles } from '../middle/builtins/lower-doubles.ts';
import { lowerSubgroups } from '../middle/lower/lower-subgroups.ts';
import { MEMORY_PASSES } from '../middle/memory/lower-memory.ts';
import { inlineFunctions } from '../middle/opt/inline-functions.ts';
import { optimize } from '../middle/opt/optimize.ts';
import { type PassHooks, runPasses } from '../nir/pass.ts';
import type { NirFunction, Shader } from '../nir/shader.ts';

/** Leaves optimised functions without calls or doubles, whose variables are SSA values wherever they can be. */
export function flattenShader(shader: Shader, hooks: PassHooks = {}): void {
  const tidy = (fn: NirFunction): boolean => optimize(fn, shader, hooks, MEMORY_PASSES);
  const inlineAndTidy = (): void => {
    inlineFunctions(shader, tidy);
    shader.functions.forEach(tidy);
  };
  linkBuiltins(shader);
  inlineAndTidy();
  for (const fn of shader.functions.values()) runPasses(fn, shader, { lowerSubgroups }, hooks);
  // After optimising, so that constant doubles are folded and dead ones cost nothing.
  if (lowerDoubles(shader)) inlineAndTidy();
}
