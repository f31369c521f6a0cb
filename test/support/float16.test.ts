import { expect, test } from 'vitest';
import { halfToNumber, numberToHalf } from '../../src/support/float16.ts';

test('known values', () => {
  expect([0x3c00, 0xc000, 0x7bff, 0x0001, 0x8000, 0xfc00, 0x7e00].map(halfToNumber)).toEqual([
    1,
    -2,
    65504,
    2 ** -24,
    -0,
    -Infinity,
    NaN,
  ]);
  expect([65519.9, 65520, 1e9].map((value) => numberToHalf(value))).toEqual([0x7bff, 0x7c00, 0x7c00]);
  expect(['rtz', 'rtp', 'rtn'].map((mode) => numberToHalf(-1e9, mode))).toEqual([0xfbff, 0xfbff, 0xfc00]);
});

test('every half, and every point halfway between two, rounds as each mode says', () => {
  const wrong = [];
  for (let bits = 0; bits < 0x7bff; bits++) {
    const middle = (halfToNumber(bits) + halfToNumber(bits + 1)) / 2;
    const got = [halfToNumber(bits), middle, middle * 1.000001].map((value) => numberToHalf(value));
    got.push(numberToHalf(middle, 'rtp'), numberToHalf(middle, 'rtz'), numberToHalf(-middle, 'rtn') ^ 0x8000);
    if (String(got) !== String([bits, bits + (bits & 1), bits + 1, bits + 1, bits, bits + 1])) wrong.push(bits);
  }
  expect(wrong).toEqual([]);
});
