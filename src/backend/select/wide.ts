/**
 * Operations with a 64-bit operand, beyond the arithmetic on doubles that is selected as that on floats is. They move no
 * channel sideways, so a narrower operand of theirs lies in the low half of a pair.
 */

import { type DataType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { canSend } from '../../hardware/messages/descriptors.ts';
import type { Access } from '../../hardware/messages/message.ts';
import type { Instr } from '../../nir/instr.ts';
import { asWordImmediate, type Builder } from '../ir/builder.ts';
import { imm, isUniform, type Operand, part, retype, view } from '../ir/ir.ts';
import { messageLanes } from '../ir/messages.ts';
import { flagFor } from './booleans.ts';
import type { Rule, Rules } from './selector.ts';
import { floatSource } from './sources.ts';

const TYPES: Record<string, Record<number, DataType>> = {
  float: { 16: 'hf', 32: 'f', 64: 'df' },
  int: { 8: 'b', 16: 'w', 32: 'd', 64: 'q' },
  uint: { 8: 'ub', 16: 'uw', 32: 'ud', 64: 'uq' },
};
const HIGH_HALF_OF_ONE = 0x3ff00000;

/** A source of at most 32 bits, as an instruction with a 64-bit result can read it. */
function spread(b: Builder, operand: Operand): Operand {
  if (isUniform(operand)) return operand;
  return retype(b.mov(part(b.temp('uq').reg!), retype(operand, 'ud')).dst, operand.type);
}

const toWide: Rule = (s, b, { info, srcs: [src] }) => {
  const [from, to] = [info.alu!.srcs[0].base, info.alu!.result.base];
  let source = from === 'float' && src.bitSize === 64 ? floatSource(s, src) : s.value(src, TYPES[from][src.bitSize]);
  if (src.bitSize < 32) source = b.copy(b.inRegister(source), TYPES[from][32]);
  return b.copy(src.bitSize === 64 ? source : spread(b, source), TYPES[to][64]);
};

const fromDouble: Rule = (s, b, { info, bitSize, srcs: [src] }) => {
  const low = part(b.temp('uq').reg!);
  const type = TYPES[info.alu!.result.base][32];
  b.mov(view(low, { type, ...(b.isScalar && { strideBytes: 8 }) }), floatSource(s, src));
  // Only fast math makes a half of a double in one step, and it allows the second rounding.
  return type === 'f' && bitSize === 16 ? b.copy(retype(b.copy(low), 'f'), 'hf') : b.copy(low);
};

/** Fills a pair half by half. */
function byHalves(b: Builder, half: (index: number) => Operand): Operand {
  const pair = b.temp('uq');
  for (const index of [0, 1]) b.mov(part(pair.reg!, index), retype(half(index), 'ud'));
  return pair;
}

function offsetAddress(signed: boolean): Rule {
  return (s, b, { srcs: [base, offset, shift] }) => {
    const scaled = s.reuse(`offset ${offset.id} ${signed} ${shift.low}`, () => {
      const once = s.builderFor(offset);
      const value = s.value(offset, TYPES[signed ? 'int' : 'uint'][offset.bitSize]);
      const source =
        TYPE_BYTES[value.type] === 8
          ? retype(value, 'q')
          : retype(
              s.reuse(`spread ${offset.id}`, () => spread(once, value)),
              value.type,
            );
      if (shift.low > 0) return once.binary('shl', 'q', source, imm(shift.low, 'w'));
      return source.reg ? source : (asWordImmediate(source) ?? source);
    });
    return b.binary('add', 'q', s.value(base, 'q'), scaled);
  };
}

/** The message and its address, with a constant term moved from one to the other if it fits there. */
export function withConstantOffset(b: Builder, message: Access, address: Instr): [Access, Instr] {
  const [base, offset, shift] = address.srcs;
  if (address.op !== 'offset_address_signed' || !offset.isConst || shift.low > 0) return [message, address];
  const offsetted = { ...message, offsetBytes: Number(offset.signedValue) };
  return canSend(offsetted, messageLanes(b), b.cursor.program.target) ? [offsetted, base] : [message, address];
}

export const ADDRESS_RULES: Rules = {
  offset_address: offsetAddress(false),
  offset_address_signed: offsetAddress(true),
};

const WIDE_RULES: Rules = {
  b2f64: (s, b, { srcs: [src] }) =>
    byHalves(b, (index) => (index ? b.select('ud', flagFor(s, b, src), imm(HIGH_HALF_OF_ONE), imm(0)) : imm(0))),
  // A `sel` of doubles may change a NaN, and these could be the bits of anything.
  bcsel(s, b, { srcs: [condition, x, y] }) {
    const flag = flagFor(s, b, condition);
    return byHalves(b, (index) => b.select('ud', flag, s.dwords(x)[index], s.dwords(y)[index]));
  },
};

/** The rule for an ALU operation that has 64 bits on either side, if it is not that of its narrower kin. */
export function wideRuleFor({ op, info, bitSize }: Instr): Rule | undefined {
  return WIDE_RULES[op] ?? (info.alu!.kind !== 'convert' ? undefined : bitSize === 64 ? toWide : fromDouble);
}
