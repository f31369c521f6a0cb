/** Arithmetic whose results a double cannot hold: it is done on integers, and rounded once. */

import type { Rounding } from '../support/float16.ts';

const PRECISION = 53;
const LEAST_EXPONENT = -1074;

const double = new Float64Array(1);
const doubleBits = new BigUint64Array(double.buffer);

/** A finite double as `integer * 2 ** exponent`. */
function decompose(value: number): [integer: bigint, exponent: number] {
  double[0] = Math.abs(value);
  const biased = Number(doubleBits[0] >> 52n);
  const integer = BigInt.asUintN(52, doubleBits[0]) | (biased > 0 ? 1n << 52n : 0n);
  return [value < 0 ? -integer : integer, Math.max(biased, 1) - 1 + LEAST_EXPONENT];
}

function bitLength(magnitude: bigint): number {
  const digits = magnitude.toString(16);
  return 4 * digits.length - (Math.clz32(Number.parseInt(digits[0], 16)) - 28);
}

/** The double for `integer * 2 ** exponent`. Rounding to odd keeps all that a second rounding needs to know. */
export function roundToDouble(integer: bigint, exponent: number, rounding: Rounding | 'odd'): number {
  const [sign, magnitude] = integer < 0n ? [-1, -integer] : [1, integer];
  const dropped = Math.max(bitLength(magnitude) - PRECISION, LEAST_EXPONENT - exponent, 0);
  let kept = magnitude >> BigInt(dropped);
  const twiceRest = BigInt.asUintN(dropped, magnitude) << 1n;
  const goesOutward = rounding === (sign > 0 ? 'rtp' : 'rtn');
  if (rounding === 'rte') kept += twiceRest + (kept & 1n) > 1n << BigInt(dropped) ? 1n : 0n;
  else if (twiceRest > 0n) kept = rounding === 'odd' ? kept | 1n : kept + BigInt(goesOutward);
  const result = Number(kept) * 2 ** (exponent + dropped);
  return sign * (rounding === 'rte' || goesOutward ? result : Math.min(result, Number.MAX_VALUE));
}

/** `a * b + c`. */
export function fusedMultiplyAdd(a: number, b: number, c: number, rounding: Rounding): number {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [[x, xExponent], [y, yExponent], [z, zExponent]] = [decompose(a), decompose(b), decompose(c)];
  const exponent = z === 0n ? xExponent + yExponent : Math.min(xExponent + yExponent, zExponent);
  const sum = ((x * y) << BigInt(xExponent + yExponent - exponent)) + (z << BigInt(zExponent - exponent));
  if (sum !== 0n) return roundToDouble(sum, exponent, rounding);
  // An exact sum of zero is negative when rounding down, unless both terms are +0.
  const product = z === 0n ? a * b : -c;
  return rounding === 'rtn' ? -(-product + -c) : product + c;
}
