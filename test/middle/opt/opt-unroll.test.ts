/** A loop of unknown length looks ahead before it runs four bodies untested. That must hold at the ends of each type. */

import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { compileFor } from '../../support/compile.ts';
import { launch, moduleOf, range } from '../spirv-to-nir/kernels.ts';

const TYPES = {
  int: [Int32Array, -(2n ** 31n), 2n ** 31n - 1n],
  uint: [Uint32Array, 0n, 2n ** 32n - 1n],
  long: [BigInt64Array, -(2n ** 63n), 2n ** 63n - 1n],
  ulong: [BigUint64Array, 0n, 2n ** 64n - 1n],
};
const TESTS = { '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '!=': (a, b) => a !== b };
const SHAPES = [
  ['<', 1n],
  ['<', 3n],
  ['<=', 2n],
  ['>', -1n],
  ['>', -3n],
  ['!=', 1n],
  ['!=', -2n],
];
const table = Uint32Array.from(range(64, (i) => i * i + 1));

test.each(Object.keys(TYPES))('loops that count in %s run as often as they should', async (type) => {
  const [ArrayType, least, most] = TYPES[type];
  const kernelOf = ([op, step], n) => `kernel void k${n}(global uint *out, global uint *table, ${type} a, ${type} b) {
    uint sum = 0;
    for (${type} i = a; i ${op} b; i += ${step}) sum = sum * 3 + table[i & 63];
    *out = sum;
  }`;
  const module = await moduleOf(SHAPES.map(kernelOf).join('\n'));
  const scalar = (value) => ({
    bytes: new Uint8Array(ArrayType.of(type.endsWith('int') ? Number(value) : value).buffer),
  });

  const loopCounts = SHAPES.map(([op, step], n) => {
    const kernel = compileFor(module, `k${n}`, 'dg2', { abi: 'zebin', validate: true });
    const ends = step > 0n ? [most - step, least + 40n, (least + most) / 2n + 5n] : [least - step, most - 40n];
    const [edge, sign] = step > 0n ? [least, 1n] : [most, -1n];
    const spans = range(12, (i) => BigInt(i)).flatMap((length) => [
      ...ends.map((end) => [end - length * (op === '!=' ? step : 2n * sign), end]),
      [edge, edge + length * (op === '!=' ? step : sign)],
    ]);
    for (const [a, b] of spans) {
      let expected = 0;
      for (let i = a; TESTS[op](i, b); i += step) expected = (expected * 3 + table[Number(i & 63n)]) >>> 0;
      const out = new Uint32Array(1);
      dispatch(kernel, { global: [1], args: [{ buffer: out }, { buffer: table }, scalar(a), scalar(b)] });
      expect(out[0], `for (i = ${a}; i ${op} ${b}; i += ${step})`).toBe(expected);
    }
    return kernel.listing().filter(({ text }) => /\bwhile/.test(text)).length;
  });
  expect(loopCounts.filter((count) => count === 2).length, String(loopCounts)).toBeGreaterThan(4);
});

test('an endless loop with no instructions stays a loop', async () => {
  const module = await moduleOf('kernel void run(global int *p) { if (p[0]) for (;;); p[1] = 2; }');
  expect(launch(module, { out: new Int32Array(2) })).toEqual([0, 2]);
  const spin = () => launch(module, { out: Int32Array.of(1, 0), maxInstructions: 1000 });
  expect(spin).toThrow(/instructions/);
});
