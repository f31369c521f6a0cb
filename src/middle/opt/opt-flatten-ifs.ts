/** Turns an if into selects when running both of its branches costs less than branching. */

import { movesHalves } from '../../nir/alu-ops.ts';
import { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { type Block, type CfList, firstBlock, type If, type NirFunction } from '../../nir/shader.ts';
import { applyReplacements } from '../../nir/walk.ts';

/** In 32-bit instructions. A branch costs two or three, and then a move for each phi. */
const MAX_COST = 6;

/** They become no instruction, or part of the one that reads them. */
function isFree({ op, info: { alu } }: Instr): boolean {
  if (!alu) return op === 'mov' || op === 'vec' || op === 'deref_var' || op === 'deref_cast';
  return alu.kind === 'modifier' || movesHalves(alu) || (alu.kind === 'resize' && alu.result.base === 'uint');
}

function costOf(instr: Instr): number {
  const { info, srcs, bitSize } = instr;
  if (info.behaviour !== 'pure' || info.alu?.kind === 'slow') return Number.POSITIVE_INFINITY;
  if (isFree(instr)) return 0;
  if (bitSize < 64 && srcs[0]?.bitSize !== 64) return 1;
  // Arithmetic on doubles becomes a library call.
  return info.alu?.srcs[0].base === 'float' || info.alu?.result.base === 'float' ? Number.POSITIVE_INFINITY : 3;
}

function isWorthFlattening({ thenList, elseList }: If, maxCost: number): boolean {
  let cost = 0;
  for (const list of [thenList, elseList]) {
    if (list.length > 1 || firstBlock(list).breaks) return false;
    for (const instr of firstBlock(list).instrs) {
      cost += costOf(instr);
      if (cost > maxCost) return false;
    }
  }
  return true;
}

export function flattenIfs(fn: NirFunction, maxCost: number): boolean {
  let changed = false;

  function flattenList(old: CfList): CfList {
    const b = new Builder(fn, [old[0]]);
    for (let i = 1; i < old.length; i += 2) {
      const node = old[i];
      const next = old[i + 1] as Block;
      if (node.kind === 'loop') node.body = flattenList(node.body);
      else if (node.kind === 'if') {
        node.thenList = flattenList(node.thenList);
        node.elseList = flattenList(node.elseList);
      }
      if (node.kind !== 'if' || !isWorthFlattening(node, maxCost)) {
        b.list.push(node, next);
        continue;
      }
      b.block.absorb(firstBlock(node.thenList));
      b.block.absorb(firstBlock(node.elseList));
      for (const phi of next.phis) {
        b.position = phi.position ?? node.condition.position;
        phi.replacement = b.alu('bcsel', node.condition, phi.srcs[0], phi.srcs[1]);
      }
      b.block.absorb(next);
      changed = true;
    }
    return b.list;
  }

  fn.body = flattenList(fn.body);
  if (changed) applyReplacements(fn);
  return changed;
}

export const optFlattenIfs = (fn: NirFunction): boolean => flattenIfs(fn, MAX_COST);
