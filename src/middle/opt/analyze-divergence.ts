/**
 * Finds the values on which the lanes of a sub-group may disagree, after Coutinho et al., "Divergence Analysis and
 * Optimizations". It starts from "all uniform" and spreads divergence until nothing changes. A value that leaves a
 * divergent loop is seen as divergent only through a phi, so the result is exact only after `lowerToLcssa`.
 */

import type { Instr } from '../../nir/instr.ts';
import type { CfList, Loop, NirFunction } from '../../nir/shader.ts';
import { forEachNode } from '../../nir/walk.ts';

export function analyzeDivergence(fn: NirFunction): void {
  forEachNode(fn.body, (node) => {
    if (node.kind === 'loop') node.divergent = false;
    if (node.kind !== 'block') return;
    for (const phi of node.phis) phi.divergent = false;
    for (const instr of node.instrs) instr.divergent = instr.info.intrinsic?.result === 'divergent';
  });

  /** Values made divergent so far. */
  let count = 0;
  function update(instr: Instr, forced: boolean): void {
    if (instr.divergent || instr.info.intrinsic?.result === 'uniform') return;
    let divergent = forced;
    for (let i = 0; i < instr.srcs.length && !divergent; i++) divergent = instr.srcs[i].divergent;
    instr.divergent = divergent;
    if (divergent) count++;
  }

  /** `split`: of the lanes in the current iteration of `loop`, only some may come here. */
  function visit(list: CfList, loop: Loop | null, split: boolean): void {
    let joinsDiffer = false;
    for (const node of list) {
      if (node.kind === 'block') {
        for (const phi of node.phis) update(phi, joinsDiffer);
        for (const instr of node.instrs) update(instr, false);
        if (node.breaks && split) loop!.divergent = true;
      } else if (node.kind === 'if') {
        joinsDiffer = node.condition.divergent;
        visit(node.thenList, loop, split || joinsDiffer);
        visit(node.elseList, loop, split || joinsDiffer);
      } else {
        visit(node.body, node, false);
        joinsDiffer = node.divergent;
      }
    }
  }

  for (let before = -1; count !== before; ) {
    before = count;
    visit(fn.body, null, false);
  }
}
