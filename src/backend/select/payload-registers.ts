/** The ways in which a thread gets at its payload. An ABI's `startThread` is made of these. */

import { DATA_PORTS } from '../../hardware/memory-port.ts';
import type { Access } from '../../hardware/messages/message.ts';
import type { Cursor } from '../ir/builder.ts';
import { type Inst, imm, type Operand, type Program, part, type Reg, view } from '../ir/ir.ts';
import { send } from '../ir/messages.ts';
import { dwordsOf } from '../ir/thread-values.ts';

const HEADER_OFFSET_DWORD = 2;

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

/** Where the payload lies in memory. */
export function payloadStart({ scalar, program }: Cursor, dst: Operand): Operand {
  return scalar.emit('and', dst, [part(program.threadHeader), imm(~63)]).dst;
}

export interface PayloadBlock {
  readonly start: Operand;
  readonly offsetBytes: number;
  /** A GRF for the message's address. */
  readonly address: Reg;
  readonly result: Reg;
  /** Use the message that Intel's compiler does, and not Mesa's. Each is known to work only with its own driver. */
  readonly asIntel: boolean;
}

export function loadPayloadBlock(at: Cursor, { start, offsetBytes, address, result, asIntel }: PayloadBlock): void {
  const block: Access = { kind: 'load', space: 'state', form: 'block', elementBytes: 4, count: result.components };
  const { grfDwords, port } = at.program.target;
  let inst: Inst;
  if (asIntel && port.hasDataPorts) {
    at.channels(grfDwords).mov(dwordsOf(address), imm(0));
    at.scalar.emit('add', part(address, HEADER_OFFSET_DWORD), [start, imm(offsetBytes)]);
    inst = send(at.channels(grfDwords), { ...block, viaDataPort: true }, [part(address)], result, grfDwords);
  } else {
    const offset = offsetBytes ? at.scalar.emit('add', part(address), [start, imm(offsetBytes)]).dst : start;
    inst = send(at.scalar, block, [offset], result);
  }
  inst.ordering = 'constant';
}

/** By dword: a payload in memory. Each run of used GRFs is loaded in as few blocks as hold it. */
export function loadedDwords(at: Cursor, dwords: readonly number[], asIntel: boolean): Operand[] {
  const { program } = at;
  const { grfBytes, grfDwords, port } = program.target;
  const { maxBlockDwords } = asIntel && port.hasDataPorts ? DATA_PORTS : port;
  const found: Operand[] = [];
  const used = grfsHolding(dwords, grfDwords);
  const start = payloadStart(at, part(program.newReg({ kind: 'block' })));
  for (let first = used.indexOf(true); first >= 0; ) {
    let grfs = 1;
    while (grfs * grfDwords < maxBlockDwords && first + grfs * 2 <= used.length && used.includes(true, first + grfs)) {
      grfs *= 2;
    }
    const address = program.newReg(
      asIntel ? { kind: 'block', components: grfDwords, pinned: true } : { kind: 'block' },
    );
    const result = program.newReg({ kind: 'block', components: grfs * grfDwords });
    loadPayloadBlock(at, { start, offsetBytes: first * grfBytes, address, result, asIntel });
    place(found, result, first * grfDwords);
    first = used.indexOf(true, first + grfs);
  }
  return found;
}

/** The thread's index in its group, on a GPU that puts it in `r0.2`. */
export const threadIndexOperand = ({ threadHeader }: Program): Operand => view(part(threadHeader, 2), { type: 'ub' });

export const threadIndexInHeader = (at: Cursor): Operand => at.scalar.copy(threadIndexOperand(at.program));
