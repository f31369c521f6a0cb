/** What each ALU opcode computes, for constant folding. Where NIR leaves a result open, this gives the hardware's. */

import { halfToNumber, numberToHalf } from '../support/float16.ts';
import { ALU_OPS, type AluOp } from './alu-ops.ts';

const scratch = new DataView(new ArrayBuffer(8));

export function floatToBits(value: number, bitSize: number): bigint {
  if (bitSize === 16) return BigInt(numberToHalf(value));
  if (Number.isNaN(value)) return bitSize === 32 ? 0x7fc00000n : 0x7ff8000000000000n;
  if (bitSize === 32) {
    scratch.setFloat32(0, value);
    return BigInt(scratch.getUint32(0));
  }
  scratch.setFloat64(0, value);
  return scratch.getBigUint64(0);
}

export function bitsToFloat(bits: bigint, bitSize: number): number {
  if (bitSize === 16) return halfToNumber(Number(bits));
  scratch.setBigUint64(0, bits);
  return bitSize === 32 ? scratch.getFloat32(4) : scratch.getFloat64(0);
}

const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const abs = (a: bigint): bigint => (a < 0n ? -a : a);
const bitLength = (a: bigint): bigint => (a === 0n ? 0n : BigInt(a.toString(2).length));
const clampSigned = (a: bigint, width: bigint): bigint => max(min(a, (1n << (width - 1n)) - 1n), -(1n << (width - 1n)));
const clampUnsigned = (a: bigint, width: bigint): bigint => max(min(a, (1n << width) - 1n), 0n);
const rotateLeft = (a: bigint, count: bigint, width: bigint): bigint => (a << count) | (a >> (width - count));

type Extend = (bits: number, value: bigint) => bigint;

function dotOfBytes([a, b, addend]: bigint[], extendA: Extend, extendB: Extend): bigint {
  return [0n, 8n, 16n, 24n].reduce((sum, shift) => sum + extendA(8, a >> shift) * extendB(8, b >> shift), addend);
}

/** Sources arrive signed or unsigned, as the opcode's signature says. The result is wrapped afterwards. */
type IntegerOp = (srcs: bigint[], width: bigint) => bigint | boolean;

const INTEGER: Partial<Record<AluOp, IntegerOp>> = {
  ineg: ([a]) => -a,
  iabs: ([a]) => abs(a),
  inot: ([a]) => ~a,
  iadd: ([a, b]) => a + b,
  iadd3: ([a, b, c]) => a + b + c,
  isub: ([a, b]) => a - b,
  imul: ([a, b]) => a * b,
  imul_high: ([a, b], width) => (a * b) >> width,
  umul_high: ([a, b], width) => (a * b) >> width,
  imul_32x16: ([a, b]) => a * BigInt.asIntN(16, b),
  umul_32x16: ([a, b]) => a * BigInt.asUintN(16, b),
  imul_2x32_64: ([a, b]) => a * b,
  umul_2x32_64: ([a, b]) => a * b,
  sdot_4x8_iadd: (srcs) => dotOfBytes(srcs, BigInt.asIntN, BigInt.asIntN),
  sudot_4x8_iadd: (srcs) => dotOfBytes(srcs, BigInt.asIntN, BigInt.asUintN),
  udot_4x8_uadd: (srcs) => dotOfBytes(srcs, BigInt.asUintN, BigInt.asUintN),
  sdot_4x8_iadd_sat: (srcs) => clampSigned(dotOfBytes(srcs, BigInt.asIntN, BigInt.asIntN), 32n),
  sudot_4x8_iadd_sat: (srcs) => clampSigned(dotOfBytes(srcs, BigInt.asIntN, BigInt.asUintN), 32n),
  udot_4x8_uadd_sat: (srcs) => clampUnsigned(dotOfBytes(srcs, BigInt.asUintN, BigInt.asUintN), 32n),
  idiv: ([a, b]) => b && a / b,
  udiv: ([a, b]) => b && a / b,
  irem: ([a, b]) => b && a % b,
  umod: ([a, b]) => b && a % b,
  imod: ([a, b]) => b && ((a % b) + b) % b,
  imin: ([a, b]) => min(a, b),
  umin: ([a, b]) => min(a, b),
  imax: ([a, b]) => max(a, b),
  umax: ([a, b]) => max(a, b),
  iadd_sat: ([a, b], width) => clampSigned(a + b, width),
  isub_sat: ([a, b], width) => clampSigned(a - b, width),
  uadd_sat: ([a, b], width) => clampUnsigned(a + b, width),
  usub_sat: ([a, b], width) => clampUnsigned(a - b, width),
  ihadd: ([a, b]) => (a + b) >> 1n,
  uhadd: ([a, b]) => (a + b) >> 1n,
  irhadd: ([a, b]) => (a + b + 1n) >> 1n,
  urhadd: ([a, b]) => (a + b + 1n) >> 1n,
  uabs_isub: ([a, b]) => abs(a - b),
  uabs_usub: ([a, b]) => abs(a - b),
  uadd_carry: ([a, b], width) => (a + b) >> width,
  usub_borrow: ([a, b]) => a < b,
  iand: ([a, b]) => a & b,
  ior: ([a, b]) => a | b,
  ixor: ([a, b]) => a ^ b,
  bitfield_select: ([mask, insert, base]) => (mask & insert) | (~mask & base),
  ishl: ([a, count], width) => a << (count % width),
  ishr: ([a, count], width) => a >> (count % width),
  ushr: ([a, count], width) => a >> (count % width),
  urol: ([a, count], width) => rotateLeft(a, count % width, width),
  uror: ([a, count], width) => rotateLeft(a, width - (count % width), width),
  extract_u8: ([a, index]) => BigInt.asUintN(8, a >> ((index & 7n) * 8n)),
  extract_i8: ([a, index]) => BigInt.asIntN(8, a >> ((index & 7n) * 8n)),
  extract_u16: ([a, index]) => BigInt.asUintN(16, a >> ((index & 3n) * 16n)),
  extract_i16: ([a, index]) => BigInt.asIntN(16, a >> ((index & 3n) * 16n)),
  uclz: ([a]) => 32n - bitLength(a),
  ufind_msb: ([a]) => bitLength(a) - 1n,
  find_lsb: ([a]) => bitLength(a & -a) - 1n,
  bit_count: ([a]) => BigInt(a.toString(2).replaceAll('0', '').length),
  bitfield_reverse: ([a]) => BigInt(`0b${[...a.toString(2).padStart(32, '0')].reverse().join('')}`),
  ieq: ([a, b]) => a === b,
  ine: ([a, b]) => a !== b,
  ilt: ([a, b]) => a < b,
  ult: ([a, b]) => a < b,
  ige: ([a, b]) => a >= b,
  uge: ([a, b]) => a >= b,
  bcsel: ([condition, a, b]) => (condition ? a : b),
  pack_64_2x32_split: ([low, high]) => low | (high << 32n),
  pack_32_2x16_split: ([low, high]) => low | (high << 16n),
  pack_32_4x8_split: ([a, b, c, d]) => a | (b << 8n) | (c << 16n) | (d << 24n),
  unpack_64_2x32_split_x: ([a]) => a,
  unpack_32_2x16_split_x: ([a]) => a,
  unpack_64_2x32_split_y: ([a]) => a >> 32n,
  unpack_32_2x16_split_y: ([a]) => a >> 16n,
};

/** `a + b` rounded to odd: a later rounding to fewer bits then gives what one rounding of the exact sum would. */
function addRoundingToOdd(a: number, b: number): number {
  const sum = a + b;
  const bPart = sum - a;
  const error = a - (sum - bPart) + (b - bPart);
  const bits = floatToBits(sum, 64);
  if (!Number.isFinite(sum) || error === 0 || bits & 1n) return sum;
  return bitsToFloat(bits + (error > 0 === sum > 0 ? 1n : -1n), 64);
}

function roundEven(a: number): number {
  const rounded = Math.round(a);
  return rounded - a === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

const preferNumber = (pick: (a: number, b: number) => number) => (a: number, b: number) =>
  Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b);

/** Computed in doubles, which hold enough bits that rounding a second time to a float or half does no harm. */
const FLOAT: Partial<Record<AluOp, (a: number, b: number, c: number) => number | boolean>> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  ffma: (a, b, c) => addRoundingToOdd(a * b, c),
  fmin: preferNumber(Math.min),
  fmax: preferNumber(Math.max),
  fsat: (a) => (a > 0 ? Math.min(a, 1) : 0),
  ffloor: Math.floor,
  fceil: Math.ceil,
  ftrunc: Math.trunc,
  fround_even: roundEven,
  ffract: (a) => a - Math.floor(a),
  frcp: (a) => 1 / a,
  frsq: (a) => 1 / Math.sqrt(a),
  fsqrt: Math.sqrt,
  fexp2: (a) => 2 ** a,
  flog2: Math.log2,
  fsin: Math.sin,
  fcos: Math.cos,
  feq: (a, b) => a === b,
  fneu: (a, b) => a !== b,
  flt: (a, b) => a < b,
  fge: (a, b) => a >= b,
};

function integerToFloat(value: bigint, bitSize: number): bigint {
  const magnitude = abs(value);
  // Folding the low bits into one keeps the trip through a double from rounding twice.
  const exact = bitSize < 64 && magnitude >> 53n && magnitude & 0x7ffn ? (magnitude & ~0x7ffn) | 0x800n : magnitude;
  return floatToBits(Number(value < 0n ? -exact : exact), bitSize);
}

function evaluateOnFloats(op: AluOp, width: number, srcs: readonly { value: bigint }[]): bigint | null {
  const signBit = 1n << BigInt(width - 1);
  if (op === 'fneg') return srcs[0].value ^ signBit;
  if (op === 'fabs') return srcs[0].value & ~signBit;
  if (op === 'ffma' && width === 64) return null;

  const { result } = ALU_OPS.get(op)!;
  const [a, b, c] = srcs.map(({ value }) => bitsToFloat(value, width));
  if (op === 'f2f16_rtz') return BigInt(numberToHalf(a, 'rtz'));
  const value = FLOAT[op]?.(a, b, c) ?? a;
  if (typeof value === 'boolean') return BigInt(value);
  if (result.base === 'float') return floatToBits(value, result.bitSize || width);
  const integer = Number.isNaN(value) ? 0n : BigInt(Math.trunc(Math.max(-(2 ** 65), Math.min(value, 2 ** 65))));
  return (result.base === 'int' ? clampSigned : clampUnsigned)(integer, BigInt(result.bitSize));
}

/**
 * The bits of `op` applied to constants, where `width` is that of its unsized operands. The caller wraps them to the
 * result's width. Returns `null` for a result that cannot be computed exactly here.
 */
export function evaluate(op: AluOp, width: number, srcs: readonly { value: bigint }[]): bigint | null {
  const info = ALU_OPS.get(op)!;
  if (info.srcs[0].base === 'float') return evaluateOnFloats(op, width, srcs);
  const values = srcs.map(({ value }, i) =>
    info.srcs[i].base === 'int' ? BigInt.asIntN(info.srcs[i].bitSize || width, value) : value,
  );
  if (info.result.base === 'float') return integerToFloat(values[0], info.result.bitSize);
  // What has no row is a conversion between integers.
  return BigInt(INTEGER[op]?.(values, BigInt(width)) ?? values[0]);
}
