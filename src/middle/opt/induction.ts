import type { Instr } from '../../nir/instr.ts';
import { firstBlock, lastBlock, type NirFunction } from '../../nir/shader.ts';
import { forEachNode } from '../../nir/walk.ts';

/** A condition and the value that it has whenever its loop repeats. */
export interface Repeat {
  readonly condition: Instr;
  readonly holds: boolean;
}

/** For each phi at the top of a loop, what is known when the loop goes round again. */
export function findRepeats(fn: NirFunction): Map<Instr, Repeat[]> {
  const found = new Map<Instr, Repeat[]>();
  forEachNode(fn.body, (loop) => {
    if (loop.kind !== 'loop') return;
    const repeats: Repeat[] = [];
    for (const node of loop.body) {
      if (node.kind !== 'if') continue;
      const holds = lastBlock(node.elseList).breaks;
      if (holds || lastBlock(node.thenList).breaks) repeats.push({ condition: node.condition, holds });
    }
    for (const phi of firstBlock(loop.body).phis) found.set(phi, repeats);
  });
  return found;
}

/** What a loop adds to `phi` in each iteration, if that is all it does. */
export function stepOf(phi: Instr): Instr | null {
  const next = phi.srcs[1];
  if (next.op !== 'iadd') return null;
  return next.srcs[0] === phi ? next.srcs[1] : next.srcs[1] === phi ? next.srcs[0] : null;
}

/**
 * An unsigned bound on a 32-bit loop counter, from a test that must pass for the loop to repeat; infinity if it gives
 * none. `maxOf` bounds other values.
 */
export function counterBound(phi: Instr, { condition, holds }: Repeat, maxOf: (value: Instr) => number): number {
  const none = Number.POSITIVE_INFINITY;
  const [start, next] = phi.srcs;
  const [tested, limit] = condition.srcs;
  const step = stepOf(phi);
  if (!step || (tested !== phi && tested !== next)) return none;
  const overshoot = tested === phi ? maxOf(step) : 0;

  if (condition.op === (holds ? 'ine' : 'ieq')) {
    const reachesLimit = start.isConst && step.isConst && limit.isConst && start.low < limit.low;
    return reachesLimit && (limit.low - start.low) % step.low === 0 ? limit.low - step.low + overshoot : none;
  }
  const isSigned = condition.op === (holds ? 'ilt' : 'ige');
  if (!isSigned && condition.op !== (holds ? 'ult' : 'uge')) return none;
  const bound = Math.max(maxOf(start), maxOf(limit) - 1 + overshoot);
  // A signed test bounds the counter only if the counter cannot turn negative.
  return isSigned && bound + maxOf(step) >= 2 ** 31 ? none : bound;
}
