/** Integer division of 32 and 64 bits, by multiplying with a reciprocal, except where an instruction does it better. */

import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { rewriteSimplified, type Simplifier } from '../opt/simplifier.ts';

type QuotientAndRemainder = [Instr, Instr];

/** Below this, a float reciprocal that is a few ULP off still gives the exact quotient. */
const FLOAT_DIVIDEND_LIMIT = 2 ** 19;

/**
 * The least `shift` from `minShift` on, and its multiplier, with `n * multiplier >> shift` equal to `n / divisor` for
 * all n up to `max` (Granlund and Montgomery, "Division by Invariant Integers using Multiplication").
 */
function findMagic(divisor: bigint, max: bigint, minShift: number): { multiplier: bigint; shift: number } {
  for (let shift = minShift; ; shift++) {
    const scale = 1n << BigInt(shift);
    const multiplier = (scale + divisor - 1n) / divisor;
    if ((multiplier * divisor - scale) * max < scale) return { multiplier, shift };
  }
}

function unsignedByConstant(b: Simplifier, n: Instr, divisor: bigint): Instr {
  const bits = n.bitSize;
  if ((divisor & (divisor - 1n)) === 0n) return b.alu('ushr', n, divisor.toString(2).length - 1);
  const max = bits === 32 ? BigInt(b.ranges.max(n)) : (1n << 64n) - 1n;
  const small = findMagic(divisor, max, 0);
  if (small.shift < bits && (small.multiplier * max) >> BigInt(bits) === 0n) {
    return b.alu('ushr', b.alu('imul', n, small.multiplier), small.shift);
  }
  const { multiplier, shift } = findMagic(divisor, max, bits);
  const high = b.alu('umul_high', n, multiplier);
  if (multiplier >> BigInt(bits) === 0n) return b.alu('ushr', high, shift - bits);
  // The multiplier has one bit too many: add n for it, halving on the way so that the sum fits.
  return b.alu('ushr', b.alu('iadd', b.alu('ushr', b.alu('isub', n, high), 1), high), shift - bits - 1);
}

function signedByConstant(b: Builder, n: Instr, divisor: bigint): Instr {
  if (divisor < 0n) return b.alu('ineg', signedByConstant(b, n, -divisor));
  if (divisor === 1n) return n;
  const bits = n.bitSize;
  const sign = b.alu('ishr', n, bits - 1);
  if ((divisor & (divisor - 1n)) === 0n) {
    return b.alu('ishr', b.alu('iadd', n, b.alu('iand', sign, divisor - 1n)), divisor.toString(2).length - 1);
  }
  const { multiplier, shift } = findMagic(divisor, 1n << BigInt(bits - 1), bits);
  const high = b.alu('imul_high', n, multiplier);
  const product = multiplier >> BigInt(bits - 1) ? b.alu('iadd', high, n) : high;
  return b.alu('isub', b.alu('ishr', product, shift - bits), sign);
}

const withRemainder = (b: Builder, n: Instr, d: Instr, q: Instr): QuotientAndRemainder => [
  q,
  b.alu('isub', n, b.alu('imul', q, d)),
];

/** Exact for a dividend below 2^19: `n + 0.5` is at least half a step from any multiple of `d`. */
export function divideSmall(b: Builder, n: Instr, d: Instr): Instr {
  const reciprocal = b.alu('frcp', b.alu('u2f32', d));
  return b.alu('f2u32', b.alu('ffma', b.alu('u2f32', n), reciprocal, b.alu('fmul', reciprocal, 0.5)));
}

/**
 * Rodeheffer, "Software Integer Division". The reciprocal starts low by about 2^-20, which covers the error of `frcp`.
 * Each Newton step squares that and stays low, leaving it short by less than 2, and so the quotient by at most 2.
 */
function divideByReciprocal(b: Builder, n: Instr, d: Instr): QuotientAndRemainder {
  const bits = n.bitSize;
  const estimate = b.alu('fmul', b.alu('frcp', b.alu('u2f32', d)), 2 ** bits * (1 - 2 ** -20));
  let reciprocal = b.alu(bits === 32 ? 'f2u32' : 'f2u64', estimate);
  for (let step = 0; step < bits / 32; step++) {
    const shortfall = b.alu('imul', reciprocal, b.alu('ineg', d));
    reciprocal = b.alu('iadd', reciprocal, b.alu('umul_high', reciprocal, shortfall));
  }
  let [q, r] = withRemainder(b, n, d, b.alu('umul_high', n, reciprocal));
  for (let step = 0; step < 2; step++) {
    const isShort = b.alu('uge', r, d);
    q = b.alu('bcsel', isShort, b.alu('iadd', q, 1), q);
    r = b.alu('bcsel', isShort, b.alu('isub', r, d), r);
  }
  return [q, r];
}

function divideUnsigned(b: Simplifier, n: Instr, d: Instr, isNative: boolean): QuotientAndRemainder {
  if (d.isConst) return withRemainder(b, n, d, d.value ? unsignedByConstant(b, n, d.value) : d);
  if (b.ranges.max(n) < FLOAT_DIVIDEND_LIMIT) return withRemainder(b, n, d, divideSmall(b, n, d));
  if (n.bitSize === 32) return isNative ? [b.alu('udiv', n, d), b.alu('umod', n, d)] : divideByReciprocal(b, n, d);
  // Most 64-bit divisions are of sizes and indices that fit in 32 bits.
  const fits = b.alu('ieq', b.alu('unpack_64_2x32_split_y', b.alu('ior', n, d)), 0);
  const narrow = (): Instr[] =>
    divideUnsigned(b, b.u2u(n, 32), b.u2u(d, 32), isNative).map((value) => b.u2u(value, 64));
  return b.ifElse(fits, narrow, () => divideByReciprocal(b, n, d)) as QuotientAndRemainder;
}

/** Small signed values stay small as magnitudes, which their range as unsigned numbers does not show. */
function magnitudeOf(b: Builder, value: Instr): Instr {
  const magnitude = b.alu('iabs', value);
  const { alu } = value.info;
  const extendsSign = alu?.result.base === 'int' && ['resize', 'extractByte', 'extractWord'].includes(alu.kind);
  const isSmall = value.bitSize === 32 && extendsSign && value.srcs[0].bitSize <= 32;
  return isSmall ? b.alu('iand', magnitude, 0xffff) : magnitude;
}

function divideSigned(b: Simplifier, n: Instr, d: Instr, isNative: boolean): QuotientAndRemainder {
  if (d.isConst) return withRemainder(b, n, d, d.value ? signedByConstant(b, n, d.signedValue) : d);
  if (isNative && n.bitSize === 32) return [b.alu('idiv', n, d), b.alu('irem', n, d)];
  const [q, r] = divideUnsigned(b, magnitudeOf(b, n), magnitudeOf(b, d), isNative);
  const negatedWhere = (sign: Instr, value: Instr): Instr =>
    b.alu('bcsel', b.alu('ilt', sign, 0), b.alu('ineg', value), value);
  return [negatedWhere(b.alu('ixor', n, d), q), negatedWhere(n, r)];
}

function lowerInstr(b: Simplifier, { op, srcs }: Instr, isNative: boolean): Instr | undefined {
  if (op !== 'udiv' && op !== 'umod' && op !== 'idiv' && op !== 'irem' && op !== 'imod') return undefined;
  const [n, d] = srcs;
  // The error bounds above hold only if nothing is reassociated.
  b.flags = 0;
  const [q, r] = (op === 'udiv' || op === 'umod' ? divideUnsigned : divideSigned)(b, n, d, isNative);
  if (op !== 'imod') return op === 'udiv' || op === 'idiv' ? q : r;
  const takesDivisorSign = b.alu('iand', b.alu('ine', r, 0), b.alu('ilt', b.alu('ixor', r, d), 0));
  return b.alu('bcsel', takesDivisorSign, b.alu('iadd', r, d), r);
}

/** Runs after `lowerNarrowIntegers`. `isNative` says that the GPU divides 32-bit integers. */
export function lowerDivision(fn: NirFunction, shader: Shader, isNative: boolean): boolean {
  return rewriteSimplified(fn, shader, (b, instr) => lowerInstr(b, instr, isNative));
}
