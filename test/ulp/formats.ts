import { halfToNumber, numberToHalf } from '../../src/support/float16.ts';

function format(name, precision, minExponent, pack, unpack) {
  const round = (value) => unpack(pack([value]))[0];
  const max = (2 - 2 ** (1 - precision)) * 2 ** (1 - minExponent);
  return { name, precision, minExponent, max, tiniest: 2 ** (minExponent + 1 - precision), pack, unpack, round };
}

/** `pack` turns numbers into a buffer of the type, and `unpack` turns one back. */
export const FORMATS = {
  half: format(
    'half',
    11,
    -14,
    (values) => Uint16Array.from(values, (value) => numberToHalf(value)),
    (bits) => Array.from(bits, halfToNumber),
  ),
  float: format(
    'float',
    24,
    -126,
    (values) => Float32Array.from(values),
    (buffer) => [...buffer],
  ),
  double: format(
    'double',
    53,
    -1022,
    (values) => Float64Array.from(values),
    (buffer) => [...buffer],
  ),
};
