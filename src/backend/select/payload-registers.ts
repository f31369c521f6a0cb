/** The ways in which a thread gets at its payload. An ABI's `startThread` is made of these. */

import type { Access } from '../../hardware/messages/message.ts';
import type { Cursor } from '../ir/builder.ts';
import { imm, type Operand, part, type Reg, view } from '../ir/ir.ts';
import { newResult, send } from '../ir/messages.ts';

/** By GRF, whether it holds one of the dwords. */
function grfsHolding(dwords: readonly number[], grfDwords: number): boolean[] {
  const used: boolean[] = [];
  for (const dword of dwords) used[Math.floor(dword / grfDwords)] = true;
  return used;
}

function place(found: Operand[], reg: Reg, firstDword: number): void {
  for (let i = 0; i < reg.components; i++) found[firstDword + i] = part(reg, i);
}

/** By dword: a payload that the hardware has put in the registers from `firstGrf` on. */
export function pushedDwords(at: Cursor, firstGrf: number, dwords: readonly number[]): Operand[] {
  const { grfDwords } = at.program.target;
  const found: Operand[] = [];
  grfsHolding(dwords, grfDwords).forEach((_, grf) => {
    const reg = at.program.fixedGrf(firstGrf + grf);
    at.scalar.emit('define', part(reg), []);
    place(found, reg, grf * grfDwords);
  });
  return found;
}

/** By dword: a payload in memory, at the offset in `r0.0`. Each run of used GRFs is loaded in as few blocks as hold it. */
export function loadedDwords(at: Cursor, dwords: readonly number[]): Operand[] {
  const { grfBytes, grfDwords, port } = at.program.target;
  const found: Operand[] = [];
  const used = grfsHolding(dwords, grfDwords);
  const newAddress = (): Operand => part(at.program.newReg({ kind: 'block' }));
  const base = at.scalar.emit('and', newAddress(), [part(at.program.threadHeader), imm(~63)]).dst;
  for (let first = used.indexOf(true); first >= 0; ) {
    let grfs = 1;
    while (
      grfs * grfDwords < port.maxBlockDwords &&
      first + grfs * 2 <= used.length &&
      used.includes(true, first + grfs)
    )
      grfs *= 2;
    const message: Access = { kind: 'load', space: 'state', form: 'block', elementBytes: 4, count: grfs * grfDwords };
    const address = first ? at.scalar.emit('add', newAddress(), [base, imm(first * grfBytes)]).dst : base;
    const result = newResult(at.scalar, message);
    send(at.scalar, message, [address], result).ordering = 'constant';
    place(found, result, first * grfDwords);
    first = used.indexOf(true, first + grfs);
  }
  return found;
}

/** The thread's index in its group, on a GPU that puts it in `r0.2`. */
export function threadIndexInHeader(at: Cursor): Operand {
  return at.scalar.copy(view(part(at.program.threadHeader, 2), { type: 'ub' }));
}
