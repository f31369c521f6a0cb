/**
 * Replaces every call by the callee's body, as the hardware ABI has no call stack. Callees are finished, and tidied,
 * before their callers, so each is worked on once however often it is used.
 */

import { Cloner } from '../../nir/clone.ts';
import type { Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { countInstrs, forEachInstr } from '../../nir/walk.ts';
import { badInput, unsupported } from '../../support/errors.ts';
import { checkLimit } from '../../support/limits.ts';

/** A kernel's shader keeps only its entry point; a library keeps all its functions. */
export function inlineFunctions(shader: Shader, tidyCallee?: (fn: NirFunction) => void): boolean {
  /** The size of each finished function; `null` while its callees are being worked on. */
  const sizes = new Map<NirFunction, number | null>();
  let changed = false;

  function calleeOf(call: Instr): NirFunction {
    const callee = shader.functions.get(call.attrs.callee!);
    if (!callee) throw badInput(`call to undefined function '${call.attrs.callee}'`, call.position);
    if (sizes.get(callee) === null) throw unsupported(`recursion (in '${callee.name}')`, call.position);
    return callee;
  }

  function finish(fn: NirFunction, depth: number): number {
    const known = sizes.get(fn);
    if (known != null) return known;
    sizes.set(fn, null);
    let size = 0;
    forEachInstr(fn.body, (instr) => {
      size++;
      if (instr.op !== 'call') return;
      checkLimit('callDepth', depth + 1, instr.position);
      size += finish(calleeOf(instr), depth + 1);
      checkLimit('inlinedInstructions', size, instr.position);
    });
    const inlined = rewrite(fn, (b, instr) => {
      if (instr.op !== 'call') return undefined;
      new Cloner(b, instr.srcs).cloneBody(calleeOf(instr));
      return null;
    });
    changed ||= inlined;
    if (depth > 0) tidyCallee?.(fn);
    size = countInstrs(fn.body);
    sizes.set(fn, size);
    return size;
  }

  for (const fn of shader.entry ? [shader.entry] : shader.functions.values()) finish(fn, 0);
  if (shader.entry) {
    shader.functions.clear();
    shader.addFunction(shader.entry);
  }
  return changed;
}
