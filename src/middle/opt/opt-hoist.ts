/** Moves pure instructions that every iteration runs with the same sources out of their loop. */

import type { Instr } from '../../nir/instr.ts';
import type { Block, CfList, NirFunction } from '../../nir/shader.ts';

export function optHoist(fn: NirFunction): boolean {
  /** Each value's block, numbered in program order. Constants come before all blocks. */
  const places = new Uint32Array(fn.idCount);
  let blockCount = 0;
  let changed = false;

  function hoist(body: CfList, preheader: Block, preheaderPlace: number): void {
    const isInvariant = (instr: Instr): boolean =>
      // A boolean is cheaper to compute again than to keep in one of the few flag registers.
      instr.info.behaviour === 'pure' &&
      instr.bitSize > 1 &&
      instr.op !== 'vec' &&
      instr.srcs.every((src) => places[src.id] <= preheaderPlace);
    for (const node of body) {
      if (node.kind !== 'block') continue;
      node.instrs = node.instrs.filter((instr) => {
        if (!isInvariant(instr)) return true;
        preheader.instrs.push(instr);
        places[instr.id] = preheaderPlace;
        changed = true;
        return false;
      });
    }
  }

  function visit(list: CfList): void {
    for (const [i, node] of list.entries()) {
      if (node.kind === 'if') [node.thenList, node.elseList].forEach(visit);
      else if (node.kind === 'loop') {
        const preheaderPlace = blockCount;
        visit(node.body);
        hoist(node.body, list[i - 1] as Block, preheaderPlace);
      } else {
        blockCount++;
        for (const phi of node.phis) places[phi.id] = blockCount;
        for (const instr of node.instrs) places[instr.id] = blockCount;
      }
    }
  }

  visit(fn.body);
  return changed;
}
