import { instruction } from '../../../src/hardware/isa/instruction.ts';
import { NO_SWSB } from '../../../src/hardware/isa/swsb.ts';

export const alu = (opcode, execSize, dst, srcs, fields = {}) =>
  instruction(opcode, execSize, { dst, srcs, ...fields });
export const negated = (operand) => ({ ...operand, negate: true });
export const wait = (distance, pipe = 'inferred') => ({ ...NO_SWSB, distance, pipe });
export const token = (number, mode = 'set') => ({ ...NO_SWSB, token: number, mode });
