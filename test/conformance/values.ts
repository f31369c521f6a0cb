/** The bytes of piglit's arguments, and its rules for comparing results. */

import { halfToNumber, numberToHalf } from '../../src/support/float16.ts';
import { SCALAR_ARRAYS } from '../support/scalar-arrays.ts';

const FLOATS = {
  half: { precision: 11, minExponent: -14 },
  float: { precision: 24, minExponent: -126 },
  double: { precision: 53, minExponent: -1022 },
};

/** As C's `strtod` reads it. */
function readFloat(text) {
  const [, sign, digits] = /^([+-]?)(.*)$/.exec(text.toLowerCase());
  const [isHex, whole, fraction, exponent = 0] = /^0x([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?$/.exec(digits) ?? [];
  let magnitude = digits.startsWith('inf') ? Infinity : Number.parseFloat(digits);
  if (isHex) magnitude = Number(`0x${whole}${fraction}`) * 16 ** -fraction.length * 2 ** Number(exponent);
  return sign === '-' ? -magnitude : magnitude;
}

/** As C's `strtoll` reads it. */
function readInteger(text) {
  const magnitude = BigInt(text.replace(/^[+-]/, '').replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -magnitude : magnitude;
}

function encode(scalar, text) {
  if (scalar === 'half') return numberToHalf(readFloat(text), 'rtz');
  if (scalar in FLOATS) return readFloat(text);
  return scalar.endsWith('long') ? readInteger(text) : Number(BigInt.asIntN(32, readInteger(text)));
}

const strideOf = ({ width }) => (width === 3 ? 4 : width);

/** Where each component lies in the array; a vector of three has a fourth as padding. */
const indexesOf = (arg) =>
  Array.from({ length: arg.length * arg.width }, (_, i) => Math.floor(i / arg.width) * strideOf(arg) + (i % arg.width));

/** Room for an argument, filled with junk. */
export function allocate(arg) {
  const array = new SCALAR_ARRAYS[arg.scalar](arg.length * strideOf(arg));
  new Uint8Array(array.buffer).fill(0xa5);
  return array;
}

export function contentsOf(arg) {
  const array = allocate(arg);
  if (arg.isRandom) return array;
  const values = arg.values.map((text) => encode(arg.scalar, text));
  for (const [i, at] of indexesOf(arg).entries()) array[at] = values[i % values.length];
  return array;
}

function isClose({ scalar, tolerance, inUlps }, got, want) {
  if (!(scalar in FLOATS)) return (got > want ? got - want : want - got) <= tolerance;
  const { precision, minExponent } = FLOATS[scalar];
  // The tests of the native_ functions, whose accuracy OpenCL leaves open, allow any value in this way.
  if (inUlps && tolerance >= 2 ** precision) return true;
  if (!Number.isFinite(want) || !Number.isFinite(got)) return Object.is(got, want);
  const ulp = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(want))), minExponent) - precision + 1);
  return Math.abs(got - want) <= tolerance * (inUlps ? ulp : 1);
}

/** Throws at the first element of `buffer` that is not what `arg` expects. */
export function checkOutput(arg, buffer) {
  const decode = (value) => (arg.scalar === 'half' ? halfToNumber(value) : value);
  const [actual, expected] = [new SCALAR_ARRAYS[arg.scalar](buffer), contentsOf(arg)];
  for (const [i, at] of indexesOf(arg).entries()) {
    const [got, want] = [decode(actual[at]), decode(expected[at])];
    if (!isClose(arg, got, want)) throw new Error(`element ${i} of argument ${arg.index} is ${got}, not ${want}`);
  }
}
