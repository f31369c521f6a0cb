/** Loop-closed SSA: a value leaves its loop only through a phi, which is where lanes that left at different times meet. */
import type { Instr } from '../nir/instr.ts';
import { type Block, type CfList, firstBlock, type NirFunction } from '../nir/shader.ts';

interface LoopScope {
  readonly outer: LoopScope | null;
  readonly exit: Block;
  readonly exitPhis: Map<Instr, Instr>;
  breakCount: number;
  isOpen: boolean;
}

export function lowerToLcssa(fn: NirFunction): boolean {
  const homes = new Array<LoopScope | null>(fn.idCount).fill(null);
  const vectorHomes = new Map<Instr, Block>();
  let changed = false;

  function closed(value: Instr): Instr {
    const loop = homes[value.id];
    if (!loop || loop.isOpen) return value;
    let phi = loop.exitPhis.get(value);
    if (!phi) {
      phi = fn.create('phi', new Array(loop.breakCount).fill(value), value.bitSize);
      phi.position = value.position;
      homes[phi.id] = loop.outer;
      loop.exit.phis.push(phi);
      loop.exitPhis.set(value, phi);
      changed = true;
    }
    return closed(phi);
  }

  /** Phis are scalar, so a vector leaves by its components. */
  function closedVector(vector: Instr, before: Instr[]): Instr {
    const parts = Array.from({ length: vector.components }, (_, component) => {
      if (vector.op === 'vec') return closed(vector.srcs[component]);
      const part = fn.create('mov', [vector], vector.bitSize, 1, { component });
      homes[part.id] = homes[vector.id];
      vectorHomes.get(vector)!.instrs.push(part);
      return closed(part);
    });
    before.push(fn.create('vec', parts, vector.bitSize, parts.length));
    changed = true;
    return before[before.length - 1];
  }

  function closeEdge(phis: Instr[], edge: number): void {
    for (const phi of phis) phi.srcs[edge] = closed(phi.srcs[edge]);
  }

  function visitBlock(block: Block, loop: LoopScope | null): void {
    const instrs: Instr[] = [];
    for (const phi of block.phis) homes[phi.id] = loop;
    for (const instr of block.instrs) {
      const { srcs } = instr;
      const firstNew = instrs.length;
      for (let i = 0; i < srcs.length; i++) {
        if (homes[srcs[i].id]?.isOpen !== false) continue;
        srcs[i] = srcs[i].components > 1 ? closedVector(srcs[i], instrs) : closed(srcs[i]);
      }
      instrs.push(instr);
      for (let i = firstNew; i < instrs.length; i++) homes[instrs[i].id] = loop;
      if (instr.components > 1) vectorHomes.set(instr, block);
    }
    block.instrs = instrs;
    if (block.breaks) closeEdge(loop!.exit.phis, loop!.breakCount++);
  }

  function visitList(list: CfList, loop: LoopScope | null): void {
    for (const [i, node] of list.entries()) {
      const next = list[i + 1] as Block;
      if (node.kind === 'block') visitBlock(node, loop);
      else if (node.kind === 'if') {
        node.condition = closed(node.condition);
        visitList(node.thenList, loop);
        closeEdge(next.phis, 0);
        visitList(node.elseList, loop);
        closeEdge(next.phis, 1);
      } else {
        const inner: LoopScope = { outer: loop, exit: next, exitPhis: new Map(), breakCount: 0, isOpen: true };
        const { phis } = firstBlock(node.body);
        closeEdge(phis, 0);
        visitList(node.body, inner);
        closeEdge(phis, 1);
        inner.isOpen = false;
      }
    }
  }

  visitList(fn.body, null);
  return changed;
}
