/** Loops whose number of iterations follows from constants, and how to replace one by copies of its body. */

import type { AluOp } from '../../nir/alu-ops.ts';
import { Builder } from '../../nir/builder.ts';
import { Cloner } from '../../nir/clone.ts';
import type { Instr } from '../../nir/instr.ts';
import {
  appendList,
  Block,
  type CfList,
  firstBlock,
  type If,
  type Loop,
  lastBlock,
  type NirFunction,
} from '../../nir/shader.ts';
import { applyReplacements, breaksOf } from '../../nir/walk.ts';

const MAX_DEPTH = 8;

export interface CountedLoop {
  readonly loop: Loop;
  /** The place in the body of the if that holds the only break. */
  readonly exitIndex: number;
  /** How often the end of the body is reached. */
  readonly repeats: number;
  /** The phis that hold a constant in each iteration. */
  readonly counters: Instr[];
  /** For each iteration, the constant in each phi of the header, or null. */
  readonly constants: (Instr | null)[][];
}

/** The constant that `value` is, given those in `known`. */
function constantOf(b: Builder, value: Instr, known: Map<Instr, Instr | null>, depth = 0): Instr | null {
  if (value.isConst) return value;
  if (!known.has(value) && value.info.alu && depth < MAX_DEPTH) {
    const srcs = value.srcs.map((src) => constantOf(b, src, known, depth + 1));
    const folded = srcs.includes(null)
      ? null
      : b.inside([new Block()], () => b.alu(value.op as AluOp, ...(srcs as Instr[])));
    known.set(value, folded?.isConst ? folded : null);
  }
  if (!known.has(value) && value.op === 'phi' && depth < MAX_DEPTH) {
    // Both sides of an if may step the counter. The phi of another loop comes back to itself, and finds this null.
    known.set(value, null);
    const [first, ...others] = value.srcs.map((src) => constantOf(b, src, known, depth + 1));
    if (others.every((other) => other === first)) known.set(value, first);
  }
  return known.get(value) ?? null;
}

export function countLoop(b: Builder, loop: Loop, maxRepeats: number): CountedLoop | null {
  const [exit, ...others] = breaksOf(loop);
  const exitIndex = loop.body.findIndex(
    (node) => node.kind === 'if' && (lastBlock(node.thenList) === exit || lastBlock(node.elseList) === exit),
  );
  if (exitIndex < 0 || others.length > 0) return null;
  const { condition, thenList } = loop.body[exitIndex] as If;
  const { phis } = firstBlock(loop.body);
  let counters = phis;
  const constants: CountedLoop['constants'] = [];
  let known = new Map<Instr, Instr | null>();
  for (let repeats = 0; repeats <= maxRepeats; repeats++) {
    const before = known;
    known = new Map(phis.map((phi) => [phi, constantOf(b, phi.srcs[repeats ? 1 : 0], before)]));
    counters = counters.filter((phi) => known.get(phi));
    constants.push(phis.map((phi) => known.get(phi)!));
    const holds = constantOf(b, condition, known);
    if (!holds) return null;
    if ((holds.low === 1) === lastBlock(thenList).breaks) return { loop, exitIndex, repeats, counters, constants };
  }
  return null;
}

/**
 * Appends every iteration, and then the block that followed the loop. The last iteration is the loop's own code, so
 * that later uses of its values stay right. Leaves replacements to be applied.
 */
export function unroll(b: Builder, { loop: { body }, exitIndex, repeats, constants }: CountedLoop, next: Block): void {
  const { thenList, elseList } = body[exitIndex] as If;
  const [leaving, staying]: CfList[] = lastBlock(thenList).breaks ? [thenList, elseList] : [elseList, thenList];
  const head = body.slice(0, exitIndex);
  const { phis } = firstBlock(body);
  let values = phis.map((phi) => phi.srcs[0]);
  for (let i = 0; i < repeats; i++) {
    const cloner = new Cloner(b);
    for (const [index, phi] of phis.entries()) cloner.bind(phi, values[index]);
    for (const part of [head, staying, body.slice(exitIndex + 1)]) cloner.cloneList(part);
    // A counter that both sides of an if step would otherwise take a round of optimisation for each copy to fold.
    values = phis.map((phi, index) => constants[i + 1][index] ?? cloner.copyOf(phi.srcs[1]));
  }
  for (const [index, phi] of phis.entries()) phi.replacement = values[index];
  for (const phi of next.phis) phi.replacement = phi.srcs[0];
  for (const part of [head, leaving, [next]]) appendList(b.list, part);
}

/**
 * Offers each loop to `tryUnrolling`, which appends what replaces it and the block after it, or returns false. A loop
 * around one that was replaced is not offered.
 */
export function unrollInnermost(
  fn: NirFunction,
  tryUnrolling: (b: Builder, loop: Loop, after: Block) => boolean,
): boolean {
  let unrolled = 0;

  function visit(old: CfList): CfList {
    const b = new Builder(fn, [old[0]]);
    for (let i = 1; i < old.length; i += 2) {
      const [node, after] = [old[i], old[i + 1] as Block];
      const before = unrolled;
      if (node.kind === 'if') [node.thenList, node.elseList] = [node.thenList, node.elseList].map(visit);
      if (node.kind === 'loop') node.body = visit(node.body);
      if (node.kind === 'loop' && unrolled === before && tryUnrolling(b, node, after)) unrolled++;
      else b.list.push(node, after);
    }
    return b.list;
  }

  fn.body = visit(fn.body);
  if (unrolled > 0) applyReplacements(fn);
  return unrolled > 0;
}
