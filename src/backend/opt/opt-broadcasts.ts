/** Any arithmetic can read one dword for all its lanes, so a copy of one lane is read where it came from. */

import { type Inst, isUniform, type MachineOp, type Operand, type Program, type Reg, view } from '../ir/ir.ts';

// biome-ignore format: a table
const TAKES_SCALARS = new Set<MachineOp>([
  'mov', 'sel', 'cmp', 'add', 'mul', 'mad', 'add3', 'and', 'or', 'xor', 'shl', 'shr', 'asr', 'dp4a',
]);

function isBroadcast({ op, dst, srcs: [src], saturate, flagIn }: Inst): boolean {
  if (op !== 'mov' || saturate || flagIn || !dst.reg?.isSimple || dst.type !== 'ud' || src.type !== 'ud') return false;
  return src.reg?.kind === 'vector' && !src.reg.pinned && isUniform(src) && !src.negate && !src.abs;
}

/** Runs before registers merge. The copies that it leaves unused are dead code. */
export function optBroadcasts(program: Program): void {
  for (const { insts } of program.blocks) {
    /** For each copy its source, and for each register how far into the block it was last written. */
    const copies = new Map<Reg | null, { source: Operand; at: number }>();
    const writtenAt = new Map<Reg | null, number>();
    insts.forEach((inst, at) => {
      if (copies.size > 0 && TAKES_SCALARS.has(inst.op) && inst.width <= 1 && !inst.isWide) {
        inst.srcs = inst.srcs.map((src) => {
          const copy = copies.get(src.reg);
          if (!copy || src.strideBytes >= 0 || (writtenAt.get(copy.source.reg) ?? -1) > copy.at) return src;
          const { reg, component, offsetBytes } = copy.source;
          return view(src, { reg, component, offsetBytes: offsetBytes + src.offsetBytes, strideBytes: 0 });
        });
      }
      if (copies.size > 0) writtenAt.set(inst.dst.reg, at);
      if (isBroadcast(inst)) copies.set(inst.dst.reg, { source: inst.srcs[0], at });
      else copies.delete(inst.dst.reg);
    });
  }
}
