import type { AluOp } from './alu-ops.ts';
import type { Builder } from './builder.ts';
import type { Instr } from './instr.ts';

/** The value that leaves the other operand of a reduction as it is. */
export function identityOf(b: Builder, op: AluOp, bitSize: number): Instr {
  const signBit = 1n << BigInt(bitSize - 1);
  const floats: Partial<Record<AluOp, number>> = { fmul: 1, fmin: Infinity, fmax: -Infinity };
  const integers: Partial<Record<AluOp, bigint>> = {
    imul: 1n,
    iand: -1n,
    umin: -1n,
    imin: signBit - 1n,
    imax: signBit,
  };
  return floats[op] ? b.float(floats[op], bitSize) : b.int(integers[op] ?? 0n, bitSize);
}
