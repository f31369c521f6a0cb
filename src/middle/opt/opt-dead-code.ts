/** Removes values that no side effect depends on, and ifs that are left with nothing to do. Loops stay. */

import { type Instr, isVolatile } from '../../nir/instr.ts';
import { type Block, type CfList, firstBlock, type If, type NirFunction } from '../../nir/shader.ts';

const hasEffect = (instr: Instr): boolean =>
  instr.info.behaviour === 'effect' || (instr.info.behaviour === 'load' && isVolatile(instr));

/** An if is live when something inside it is, or a phi after it. A loop is a live thing inside its ifs. */
interface Guard {
  readonly node: If;
  readonly outer: Guard | null;
}

export function optDeadCode(fn: NirFunction): boolean {
  const live = new Uint8Array(fn.idCount);
  const liveIfs = new Set<If>();
  const guards = new Array<Guard | null>(fn.idCount).fill(null);
  const work: Instr[] = [];

  function markValue(instr: Instr): void {
    if (live[instr.id]) return;
    live[instr.id] = 1;
    work.push(instr);
  }

  function markGuards(innermost: Guard | null): void {
    for (let guard = innermost; guard && !liveIfs.has(guard.node); guard = guard.outer) {
      liveIfs.add(guard.node);
      markValue(guard.node.condition);
    }
  }

  function findRoots(list: CfList, guard: Guard | null): void {
    let phiGuard = guard;
    for (const node of list) {
      if (node.kind === 'if') {
        phiGuard = { node, outer: guard };
        findRoots(node.thenList, phiGuard);
        findRoots(node.elseList, phiGuard);
      } else if (node.kind === 'loop') {
        phiGuard = guard;
        findRoots(node.body, guard);
      } else {
        for (const phi of node.phis) guards[phi.id] = phiGuard;
        for (const instr of node.instrs) {
          guards[instr.id] = guard;
          if (hasEffect(instr)) markValue(instr);
        }
        if (node.breaks) markGuards(guard);
      }
    }
  }

  let changed = false;
  function keepLive(instrs: Instr[]): void {
    let kept = 0;
    for (let i = 0; i < instrs.length; i++) if (live[instrs[i].id]) instrs[kept++] = instrs[i];
    changed ||= kept < instrs.length;
    instrs.length = kept;
  }

  function sweep(list: CfList): void {
    let block = firstBlock(list);
    let kept = 1;
    keepLive(block.phis);
    keepLive(block.instrs);
    for (let i = 1; i < list.length; i += 2) {
      const node = list[i];
      const next = list[i + 1] as Block;
      keepLive(next.phis);
      keepLive(next.instrs);
      if (node.kind === 'if' && !liveIfs.has(node)) {
        block.absorb(next);
        changed = true;
        continue;
      }
      if (node.kind === 'loop') sweep(node.body);
      else if (node.kind === 'if') [node.thenList, node.elseList].forEach(sweep);
      list[kept++] = node;
      list[kept++] = block = next;
    }
    list.length = kept;
  }

  findRoots(fn.body, null);
  for (let instr = work.pop(); instr; instr = work.pop()) {
    markGuards(guards[instr.id]);
    for (let i = 0; i < instr.srcs.length; i++) markValue(instr.srcs[i]);
  }
  sweep(fn.body);
  return changed;
}
