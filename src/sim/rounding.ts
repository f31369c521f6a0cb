/** Rounds exact results, held in doubles, to the float types as `cr0` directs. */

import { CR0 } from '../hardware/isa/operand.ts';
import { halfToNumber, numberToHalf, type Rounding } from '../support/float16.ts';

export const MIN_NORMAL_DOUBLE: number = 2 ** -1022;
export const MIN_NORMAL_FLOAT: number = 2 ** -126;
export const MIN_NORMAL_HALF: number = 2 ** -14;

const ROUNDINGS: Rounding[] = ['rte', 'rtp', 'rtn', 'rtz'];

export function roundingOf(cr0: number): Rounding {
  return ROUNDINGS[(cr0 & CR0.roundingMask) >> CR0.roundingShift];
}

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);
const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

export function floatFromBits(bits: number): number {
  floatBits[0] = bits;
  return float[0];
}

export function doubleFromBits(low: number, high: number): number {
  doubleWords.set([low, high]);
  return double[0];
}

export function bitsOfFloat(value: number): number {
  float[0] = value;
  return floatBits[0];
}

export function roundToFloat(value: number, rounding: Rounding): number {
  const nearest = Math.fround(value);
  if (rounding === 'rte' || nearest === value || Number.isNaN(value)) return nearest;
  const wantsLarger = rounding === (value > 0 ? 'rtp' : 'rtn');
  const isLarger = Math.abs(nearest) > Math.abs(value);
  return wantsLarger === isLarger ? nearest : floatFromBits(bitsOfFloat(nearest) + (wantsLarger ? 1 : -1));
}

export function roundToHalf(value: number, rounding: Rounding): number {
  return halfToNumber(numberToHalf(value, rounding));
}

/**
 * `a + b`, with the last bit set if the sum is inexact. Rounding that to a narrower type, in any mode, gives what
 * rounding the exact sum would (Boldo and Melquiond's rounding to odd).
 */
export function sumRoundedToOdd(a: number, b: number): number {
  const sum = a + b;
  const fromB = sum - a;
  const error = a - (sum - fromB) + (b - fromB);
  if (!(error > 0 || error < 0)) return sum;
  double[0] = sum;
  if (doubleWords[0] & 1) return sum;
  if (error > 0 === sum > 0) doubleWords[0] += 1;
  else if (doubleWords[0]-- === 0) doubleWords[1] -= 1;
  return double[0];
}

export function roundToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}
