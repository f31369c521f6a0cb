/**
 * Unrolls the short loops whose counter indexes a small private array. The indices become constants, so the elements
 * can live in registers without selects or scratch. LLVM, which takes private memory to be cheap, leaves many of them.
 */

import type { Instr } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { countInstrs, forEachInstr } from '../../nir/walk.ts';
import { type CountedLoop, countLoop, unroll, unrollInnermost } from '../opt/counted-loops.ts';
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
  return unrollInnermost(fn, (b, loop, next) => {
    const counted = countLoop(b, loop, MAX_REPEATS);
    if (!counted) return false;
    const growth = counted.repeats * countInstrs(loop.body);
    if (growth > Math.min(MAX_GROWTH, room) || !counterIndexesAny(counted, accesses)) return false;
    unroll(b, counted, next);
    room -= growth;
    return true;
  });
}
