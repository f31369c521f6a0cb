import type { Target } from '../../hardware/targets.ts';
import type { Instr } from '../../nir/instr.ts';
import { Block, type CfList, type If, type Loop, type NirFunction } from '../../nir/shader.ts';

export const isDivergent = (node: If | Loop): boolean => (node.kind === 'if' ? node.condition : node).divergent;

/**
 * Says, by id, which values need a register with a place for every lane; the rest are computed once for the thread.
 *
 * Those are the divergent values, and on some GPUs more. Where a thread may run a block that no lane entered, a scalar
 * copy for a phi would overwrite the one from the path that it really took. In convergent code lane 0 masks such
 * copies. Elsewhere no one lane is sure to be enabled, so the phi, and all that depends on it, is kept per lane.
 */
export function analyzePerLane(fn: NirFunction, target: Target): Uint8Array {
  const perLane = new Uint8Array(fn.idCount);
  let demoted = false;

  const update = (instr: Instr, forced: boolean): void => {
    if (perLane[instr.id]) return;
    const inherits = instr.info.intrinsic?.result !== 'uniform' && instr.srcs.some((src) => perLane[src.id]);
    perLane[instr.id] = Number(instr.divergent || forced || inherits);
    if (perLane[instr.id] && !instr.divergent) demoted = true;
  };

  const visit = (list: CfList, convergent: boolean): void => {
    list.forEach((node, i) => {
      if (node instanceof Block) {
        const joined = list[i - 1] as If | Loop | undefined;
        const exposed = !!joined && (isDivergent(joined) || (!convergent && target.errata.runsDisabledBlocks));
        for (const phi of node.phis) update(phi, exposed);
        for (const instr of node.instrs) update(instr, false);
        return;
      }
      const lists = node.kind === 'if' ? [node.thenList, node.elseList] : [node.body];
      for (const inner of lists) visit(inner, convergent && !isDivergent(node));
    });
  };

  do {
    demoted = false;
    visit(fn.body, true);
  } while (demoted);
  return perLane;
}
