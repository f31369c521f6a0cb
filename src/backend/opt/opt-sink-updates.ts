/**
 * Moves the computation of a phi's next value below the last use of its present one, as in `i + 1` before `i < n`. The
 * two can then share a register, which saves the copy, and in a loop often a jump.
 */

import type { Inst, Program, Reg } from '../ir/ir.ts';

const reads = ({ srcs }: Inst, reg: Reg | null): boolean => srcs.some((src) => src.reg === reg);

/** Further than this, the other sources would live too much longer. */
const MAX_DISTANCE = 32;

/** The index of the instruction that `insts[at]` should follow, or `at` to leave it. */
function placeFor(insts: Inst[], at: number, phi: Reg): number {
  const inst = insts[at];
  let place = at;
  for (let i = at + 1; i < insts.length && i - at <= MAX_DISTANCE; i++) {
    const written = insts[i].dst.reg;
    if (reads(insts[i], inst.dst.reg) || (written && reads(inst, written))) break;
    if (reads(insts[i], phi)) place = i;
  }
  return place;
}

export function optSinkUpdates(program: Program): void {
  const copiedTo: (Reg | undefined)[] = new Array(program.regs.length);
  program.forEachInst((inst, { loopDepth }) => {
    if (loopDepth > 0 && inst.isCopy) copiedTo[inst.srcs[0].reg!.id] = inst.dst.reg!;
  });
  for (const { insts } of program.blocks) {
    for (let at = insts.length - 1; at >= 0; at--) {
      const inst = insts[at];
      const phi = inst.dst.reg && copiedTo[inst.dst.reg.id];
      if (!phi || inst.message || inst.isCopy || inst.flagIn || inst.flagOut || !reads(inst, phi)) continue;
      const place = placeFor(insts, at, phi);
      insts.copyWithin(at, at + 1, place + 1);
      insts[place] = inst;
    }
  }
}
