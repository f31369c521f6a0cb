/**
 * Unrolls the short loops whose counter indexes a small private array. The indices become constants, so the elements
 * can live in registers without selects or scratch. LLVM, which takes private memory to be cheap, leaves many of them.
 */

import { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { Block, CfList, Loop, NirFunction } from '../../nir/shader.ts';
import { applyReplacements, countInstrs, forEachInstr } from '../../nir/walk.ts';
import { type CountedLoop, countLoop, unroll } from '../opt/counted-loops.ts';
import { analyzePrivateAccesses } from './private-accesses.ts';

const MAX_ARRAY_BYTES = 256;
const MAX_REPEATS = 80;
/** In instructions: what one loop may add, and the size past which a function grows no more. */
const MAX_GROWTH = 8000;
const MAX_FUNCTION_SIZE = 20_000;

function counterIndexesAny({ loop, counters }: CountedLoop, accesses: Set<Instr>): boolean {
  const derived = new Set(counters);
  let found = false;
  forEachInstr(loop.body, (instr) => {
    if (accesses.has(instr)) found ||= derived.has(instr.srcs[0]);
    else if (instr.info.alu && instr.srcs.some((src) => derived.has(src))) derived.add(instr);
  });
  return found;
}

/** Of nested loops it unrolls one; run it again after optimising. */
export function optUnrollIndexing(fn: NirFunction): boolean {
  if (fn.locals.length === 0) return false;
  const small = [...analyzePrivateAccesses(fn)].filter(([variable]) => variable.sizeBytes <= MAX_ARRAY_BYTES);
  const accesses = new Set(small.flatMap(([, each]) => each.map(({ instr }) => instr)));
  let room = MAX_FUNCTION_SIZE - countInstrs(fn.body);
  let unrolled = 0;

  function tryUnrolling(b: Builder, loop: Loop, next: Block): boolean {
    const counted = countLoop(b, loop, MAX_REPEATS);
    if (!counted) return false;
    const growth = counted.repeats * countInstrs(loop.body);
    if (growth > Math.min(MAX_GROWTH, room) || !counterIndexesAny(counted, accesses)) return false;
    unroll(b, counted, next);
    room -= growth;
    unrolled++;
    return true;
  }

  function visit(old: CfList): CfList {
    const b = new Builder(fn, [old[0]]);
    for (let i = 1; i < old.length; i += 2) {
      const [node, next] = [old[i], old[i + 1] as Block];
      const before = unrolled;
      if (node.kind === 'if') [node.thenList, node.elseList] = [node.thenList, node.elseList].map(visit);
      if (node.kind === 'loop') node.body = visit(node.body);
      if (node.kind !== 'loop' || unrolled > before || !tryUnrolling(b, node, next)) b.list.push(node, next);
    }
    return b.list;
  }

  fn.body = visit(fn.body);
  if (unrolled > 0) applyReplacements(fn);
  return unrolled > 0;
}
