/** Adds the library functions that a shader calls, and those that they call. */

import { Builder } from '../../nir/builder.ts';
import { cloneFunction } from '../../nir/clone.ts';
import type { Instr } from '../../nir/instr.ts';
import { NirFunction, type Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { LIBRARY_PREFIX, LOOP_SUFFIX } from '../spirv-to-nir/opencl/library-call.ts';

/** Finds a function of the library, which must be copied and never changed. */
export type LibraryLookup = (name: string) => NirFunction | undefined;

/**
 * The function for a call on vectors of doubles. Each turn of its loop works on the first components, then moves
 * every vector down by one; so nothing is indexed, and all of it stays in registers.
 */
function loopOverComponents(name: string, args: Instr[]): NirFunction {
  const fn = new NirFunction(
    name,
    args.map(({ bitSize, components }) => ({ bitSize, components })),
  );
  const b = new Builder(fn);
  const [resultAddress, ...vectors] = fn.params.map(({ bitSize, components }, paramIdx) =>
    b.intrinsic('load_param', [], { paramIdx }, bitSize, components),
  );
  const { components } = vectors[0];
  const initial = [b.int(components), ...vectors.flatMap((vector) => b.channels(vector))];
  const results = b.loop(initial, ([remaining, ...scalars], breakIf) => {
    const queues = vectors.map((_, i) => scalars.slice(i * components, (i + 1) * components));
    const heads = queues.map(([head]) => head);
    const result = b.callForValue(name.replace(LOOP_SUFFIX, ''), heads, 64);
    // The results take the places that the first operand frees.
    const moved = queues.map(([head, ...rest], i) => [...rest, i === 0 ? result : head]);
    const next = b.alu('iadd', remaining, -1);
    breakIf(b.alu('ieq', next, 0), moved[0]);
    return [next, ...moved.flat()];
  });
  b.intrinsic('store_deref', [resultAddress, b.vec(results)], { mode: 'function_temp', alignMul: 8 });
  return fn;
}

function addWithTables(shader: Shader, fn: NirFunction): void {
  shader.addFunction(cloneFunction(fn));
  forEachInstr(fn.body, ({ attrs: { variable } }) => {
    if (variable?.mode === 'mem_constant' && !shader.variables.includes(variable)) shader.variables.push(variable);
  });
}

/** A name that the library lacks stays unlinked, and inlining reports it. */
export function linkBuiltins(shader: Shader, libraryFunction: LibraryLookup): boolean {
  const countBefore = shader.functions.size;
  // A Map's iterator also visits the functions that are added on the way.
  for (const fn of shader.functions.values()) {
    forEachInstr(fn.body, ({ attrs: { callee }, srcs }) => {
      if (!callee?.startsWith(LIBRARY_PREFIX) || shader.functions.has(callee)) return;
      const scalar = libraryFunction(callee.replace(LOOP_SUFFIX, ''));
      if (!scalar) return;
      if (LOOP_SUFFIX.test(callee)) shader.addFunction(loopOverComponents(callee, srcs));
      else addWithTables(shader, scalar);
    });
  }
  return shader.functions.size > countBefore;
}
