/** Reuses an equal value that dominates. Nothing is reused out of a loop, where lanes may have left at different times. */

import { type Instr, resolve, resolveSrcs } from '../../nir/instr.ts';
import type { CfList, NirFunction } from '../../nir/shader.ts';
import { applyReplacements } from '../../nir/walk.ts';
import { hashOf, sameValue } from './value-numbers.ts';

export function optCse(fn: NirFunction): boolean {
  // A chained hash table whose entries form a stack, so that leaving a scope pops them.
  const mask = (1 << (32 - Math.clz32(fn.idCount))) - 1;
  const heads = new Int32Array(mask + 1).fill(-1);
  const entries: Instr[] = [];
  const links: number[] = [];
  let changed = false;

  function visit(instr: Instr): void {
    resolveSrcs(instr);
    const { behaviour } = instr.info;
    if (behaviour !== 'pure' && behaviour !== 'constant') return;
    const slot = hashOf(instr) & mask;
    for (let at = heads[slot]; at >= 0; at = links[at]) {
      if (!sameValue(entries[at], instr)) continue;
      entries[at].flags &= instr.flags;
      instr.replacement = entries[at];
      changed = true;
      return;
    }
    links.push(heads[slot]);
    heads[slot] = entries.push(instr) - 1;
  }

  function mergePhis(phis: Instr[]): void {
    const seen = new Map<string, Instr>();
    for (const phi of phis) {
      const key = phi.srcs.map((src) => resolve(src).id).join();
      phi.replacement = seen.get(key) ?? null;
      if (phi.replacement) changed = true;
      else seen.set(key, phi);
    }
  }

  function visitList(list: CfList): void {
    const outerCount = entries.length;
    for (const node of list) {
      if (node.kind === 'loop') visitList(node.body);
      else if (node.kind === 'if') [node.thenList, node.elseList].forEach(visitList);
      else {
        if (node.phis.length > 1) mergePhis(node.phis);
        node.instrs.forEach(visit);
      }
    }
    while (entries.length > outerCount) heads[hashOf(entries.pop()!) & mask] = links.pop()!;
  }

  visitList(fn.body);
  if (changed) applyReplacements(fn);
  return changed;
}
