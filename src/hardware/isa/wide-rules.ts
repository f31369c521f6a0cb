/** What may have a 64-bit operand. The hardware has the operations that addresses and doubles need, and no more. */

import type { Opcode } from './opcodes.ts';
import { isAccumulator, TYPE_BYTES } from './operand.ts';
import type { Rule } from './region-rules.ts';

const ON_INTEGERS = new Set<Opcode>(['mov', 'add', 'shl', 'shr', 'asr', 'rol', 'ror']);
const ON_DOUBLES = new Set<Opcode>(['mov', 'add', 'mul', 'mad', 'sel', 'cmp']);

export const brokenWideRule: Rule = ({ opcode, dst, srcs, condition }, { hasInt64, hasDoubles, platform }) => {
  if (TYPE_BYTES[dst.type] < 8 && srcs.every(({ type }) => TYPE_BYTES[type] < 8)) return undefined;
  const operands = [dst, ...srcs];
  const has = (...types: string[]): boolean => operands.some(({ type }) => types.includes(type));
  if ((has('uq', 'q') && !hasInt64) || (has('df') && !hasDoubles))
    return `${platform} has no 64-bit operands of this type`;
  if (has('ub', 'b', 'hf')) return 'nothing converts between 64 bits and a byte or a half';
  if (has('uq', 'q') && !ON_INTEGERS.has(opcode)) return `${opcode} cannot work on 64-bit integers`;
  if (has('df') && !ON_DOUBLES.has(opcode)) return `${opcode} cannot work on doubles`;
  if (has('df') && opcode !== 'mov' && operands.some(({ type }) => type !== 'df')) return 'only a mov converts doubles';
  if (condition !== 'none' && opcode !== 'cmp' && opcode !== 'sel') return 'a 64-bit result cannot set a flag';
  if (operands.some((operand) => isAccumulator(operand) && TYPE_BYTES[operand.type] === 8)) {
    return 'the accumulator cannot hold 64 bits';
  }
};
