import { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { Block, type NirFunction } from '../../nir/shader.ts';
import { applyReplacements, forEachJoin } from '../../nir/walk.ts';

export interface PhiSplitting {
  applies(phi: Instr): boolean;
  /** The 32-bit parts of a value. */
  split(b: Builder, value: Instr): Instr[];
  join(b: Builder, parts: Instr[], bitSize: number): Instr;
}

/** Replaces phis by 32-bit ones, with conversions on both sides that algebra then cancels. */
export function splitPhis(fn: NirFunction, { applies, split, join }: PhiSplitting): boolean {
  let changed = false;
  forEachJoin(fn.body, (block, predecessors) => {
    if (!block.phis.some(applies)) return;
    const top = new Builder(fn, [new Block()]);
    for (const phi of block.phis.filter(applies)) {
      const edges = phi.srcs.map((src, edge) => {
        const end = new Builder(fn, [predecessors[edge]]);
        end.position = phi.position;
        const parts = split(end, src.op === 'undef' ? end.int(0, src.bitSize) : src);
        return src.op === 'undef' ? parts.fill(fn.undef(32)) : parts;
      });
      top.position = phi.position;
      const parts = edges[0].map((_, part) => top.phi(edges.map((values) => values[part])));
      phi.replacement = join(top, parts, phi.bitSize);
    }
    block.phis = block.phis.concat(top.block.phis);
    block.instrs = top.block.instrs.concat(block.instrs);
    changed = true;
  });
  if (changed) applyReplacements(fn);
  return changed;
}
