/** Changes of type and width, and the packing and picking of components. */

import { type DataType, isSignedType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { type Instr, loadsMemory } from '../../nir/instr.ts';
import { invariant } from '../../support/errors.ts';
import { imm, isUniform, type Operand, part, retype } from '../ir/ir.ts';
import { gatherAddress } from '../ir/messages.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { fieldSource, floatOrUpperHalf, floatSource, isWord, linesUp, narrowSource } from './sources.ts';

const INTEGER_TYPES: Record<number, [DataType, DataType]> = { 8: ['ub', 'b'], 16: ['uw', 'w'], 32: ['ud', 'd'] };

function fromInteger(type: DataType, signed: boolean): Rule {
  return (s, b, { srcs: [src] }) => {
    const narrow = type === 'f' ? narrowSource(s, src) : null;
    const fits = narrow && linesUp(narrow) && (signed || !isSignedType(narrow.type));
    const integer = fits ? narrow : b.inRegister(s.value(src, INTEGER_TYPES[src.bitSize][Number(signed)]));
    const mustWiden = s.target.errata.noScalarByteToFloat && TYPE_BYTES[integer.type] === 1 && isUniform(integer);
    return b.copy(mustWiden ? s.scalar.copy(integer, 'd') : integer, type);
  };
}

function fromFloat(type: DataType): Rule {
  return (s, b, { srcs: [src] }) => b.copy(floatSource(s, src), type);
}

const unchanged: Rule = (s, _, { srcs: [src] }) => s.value(src);

const extended: Rule = (s, b, instr) => {
  const narrow = narrowSource(s, instr);
  if (narrow) return b.copy(narrow, 'd');
  const [src, index] = instr.srcs;
  invariant(!index || index.isConst, `${instr.op} needs a constant index`);
  const { kind, result } = instr.info.alu!;
  const bits = kind === 'resize' ? src.bitSize : kind === 'extractByte' ? 8 : 16;
  const atTop = b.binary('shl', 'd', s.value(src, 'd'), imm(32 - bits - bits * (index?.low ?? 0)));
  const signed = result.base === 'int';
  return b.binary(signed ? 'asr' : 'shr', signed ? 'd' : 'ud', retype(atTop, signed ? 'd' : 'ud'), imm(32 - bits));
};

const narrowed: Rule = (s, b, instr) => {
  invariant(instr.srcs[0].bitSize >= instr.bitSize, `${instr.op} widens to less than 32 bits`);
  // A move of words writes half as much as the extension that it stands in for.
  const word = instr.bitSize === 16 && !b.isScalar && s.isFoldable(instr.srcs[0]) && narrowSource(s, instr.srcs[0]);
  return word && isWord(word) && word.offsetBytes > 0 ? b.copy(retype(word, 'uw'), 'uw') : unchanged(s, b, instr);
};

const packed: Rule = (s, b, { srcs }) => {
  const { bitSize } = srcs[0];
  const [type] = INTEGER_TYPES[bitSize];
  const fields = srcs.map((src) => {
    const field = fieldSource(s, src, type);
    // No immediate is a byte.
    return bitSize === 8 ? b.inRegister(field) : field;
  });
  if (b.isScalar)
    return fields.reduce((low, field, i) => b.binary('or', 'ud', low, b.binary('shl', 'ud', field, imm(i * bitSize))));
  const lowered = fields.map((field, i) =>
    field.offsetBytes % 4 > i * TYPE_BYTES[type] ? b.copy(field, type) : field,
  );
  return b.emit('pack', b.temp(type), lowered).dst;
};

const isZeroExtendedLoad = (s: Selector, instr: Instr): boolean => s.target.port.zeroExtends && loadsMemory(instr);

/** A half of a 64-bit number, outside its interleaved pair, where any instruction can read it. */
function half(index: number): Rule {
  return (s, b, { srcs: [src] }) => {
    const dword: Operand = s.dwords(src)[index];
    return isUniform(dword) ? dword : b.copy(dword);
  };
}

export const CONVERSION_RULES: Rules = {
  vec: (s, _, { srcs }) => srcs.flatMap((src) => s.dwords(src)),
  mov: (s, _, { srcs: [src], attrs }) => s.dwords(src)[attrs.component ?? 0],
  pack_64_2x32_split(s, b, { srcs }) {
    const payload = gatherAddress(
      b,
      srcs.map((src) => s.value(src)),
    );
    return [0, 1].map((component) => part(payload.reg!, component));
  },
  unpack_64_2x32_split_x: half(0),
  unpack_64_2x32_split_y: half(1),
  pack_32_2x16_split: packed,
  pack_32_4x8_split: packed,
  unpack_32_2x16_split_x: unchanged,
  unpack_32_2x16_split_y: (s, b, { srcs: [src] }) => b.binary('shr', 'ud', s.value(src), imm(16)),
  u2u8: narrowed,
  i2i8: narrowed,
  u2u16: narrowed,
  i2i16: narrowed,
  u2u32: (s, b, instr) => (isZeroExtendedLoad(s, instr.srcs[0]) ? unchanged : extended)(s, b, instr),
  i2i32: extended,
  extract_u8: extended,
  extract_i8: extended,
  extract_u16: extended,
  extract_i16: extended,
  i2f32: fromInteger('f', true),
  u2f32: fromInteger('f', false),
  i2f16: fromInteger('hf', true),
  u2f16: fromInteger('hf', false),
  f2i32: fromFloat('d'),
  f2u32: fromFloat('ud'),
  f2f32: (s, b, { srcs: [src] }) => b.copy(floatOrUpperHalf(s, src), 'f'),
  f2f16: fromFloat('hf'),
  f2f16_rtne: fromFloat('hf'),
  f2f16_rtz: (s, b, { srcs: [src] }) => b.unary('truncate', 'hf', floatSource(s, src)).dst,
};
