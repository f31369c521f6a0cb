import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../ulp/formats.ts';
import { samples, uniformStream } from '../../ulp/samples.ts';
import { evaluate, expectComponents } from './expressions.ts';

const { NaN: NAN, POSITIVE_INFINITY: INF } = Number;
const dot = (u, v) => u.reduce((sum, x, i) => sum + x * v[i], 0);

function expectNear(got, want, tolerance) {
  expect(got).toHaveLength(want.length);
  for (const [i, value] of want.entries()) {
    if (Number.isFinite(value))
      expect(Math.abs(got[i] - value), `${got[i]} at ${i}`).toBeLessThanOrEqual(tolerance(value));
    else expect(got[i]).toBe(value);
  }
}

describe.each(Object.values(FORMATS))('$name', (format) => {
  const { name, max, tiniest, precision, minExponent, round } = format;
  const ulps = (count) => (value) => count * Math.max(Math.abs(value) * 2 ** (1 - precision), tiniest);

  test('comparisons, classes and signs', async () => {
    const pairs = samples(format, { uses: ['x', 'y'] }, 300, 1);
    const tests = {
      'x == y': (x, y) => x === y,
      'x != y': (x, y) => x !== y,
      'x < y': (x, y) => x < y,
      'x >= y': (x, y) => x >= y,
      'islessgreater(x, y)': (x, y) => x < y || x > y,
      'isunordered(x, y)': (x, y) => Number.isNaN(x) || Number.isNaN(y),
      'isnan(x)': Number.isNaN,
      'isinf(x)': (x) => Math.abs(x) === INF,
      'isfinite(x)': Number.isFinite,
      'isnormal(x)': (x) => Math.abs(x) >= 2 ** minExponent && Math.abs(x) <= max,
      'signbit(x)': (x) => x < 0 || Object.is(x, -0),
      [`isnan(nan(as_u${{ half: 'short', float: 'int', double: 'long' }[name]}(x)))`]: () => true,
    };
    await expectComponents({ x: [name, pairs.map(({ x }) => x)], y: [name, pairs.map(({ y }) => y)] }, [
      ...Object.entries(tests).map(([code, holds]) => ['int', code, (x, y) => BigInt(holds(x, y))]),
      [name, 'sign(x)', (x) => (Number.isNaN(x) ? 0 : Math.sign(x))],
      [name, 'step(x, y)', (x, y) => (y < x ? 0 : 1)],
      [name, '-x', (x) => -x],
    ]);
  });

  test('common and geometric functions of everyday vectors', async () => {
    const uniform = uniformStream(1);
    const vectors = () => Array.from({ length: 40 }, () => [0, 1, 2].map(() => round(2 * uniform() - 1)));
    const [us, vs] = [vectors(), vectors()];
    const smooth = (t) => (t < 0 ? 0 : t > 1 ? 1 : t * t * (3 - 2 * t));
    const length = (u) => Math.hypot(...u);
    const distance = (u, v) => length(u.map((x, i) => x - v[i]));
    const normalize = (u) => u.map((x) => x / length(u));
    const cases = [
      ['', 'dot(u, v)', dot],
      ['', 'length(u)', length],
      ['', 'length(u.x)', ([x]) => Math.abs(x)],
      ['', 'distance(u, v)', distance],
      ['3', 'normalize(u)', normalize],
      ['', 'normalize(u.x)', ([x]) => Math.sign(x)],
      ['3', 'cross(u, v)', (u, v) => [1, 2, 0].map((i) => u[i] * v[(i + 1) % 3] - u[(i + 1) % 3] * v[i])],
      ['3', 'mix(u, v, (T)0.25f)', (u, v) => u.map((x, i) => 0.75 * x + 0.25 * v[i])],
      ['3', 'clamp(u, (T)0, (T)0.5f)', (u) => u.map((x) => Math.min(Math.max(x, 0), 0.5))],
      ['3', 'smoothstep((T)-0.25f, (T)0.5f, u)', (u) => u.map((x) => smooth((x + 0.25) / 0.75))],
      ['3', 'degrees(u) / (T)64', (u) => u.map((x) => (x * 180) / Math.PI / 64)],
      ['3', 'radians(u) * (T)64', (u) => u.map((x) => ((x * Math.PI) / 180) * 64)],
    ];
    if (name === 'float') {
      cases.push(
        ['', 'fast_length(u)', length],
        ['', 'fast_distance(u, v)', distance],
        ['3', 'fast_normalize(u)', normalize],
      );
    }
    const outputs = cases.map(([width, code]) => [name + width, code.replaceAll('(T)', `(${name})`)]);
    const results = await evaluate({ u: [`${name}3`, us.flat()], v: [`${name}3`, vs.flat()] }, outputs);
    for (const [k, [, , oracle]] of cases.entries()) {
      expectNear(
        results[k],
        us.flatMap((u, i) => oracle(u, vs[i])),
        () => ulps(5)(1),
      );
    }
  });

  test('length and normalize at the ends of the range', async () => {
    const huge = 2 ** (-2 - minExponent);
    // Vector, length, direction.
    const rows = [
      [[3 * huge, -4 * huge], 5 * huge, [0.6, -0.8]],
      [[3 * tiniest, 4 * tiniest], 5 * tiniest, [0.6, 0.8]],
      [[max, max], INF, [Math.SQRT1_2, Math.SQRT1_2]],
      [[0, 0], 0, [0, 0]],
      [[-INF, max], INF, [-1, 0]],
      [[INF, -INF], INF, [Math.SQRT1_2, -Math.SQRT1_2]],
      [[NAN, 1], NAN, [NAN, NAN]],
    ];
    const column = (k) => rows.flatMap((row) => row[k]);
    const [lengths, directions] = await evaluate({ u: [`${name}2`, column(0)] }, [
      [name, 'length(u)'],
      [`${name}2`, 'normalize(u)'],
    ]);
    expectNear(lengths, column(1), ulps(3));
    expectNear(directions, column(2), ulps(4));
  });
});

test('native_ functions are near, and half_ ones have the ten bits that they promise', async () => {
  const oracles = {
    ...{ 'sin(x)': Math.sin, 'cos(x)': Math.cos, 'tan(x)': Math.tan, 'sqrt(x)': Math.sqrt },
    ...{ 'exp(x)': Math.exp, 'exp2(x)': (x) => 2 ** x, 'exp10(x)': (x) => 10 ** x, 'powr(x, x)': (x) => x ** x },
    ...{ 'log(x)': Math.log, 'log2(x)': Math.log2, 'log10(x)': Math.log10, 'rsqrt(x)': (x) => x ** -0.5 },
    ...{ 'recip(x)': (x) => 1 / x, 'divide(3.0f, x)': (x) => 3 / x },
  };
  const xs = [0.25, 0.75, 2, 5.5];
  const cases = ['native_', 'half_'].flatMap((prefix) =>
    Object.entries(oracles).map(([code, f]) => ['float', prefix + code, f]),
  );
  const results = await evaluate({ x: ['float', xs] }, cases);
  for (const [k, [, code, f]] of cases.entries()) {
    // The hardware bounds only the absolute error of its sine and cosine.
    const isAbsolute = /native_(sin|cos|tan)/.test(code);
    expectNear(results[k], xs.map(f), (value) => (isAbsolute ? 1 + value ** 2 : Math.abs(value)) * 2 ** -10);
  }
});
