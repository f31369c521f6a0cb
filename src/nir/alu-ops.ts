/**
 * The ALU opcodes that we use, with Mesa's names and meanings. A type without a width is "unsized": all unsized
 * operands of an instruction share one width. Shift and rotate counts are taken modulo that width.
 */

import { InternalError } from '../support/errors.ts';

export type BaseType = 'int' | 'uint' | 'float' | 'bool';

export interface AluType {
  readonly base: BaseType;
  /** 0 when unsized. */
  readonly bitSize: number;
}

/**
 * - `modifier`: negates, inverts or takes the magnitude, which a reader of the value can often do itself.
 * - `resize`: extends or truncates an integer. `convert`: any other change of type.
 * - `joinHalves`, `pickHalf`: between a 64-bit value and its dwords.
 * - `extractByte`, `extractWord`: one field of the first source, extended as the result's type says.
 * - `slow`: a division or the upper half of a product, which takes many instructions.
 */
export type AluKind =
  'plain' | 'modifier' | 'resize' | 'convert' | 'joinHalves' | 'pickHalf' | 'extractByte' | 'extractWord' | 'slow';

export interface AluInfo {
  readonly kind: AluKind;
  readonly result: AluType;
  readonly srcs: readonly AluType[];
  /** The first two sources may be swapped. */
  readonly commutative: boolean;
}

/** Signature → opcodes. A leading `~` marks commutative ones. */
const SIGNATURES = {
  'int(int)': ['ineg', 'iabs', 'inot'],
  '~int(int,int)': ['iadd', 'imul', 'imul_high', 'imin', 'imax', 'iadd_sat', 'ihadd', 'irhadd'],
  '~uint(uint,uint)': [
    'iand',
    'ior',
    'ixor',
    'umul_high',
    'umin',
    'umax',
    'uadd_sat',
    'uhadd',
    'urhadd',
    'uadd_carry',
    'uabs_usub',
  ],
  '~uint(int,int)': ['uabs_isub'],
  'int(int,int)': ['isub', 'idiv', 'irem', 'imod', 'isub_sat', 'extract_i8', 'extract_i16'],
  'uint(uint,uint)': ['udiv', 'umod', 'usub_sat', 'usub_borrow', 'extract_u8', 'extract_u16'],
  '~int(int,int,int)': ['iadd3'],
  // (mask, insert, base)
  'uint(uint,uint,uint)': ['bitfield_select'],
  // The second factor is the low 16 bits of its source.
  'int32(int32,int32)': ['imul_32x16'],
  'uint32(uint32,uint32)': ['umul_32x16'],
  '~int64(int32,int32)': ['imul_2x32_64'],
  '~uint64(uint32,uint32)': ['umul_2x32_64'],
  // The dot product of two sets of four bytes, plus the third source. In `sudot` only the first set is signed.
  'int32(uint32,uint32,int32)': ['sdot_4x8_iadd', 'sdot_4x8_iadd_sat', 'sudot_4x8_iadd', 'sudot_4x8_iadd_sat'],
  'uint32(uint32,uint32,uint32)': ['udot_4x8_uadd', 'udot_4x8_uadd_sat'],
  'int(int,uint32)': ['ishl', 'ishr'],
  'uint(uint,uint32)': ['ushr', 'urol', 'uror'],
  'uint32(uint32)': ['uclz', 'bitfield_reverse'],
  'uint32(uint)': ['bit_count', 'u2u32'],
  // Both give -1 for 0.
  'int32(uint)': ['find_lsb', 'ufind_msb'],

  '~bool1(int,int)': ['ieq', 'ine'],
  'bool1(int,int)': ['ilt', 'ige'],
  'bool1(uint,uint)': ['ult', 'uge'],
  '~bool1(float,float)': ['feq', 'fneu'],
  'bool1(float,float)': ['flt', 'fge'],
  'uint(bool1,uint,uint)': ['bcsel'],

  'float(float)': [
    'fneg',
    'fabs',
    'fsat',
    'ffloor',
    'fceil',
    'ftrunc',
    'fround_even',
    'ffract',
    'frcp',
    'frsq',
    'fsqrt',
    'fexp2',
    'flog2',
    'fsin',
    'fcos',
  ],
  '~float(float,float)': ['fadd', 'fmul', 'fmin', 'fmax'],
  'float(float,float)': ['fsub', 'fdiv'],
  '~float(float,float,float)': ['ffma'],

  'int8(int)': ['i2i8'],
  'int16(int)': ['i2i16'],
  'int32(int)': ['i2i32'],
  'int64(int)': ['i2i64'],
  'uint8(uint)': ['u2u8'],
  'uint16(uint)': ['u2u16'],
  'uint64(uint)': ['u2u64'],
  'int8(float)': ['f2i8'],
  'int16(float)': ['f2i16'],
  'int32(float)': ['f2i32'],
  'int64(float)': ['f2i64'],
  'uint8(float)': ['f2u8'],
  'uint16(float)': ['f2u16'],
  'uint32(float)': ['f2u32'],
  'uint64(float)': ['f2u64'],
  'float16(int)': ['i2f16'],
  'float32(int)': ['i2f32'],
  'float64(int)': ['i2f64'],
  'float16(uint)': ['u2f16'],
  'float32(uint)': ['u2f32'],
  'float64(uint)': ['u2f64'],
  'float16(float)': ['f2f16', 'f2f16_rtne', 'f2f16_rtz'],
  'float32(float)': ['f2f32'],
  'float64(float)': ['f2f64'],
  'int8(bool1)': ['b2i8'],
  'int16(bool1)': ['b2i16'],
  'int32(bool1)': ['b2i32'],
  'int64(bool1)': ['b2i64'],
  'float16(bool1)': ['b2f16'],
  'float32(bool1)': ['b2f32'],
  'float64(bool1)': ['b2f64'],

  // (low, high)
  'uint64(uint32,uint32)': ['pack_64_2x32_split'],
  'uint32(uint16,uint16)': ['pack_32_2x16_split'],
  'uint32(uint8,uint8,uint8,uint8)': ['pack_32_4x8_split'],
  'uint32(uint64)': ['unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'],
  'uint16(uint32)': ['unpack_32_2x16_split_x', 'unpack_32_2x16_split_y'],
} as const;

export type AluOp = (typeof SIGNATURES)[keyof typeof SIGNATURES][number];

// biome-ignore format: a table
const KINDS: Record<Exclude<AluKind, 'plain'>, AluOp[]> = {
  modifier: ['ineg', 'inot', 'fneg', 'fabs'],
  resize: ['i2i8', 'i2i16', 'i2i32', 'i2i64', 'u2u8', 'u2u16', 'u2u32', 'u2u64'],
  convert: [
    'f2i8', 'f2i16', 'f2i32', 'f2i64', 'f2u8', 'f2u16', 'f2u32', 'f2u64',
    'i2f16', 'i2f32', 'i2f64', 'u2f16', 'u2f32', 'u2f64', 'f2f16', 'f2f16_rtne', 'f2f16_rtz', 'f2f32', 'f2f64',
    'b2i8', 'b2i16', 'b2i32', 'b2i64', 'b2f16', 'b2f32', 'b2f64',
  ],
  joinHalves: ['pack_64_2x32_split'],
  pickHalf: ['unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'],
  extractByte: ['extract_i8', 'extract_u8'],
  extractWord: ['extract_i16', 'extract_u16'],
  slow: ['idiv', 'udiv', 'fdiv', 'irem', 'imod', 'umod', 'imul_high', 'umul_high'],
};

const KIND_OF = new Map<AluOp, AluKind>(
  Object.entries(KINDS).flatMap(([kind, ops]) => ops.map((op): [AluOp, AluKind] => [op, kind as AluKind])),
);

function describe(op: AluOp, signature: string): AluInfo {
  const [result, ...srcs] = [...signature.matchAll(/([a-z]+)(\d*)/g)].map(
    ([, base, width]): AluType => ({ base: base as BaseType, bitSize: Number(width) }),
  );
  return { kind: KIND_OF.get(op) ?? 'plain', result, srcs, commutative: signature.startsWith('~') };
}

export const ALU_OPS: ReadonlyMap<string, AluInfo> = new Map(
  Object.entries(SIGNATURES).flatMap(([signature, ops]) => ops.map((op) => [op, describe(op, signature)] as const)),
);

export function isAluOp(name: string): name is AluOp {
  return ALU_OPS.has(name);
}

/** Whether it only moves dwords into or out of a 64-bit value. */
export const movesHalves = ({ kind }: AluInfo): boolean => kind === 'joinHalves' || kind === 'pickHalf';

const CONVERSIONS = [...KINDS.resize, ...KINDS.convert].map((op) => ({ op, ...ALU_OPS.get(op)! }));

/** The conversion between two types, with the usual rounding. */
export function conversionOp(from: BaseType, to: BaseType, bitSize: number): AluOp {
  for (const { op, result, srcs } of CONVERSIONS) {
    if (result.bitSize === bitSize && result.base === to && srcs[0].base === from) return op;
  }
  throw new InternalError(`no opcode converts ${from} to ${to}${bitSize}`);
}
