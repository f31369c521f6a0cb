/**
 * What each opcode computes, from the lanes of its sources into `RESULT`. Results are exact, or for floats close
 * enough that one rounding makes them right. Each operation has its own loop, so that V8 specialises it.
 */

import type { Instruction } from '../hardware/isa/instruction.ts';
import type { Opcode } from '../hardware/isa/opcodes.ts';
import { isSignedType, TYPE_BYTES } from '../hardware/isa/operand.ts';
import { type Lanes, MAX_LANES } from './operands.ts';
import { CR0_DWORD, I32 } from './registers.ts';
import { roundingOf, roundToEven, sumRoundedToOdd } from './rounding.ts';

export const A: Lanes = new Float64Array(MAX_LANES);
export const B: Lanes = new Float64Array(MAX_LANES);
export const C: Lanes = new Float64Array(MAX_LANES);
export const RESULT: Lanes = new Float64Array(MAX_LANES);
/** The implicit accumulator: read by `mac` and `mach`, and written by `mach`, `addc` and `subb`. */
export const ACC: Lanes = new Float64Array(MAX_LANES);

export type Operation = (count: number, inst: Instruction) => void;

const R = RESULT;
const WORD = 0x10000;
const DWORD = 2 ** 32;

function popcount(value: number): number {
  let count = 0;
  for (let rest = value | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function reverseBits(value: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((value >>> bit) & 1);
  return reversed;
}

function rotateLeft(value: number, amount: number, { srcs }: Instruction): number {
  const width = TYPE_BYTES[srcs[0].type] * 8;
  const bits = value & (-1 >>> (32 - width));
  const by = amount & (width - 1);
  return (bits << by) | (bits >>> (width - by));
}

function extractField(width: number, offset: number, value: number, { dst }: Instruction): number {
  if (width === 0) return 0;
  const spare = Math.max(32 - width - offset, 0);
  return isSignedType(dst.type) ? (value << spare) >> (spare + offset) : (value << spare) >>> (spare + offset);
}

function booleanFunction(table: number, a: number, b: number, c: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++) {
    if ((table >> row) & 1) result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
  }
  return result;
}

function dotProduct(b: number, c: number, { srcs }: Instruction): number {
  const byte = (value: number, source: number, shift: number): number =>
    isSignedType(srcs[source].type) ? (value << shift) >> 24 : (value << shift) >>> 24;
  return [0, 8, 16, 24].reduce((sum, shift) => sum + byte(b, 1, shift) * byte(c, 2, shift), 0);
}

/**
 * Completes the 64-bit product whose first part, by the low word of the second source, a `mul` left in the
 * accumulator. It yields the high dword and leaves the low one there; without `AccWrEnable`, as `macl`, it yields the low one.
 */
function multiplyHigh(count: number, { accWrite }: Instruction): void {
  for (let i = 0; i < count; i++) {
    const above16 = Math.floor(ACC[i] / WORD) + A[i] * Math.floor(B[i] / WORD);
    ACC[i] = ((above16 << 16) | (ACC[i] & 0xffff)) >>> 0;
    R[i] = accWrite ? Math.floor(above16 / WORD) : ACC[i];
  }
}

/** An exact sum of zero is negative when rounding down, unless both terms are +0. */
function floatSum(a: number, b: number): number {
  const sum = sumRoundedToOdd(a, b);
  return sum === 0 && roundingOf(I32[CR0_DWORD]) === 'rtn' ? -(-a + -b) : sum;
}

/** `Math.min` and `Math.max` order the zeros as the hardware does, but here a NaN loses. */
const minimum = (a: number, b: number): number => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : Math.min(a, b));
const maximum = (a: number, b: number): number => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : Math.max(a, b));

// biome-ignore format: a table
const ANY_TYPE: Partial<Record<Opcode, Operation>> = {
  mov: (n) => { for (let i = 0; i < n; i++) R[i] = A[i]; },
  mul: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] * B[i]; },
  sel: (n, { condition }) => {
    if (condition === 'l' || condition === 'le') for (let i = 0; i < n; i++) R[i] = minimum(A[i], B[i]);
    else for (let i = 0; i < n; i++) R[i] = maximum(A[i], B[i]);
  },
};

// biome-ignore format: a table
export const INTEGER_OPERATIONS: Partial<Record<Opcode, Operation>> = {
  ...ANY_TYPE,
  add: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] + B[i]; },
  add3: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] + B[i] + C[i]; },
  mad: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] + B[i] * C[i]; },
  mac: (n) => { for (let i = 0; i < n; i++) R[i] = ACC[i] + A[i] * B[i]; },
  mach: multiplyHigh,
  macl: multiplyHigh,
  avg: (n) => { for (let i = 0; i < n; i++) R[i] = Math.floor((A[i] + B[i] + 1) / 2); },
  addc: (n) => { for (let i = 0; i < n; i++) { R[i] = (A[i] >>> 0) + (B[i] >>> 0); ACC[i] = R[i] >= DWORD ? 1 : 0; } },
  subb: (n) => { for (let i = 0; i < n; i++) { R[i] = (A[i] >>> 0) - (B[i] >>> 0); ACC[i] = R[i] < 0 ? 1 : 0; } },
  dp4a: (n, inst) => { for (let i = 0; i < n; i++) R[i] = A[i] + dotProduct(B[i], C[i], inst); },
  not: (n) => { for (let i = 0; i < n; i++) R[i] = ~A[i]; },
  and: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] & B[i]; },
  or: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] | B[i]; },
  xor: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] ^ B[i]; },
  bfn: (n, { func }) => { for (let i = 0; i < n; i++) R[i] = booleanFunction(func, A[i], B[i], C[i]); },
  shl: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] * ((1 << B[i]) >>> 0); },
  shr: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] >>> B[i]; },
  asr: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] < 0 ? A[i] >> B[i] : A[i] >>> B[i]; },
  rol: (n, inst) => { for (let i = 0; i < n; i++) R[i] = rotateLeft(A[i], B[i], inst); },
  ror: (n, inst) => { for (let i = 0; i < n; i++) R[i] = rotateLeft(A[i], -B[i], inst); },
  lzd: (n) => { for (let i = 0; i < n; i++) R[i] = Math.clz32(A[i]); },
  fbh: (n) => { for (let i = 0; i < n; i++) R[i] = A[i] === 0 || A[i] === -1 ? -1 : Math.clz32(A[i] < 0 ? ~A[i] : A[i]); },
  fbl: (n) => { for (let i = 0; i < n; i++) R[i] = 31 - Math.clz32(A[i] & -A[i]); },
  cbit: (n) => { for (let i = 0; i < n; i++) R[i] = popcount(A[i]); },
  bfrev: (n) => { for (let i = 0; i < n; i++) R[i] = reverseBits(A[i]); },
  bfe: (n, inst) => { for (let i = 0; i < n; i++) R[i] = extractField(A[i] & 31, B[i] & 31, C[i], inst); },
  bfi1: (n) => { for (let i = 0; i < n; i++) R[i] = ((1 << A[i]) - 1) << B[i]; },
  bfi2: (n) => { for (let i = 0; i < n; i++) R[i] = (Math.imul(B[i], A[i] & -A[i]) & A[i]) | (C[i] & ~A[i]); },
};

// biome-ignore format: a table
export const FLOAT_OPERATIONS: Partial<Record<Opcode, Operation>> = {
  ...ANY_TYPE,
  add: (n) => { for (let i = 0; i < n; i++) R[i] = floatSum(A[i], B[i]); },
  mad: (n) => { for (let i = 0; i < n; i++) R[i] = floatSum(A[i], B[i] * C[i]); },
  mac: (n) => { for (let i = 0; i < n; i++) R[i] = floatSum(ACC[i], A[i] * B[i]); },
  frc: (n) => { for (let i = 0; i < n; i++) R[i] = Math.min(floatSum(A[i], -Math.floor(A[i])), 1 - 2 ** -24); },
  rndd: (n) => { for (let i = 0; i < n; i++) R[i] = Math.floor(A[i]); },
  rndu: (n) => { for (let i = 0; i < n; i++) R[i] = Math.ceil(A[i]); },
  rndz: (n) => { for (let i = 0; i < n; i++) R[i] = Math.trunc(A[i]); },
  rnde: (n) => { for (let i = 0; i < n; i++) R[i] = roundToEven(A[i]); },
};
