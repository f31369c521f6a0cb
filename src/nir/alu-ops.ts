/**
 * The ALU opcodes that we use, with Mesa's names and meanings. A type without a width is "unsized": all unsized
 * operands of an instruction share one width. Shift and rotate counts are taken modulo that width.
 */

export type BaseType = 'int' | 'uint' | 'float' | 'bool';

export interface AluType {
  readonly base: BaseType;
  /** 0 when unsized. */
  readonly bitSize: number;
}

export interface AluInfo {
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
  'uint32(uint64)': ['unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'],
  'uint16(uint32)': ['unpack_32_2x16_split_x', 'unpack_32_2x16_split_y'],
} as const;

export type AluOp = (typeof SIGNATURES)[keyof typeof SIGNATURES][number];

function parseSignature(signature: string): AluInfo {
  const [result, ...srcs] = [...signature.matchAll(/([a-z]+)(\d*)/g)].map(
    ([, base, width]): AluType => ({ base: base as BaseType, bitSize: Number(width) }),
  );
  return { result, srcs, commutative: signature.startsWith('~') };
}

export const ALU_OPS: ReadonlyMap<string, AluInfo> = new Map(
  Object.entries(SIGNATURES).flatMap(([signature, ops]) => ops.map((op) => [op, parseSignature(signature)] as const)),
);

export function isAluOp(name: string): name is AluOp {
  return ALU_OPS.has(name);
}
