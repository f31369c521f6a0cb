/** What the scheduler expects an instruction to cost, and the registers to hold. */

import type { Inst, Operand, Program } from '../ir/ir.ts';

/** Until the next instruction can start: a cycle for each register that it moves. */
export function issueCycles({ op, dst, srcs, width, message }: Inst, { simd, target }: Program): number {
  const grfs = Math.ceil((width || simd) / target.grfDwords);
  if (!message) return op === 'mulLow' || op === 'mulHigh' ? 2 * grfs : grfs;
  const add = (sum: number, { reg, count }: Operand): number => sum + (reg?.kind === 'vector' ? count * grfs : 1);
  return srcs.reduce(add, add(1, dst));
}

/** From then until its result can be read. */
export function resultCycles({ op, dst, flagOut, message }: Inst, { target: { latencies } }: Program): number {
  if (!message) {
    if (op === 'math' || op === 'dpas') return op === 'math' ? latencies.math : latencies.matrix[2];
    return flagOut || dst.reg?.kind === 'flag' ? latencies.flag : latencies.alu;
  }
  if (!dst.reg) return 0;
  if (message.kind === 'sample') return latencies.sampler;
  return 'space' in message && message.space === 'shared' ? latencies.shared[1] : latencies.memory;
}

/** The pressure past which allocation may fail, as registers of different sizes leave gaps. */
export const tightDwords = ({ target }: Program): number => (target.grfCount - 10) * target.grfDwords;
