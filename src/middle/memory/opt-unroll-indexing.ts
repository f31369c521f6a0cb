/**
 * Unrolls the short loops whose counter indexes a small private array. The indices become constants, so the elements
 * can live in registers without selects or scratch. LLVM, which takes private memory to be cheap, leaves many of them.
 */

import type { Instr } from '../../nir/instr.ts';
import type { CfNode, NirFunction } from '../../nir/shader.ts';
import { countInstrs, forEachInstr, forEachNode, hasInstr } from '../../nir/walk.ts';
import { type CountedLoop, countLoop, unroll, unrollInnermost } from '../opt/counted-loops.ts';
import { analyzePrivateAccesses } from './private-accesses.ts';
import { analyzeVariableAddresses } from './variable-addresses.ts';

const MAX_ARRAY_BYTES = 320;
const MAX_REPEATS = 80;
/** In instructions: what one loop may add, and the size past which a function grows no more. */
const MAX_GROWTH = 8000;
const MAX_FUNCTION_SIZE = 20_000;

/** What the counter looks up in a constant table may be an index too, or the count of a loop that has one. */
function counterIndexesAny(
  { loop, counters }: CountedLoop,
  accesses: Set<Instr>,
  readsTable: (instr: Instr) => boolean,
): boolean {
  const derived = new Set(counters);
  const lookedUp = new Set<Instr>();
  let found = false;
  forEachInstr(loop.body, (instr) => {
    const isTable = readsTable(instr);
    if (accesses.has(instr)) found ||= derived.has(instr.srcs[0]);
    else if (instr.info.alu || instr.op === 'phi' || isTable) {
      if (instr.srcs.some((src) => derived.has(src))) derived.add(instr);
      if (derived.has(instr) && (isTable || instr.srcs.some((src) => lookedUp.has(src)))) lookedUp.add(instr);
    }
  });
  forEachNode(loop.body, (inner) => {
    if (found || lookedUp.size === 0 || inner.kind !== 'loop') return;
    const isExitTest = (node: CfNode): boolean => node.kind === 'if' && lookedUp.has(node.condition);
    found = inner.body.some(isExitTest) && hasInstr(inner.body, (instr) => accesses.has(instr));
  });
  return found;
}

/** Of nested loops it unrolls one; run it again after optimising. */
export function optUnrollIndexing(fn: NirFunction): boolean {
  if (fn.locals.length === 0) return false;
  const small = [...analyzePrivateAccesses(fn)].filter(([variable]) => variable.sizeBytes <= MAX_ARRAY_BYTES);
  const accesses = new Set(small.flatMap(([, each]) => each.map(({ instr }) => instr)));
  const addresses = analyzeVariableAddresses(fn);
  const readsTable = ({ op, srcs }: Instr): boolean =>
    op === 'load_deref' && addresses.get(srcs[0])?.variable.mode === 'mem_constant';
  let room = MAX_FUNCTION_SIZE - countInstrs(fn.body);
  return unrollInnermost(fn, (b, loop, next) => {
    const counted = countLoop(b, loop, MAX_REPEATS);
    if (!counted) return false;
    const growth = counted.repeats * countInstrs(loop.body);
    if (growth > Math.min(MAX_GROWTH, room) || !counterIndexesAny(counted, accesses, readsTable)) return false;
    unroll(b, counted, next);
    room -= growth;
    return true;
  });
}
