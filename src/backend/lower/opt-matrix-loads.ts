/**
 * The matrix unit of Xe2 wants two rows of A in each register, which is how they lie in memory. So rows that a block
 * load of `short`s spreads over the lanes are loaded as half as many dwords instead, and need no packing.
 */

import { type Instr, isVolatile } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

/** The load of which the rows of A are an even number of neighbouring components, and the first of those. */
function loadedRows({ op, attrs, srcs: [a] }: Instr): { load: Instr; first: number } | undefined {
  if (op !== 'dpas_intel' || attrs.matrixLaneBits !== 16 || a.op !== 'vec') return undefined;
  const picks = a.srcs.map((row) => (row.op === 'u2u32' && row.srcs[0].op === 'mov' ? row.srcs[0] : undefined));
  const [load, first] = [picks[0]?.srcs[0], picks[0]?.attrs.component ?? 0];
  if (load?.op !== 'load_global_block_intel' || load.bitSize !== 16 || isVolatile(load)) return undefined;
  const areInOrder = picks.every((pick, i) => pick?.srcs[0] === load && (pick.attrs.component ?? 0) === first + i);
  return areInOrder && first % 2 === 0 && load.components % 2 === 0 ? { load, first } : undefined;
}

export function optMatrixLoads(fn: NirFunction): boolean {
  const asDwords = new Map<Instr, Instr | null>();
  forEachInstr(fn.body, (instr) => {
    const rows = loadedRows(instr);
    if (rows) asDwords.set(rows.load, null);
  });
  if (asDwords.size === 0) return false;

  return rewrite(fn, (b, instr) => {
    const { srcs, attrs, components } = instr;
    if (asDwords.has(instr))
      asDwords.set(instr, b.intrinsic('load_global_block_intel', [...srcs], attrs, 32, components / 2));
    const rows = loadedRows(instr);
    if (!rows) return undefined;
    const pairs = Array.from({ length: components / 2 }, (_, i) =>
      b.channel(asDwords.get(rows.load)!, rows.first / 2 + i),
    );
    return b.intrinsic('dpas_intel', srcs.with(0, b.vec(pairs)), { ...attrs, matrixLaneBits: 32 }, 32, components);
  });
}
