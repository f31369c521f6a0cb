import { constantBits, type Instruction, type Value } from '../llvm/ir.ts';

export interface ConstantFill {
  readonly target: Value;
  readonly byte: bigint;
  readonly size: number;
}

/** What a call of `memset` writes, if its value and its size are constants. */
export function constantFill({ opcode, operands }: Instruction): ConstantFill | undefined {
  const callee = operands.at(-1);
  if (opcode !== 'call' || callee?.kind !== 'global' || !callee.name.startsWith('llvm.memset.')) return undefined;
  const [byte, size] = operands.slice(1, 3).map(constantBits);
  return byte === undefined || size === undefined ? undefined : { target: operands[0], byte, size: Number(size) };
}
