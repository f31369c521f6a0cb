/** Numbers as people type them. Nothing is guessed: what is not a value of its type is an error. */

import { bitsOf, isFloat, type Scalar, type Value } from './columns.ts';

/** What is wrong with one field. */
export class FieldError extends Error {}

const INTEGER = /^([+-]?)(\d+|0x[\da-f]+)$/i;
const FLOAT = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?f?$/i;
const NOT_FINITE = new Map([
  ['nan', Number.NaN],
  ['inf', Infinity],
  ['-inf', -Infinity],
  ['infinity', Infinity],
  ['-infinity', -Infinity],
]);

/** The least value that rounds to infinity. */
const OVERFLOWS: Partial<Record<Scalar, number>> = { half: 65520, float: 2 ** 128 - 2 ** 103, double: Infinity };

export const wordsOf = (text: string): string[] => text.split(/[\s,×]+/).filter(Boolean);

export function parseInteger(word: string, least: bigint, most: bigint): bigint {
  const [, sign, digits] = INTEGER.exec(word.trim()) ?? [];
  const value = digits && BigInt(digits) * (sign === '-' ? -1n : 1n);
  if (typeof value === 'bigint' && value >= least && value <= most) return value;
  throw new FieldError(`must be an integer from ${least} to ${most}`);
}

export function parseScalar(word: string, scalar: Scalar): Value {
  if (isFloat(scalar)) {
    const value = FLOAT.test(word) ? Number.parseFloat(word) : NOT_FINITE.get(word.toLowerCase());
    if (value === undefined) throw new FieldError('must be a number');
    if (FLOAT.test(word) && Math.abs(value) >= OVERFLOWS[scalar]!) throw new FieldError(`is too large for a ${scalar}`);
    return value;
  }
  const count = 1n << BigInt(bitsOf(scalar));
  return scalar.startsWith('u') ? parseInteger(word, 0n, count - 1n) : parseInteger(word, -count / 2n, count / 2n - 1n);
}

export function parseScalars(text: string, scalar: Scalar, count: number): Value[] {
  if (count === 1) return [parseScalar(text.trim(), scalar)];
  if (wordsOf(text).length !== count) throw new FieldError(`must be ${count} numbers`);
  return wordsOf(text).map((word) => parseScalar(word, scalar));
}

/** `counts` are the numbers of dimensions that will do. */
export function parseSizes(text: string, counts: number[], least = 1n): number[] {
  if (!counts.includes(wordsOf(text).length)) {
    throw new FieldError(`must be ${counts.join(' or ')} ${counts.at(-1) === 1 ? 'integer' : 'integers'}`);
  }
  return wordsOf(text).map((word) => Number(parseInteger(word, least, 0xffff_ffffn)));
}
