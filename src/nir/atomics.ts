/** Atomic updates in terms of simpler instructions. */

import type { AluOp } from './alu-ops.ts';
import type { Builder } from './builder.ts';
import { ACCESS, type Instr, type MemoryMode } from './instr.ts';

/** What an atomic instruction leaves in memory that held `old`. */
export function updatedValue(b: Builder, { attrs, srcs }: Instr, old: Instr): Instr {
  if (attrs.atomicOp === 'cmpxchg') return b.alu('bcsel', b.alu('ieq', old, srcs[1]), srcs[2], old);
  return attrs.atomicOp === 'xchg' ? srcs[1] : b.alu(attrs.atomicOp as AluOp, old, srcs[1]);
}

/** Applies `op` to memory, and tries again until nobody else came between. Returns the old value. */
export function compareAndSwapLoop(b: Builder, op: AluOp, address: Instr, operand: Instr, mode: MemoryMode): Instr {
  const { bitSize } = operand;
  const attrs = { mode, alignMul: bitSize / 8 };
  // Only a guess, so it need not be atomic.
  const guess = b.intrinsic('load_deref', [address], { ...attrs, access: ACCESS.volatile }, bitSize);
  return b.loop([guess], ([expected], breakIf) => {
    const srcs = [address, expected, b.alu(op, expected, operand)];
    const found = b.intrinsic('deref_atomic_swap', srcs, { ...attrs, atomicOp: 'cmpxchg' }, bitSize);
    // Compared as integers, so that a NaN equals itself.
    breakIf(b.alu('ieq', found, expected), [found]);
    return [found];
  })[0];
}
