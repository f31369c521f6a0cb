import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { HEADERS } from './coefficients.ts';
import { FORMATS } from './formats.ts';
import { functionsOf } from './functions.ts';
import { ulpError } from './mpfr.ts';
import { compileFunctions, sweep } from './sweep.ts';

test('the headers hold the constants that their script derives', () => {
  for (const [path, text] of Object.entries(HEADERS)) expect(readFileSync(path, 'utf8')).toBe(text);
});

test.each([
  [1 + 2 ** -22, 1, 2],
  [1, 1 - 2 ** -25, 0.5],
  [2 ** -149, 2 ** -147, 3],
  [Number.POSITIVE_INFINITY, FORMATS.float.max, 1],
  [Number.POSITIVE_INFINITY, 1e39, 0],
  [-0, 0, Number.POSITIVE_INFINITY],
  [Number.NaN, 1, Number.POSITIVE_INFINITY],
])('as a float, %d is off from %d by %d ULP', (got, exact, ulps) => {
  expect(ulpError(got, () => exact, FORMATS.float, 96)).toBe(ulps);
});

describe.each([
  ['half', 'dg2'],
  ['float', 'adl'],
  ['double', 'dg2'],
])('%s on %s', (type, platform) => {
  // `npm run ulp` takes them all. Halves mostly share the floats' code, and doubles are slow to compile.
  const isSampled = ({ limits }, i) => type === 'float' || limits[type] === 0.5 || i % 4 === (type === 'half' ? 0 : 2);
  const functions = functionsOf(type).filter(isSampled);
  let kernels = new Map();
  beforeAll(async () => {
    kernels = await compileFunctions(functions, type, platform);
  });

  test.each(functions.map((fn) => [fn.name, fn]))('%s is within its limit', (_, fn) => {
    const worst = sweep(fn, kernels.get(fn)(), FORMATS[type], 100, 1);
    expect(worst.ulps, JSON.stringify(worst)).toBeLessThanOrEqual(worst.limit);
  });
});
