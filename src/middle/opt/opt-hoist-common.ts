/** Computes before an if the pure values that both of its branches compute. */

import { type Instr, resolveSrcs } from '../../nir/instr.ts';
import type { Block, CfList, If, NirFunction } from '../../nir/shader.ts';
import { applyReplacements } from '../../nir/walk.ts';
import { hashOf, sameValue } from './value-numbers.ts';

const blocksOf = (list: CfList): Block[] => list.filter((node) => node.kind === 'block');

function pureInstrsOf(list: CfList): Instr[] {
  const pure: Instr[] = [];
  for (const { instrs } of blocksOf(list))
    for (const instr of instrs) if (instr.info.behaviour === 'pure') pure.push(instr);
  return pure;
}

/** Equal instructions have the same sources, so each source is defined before the if, or has been hoisted already. */
function hoistCommon({ thenList, elseList }: If, before: Block): boolean {
  const others = pureInstrsOf(elseList);
  if (others.length === 0) return false;
  const candidates = new Map<number, Instr>();
  for (const instr of pureInstrsOf(thenList).reverse()) {
    resolveSrcs(instr);
    candidates.set(hashOf(instr), instr);
  }
  const hoisted = new Set<Instr>();
  for (const instr of candidates.size > 0 ? others : []) {
    resolveSrcs(instr);
    const twin = candidates.get(hashOf(instr));
    if (!twin || !sameValue(twin, instr)) continue;
    twin.flags &= instr.flags;
    instr.replacement = twin;
    hoisted.add(twin);
  }
  if (hoisted.size === 0) return false;
  for (const block of blocksOf(thenList)) block.instrs = block.instrs.filter((instr) => !hoisted.has(instr));
  for (const instr of hoisted) before.instrs.push(instr);
  return true;
}

export function optHoistCommon(fn: NirFunction): boolean {
  let changed = false;

  function visit(list: CfList): void {
    for (const [i, node] of list.entries()) {
      if (node.kind === 'loop') visit(node.body);
      if (node.kind !== 'if') continue;
      visit(node.thenList);
      visit(node.elseList);
      if (hoistCommon(node, list[i - 1] as Block)) changed = true;
    }
  }

  visit(fn.body);
  if (changed) applyReplacements(fn);
  return changed;
}
