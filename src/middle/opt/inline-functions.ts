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
import { checkLimit, LIMITS, limitReached } from '../../support/limits.ts';

/** Constant arguments may shrink a copy, so a function is refused ahead only when its copies are this far past the limit. */
const HOPELESS_FACTOR = 16;
/** Below this size a function may yet be merged with its twins, or fold away. */
const SETTLED_SIZE = 10_000;

/** How many copies of each function inlining would put into `root`. Recursion is not counted. */
function countCopies(shader: Shader, root: NirFunction): Map<NirFunction, number> {
  const callees = new Map<NirFunction, NirFunction[]>();
  const calleesFirst: NirFunction[] = [];
  function visit(fn: NirFunction, depth: number): void {
    if (callees.has(fn) || depth > LIMITS.callDepth.max) return;
    const called: NirFunction[] = [];
    callees.set(fn, called);
    forEachInstr(fn.body, ({ op, attrs }) => {
      if (op === 'call' && shader.functions.has(attrs.callee!)) called.push(shader.functions.get(attrs.callee!)!);
    });
    for (const callee of called) visit(callee, depth + 1);
    calleesFirst.push(fn);
  }
  visit(root, 0);
  const copies = new Map([[root, 1]]);
  for (const fn of calleesFirst.reverse()) {
    for (const callee of callees.get(fn)!) copies.set(callee, (copies.get(callee) ?? 0) + copies.get(fn)!);
  }
  return copies;
}

/** A kernel's shader keeps only its entry point; a library keeps all its functions. */
export function inlineFunctions(shader: Shader, tidyCallee?: (fn: NirFunction) => void): boolean {
  /** The size of each finished function; `null` while its callees are being worked on. */
  const sizes = new Map<NirFunction, number | null>();
  let copies: Map<NirFunction, number> | undefined;
  let changed = false;

  /** Spares the work of getting to the limit step by step. */
  function refuseIfHopeless(callee: NirFunction, size: number, call: Instr): void {
    if (size < SETTLED_SIZE || !shader.entry) return;
    copies ??= countCopies(shader, shader.entry);
    if (size * (copies.get(callee) ?? 1) <= HOPELESS_FACTOR * LIMITS.inlinedInstructions.max) return;
    throw limitReached('inlinedInstructions', call.position);
  }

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
      const callee = calleeOf(instr);
      size += finish(callee, depth + 1);
      refuseIfHopeless(callee, sizes.get(callee)!, instr);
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
