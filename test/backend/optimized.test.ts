/** Each optimisation must show in the code, and leave the values as JavaScript computes them. */

import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';

const module = await moduleOf(readFileSync(new URL('optimized.cl', import.meta.url), 'utf8'));
const ITEMS = 32;
const input = Uint32Array.from(range(4 * ITEMS, (i) => Math.imul(i + 1, 0x9e3779b9) ^ (i << 3)));
const int = (value) => ({ bytes: new Uint8Array(Int32Array.of(value).buffer) });
const words = (valueAt) => range(ITEMS, (i) => valueAt(i) >>> 0);

describe.each([
  ['adl', 'mesa'],
  ['adl', 'zebin'],
  ['dg2', 'mesa'],
  ['dg2', 'zebin'],
  ['bmg', 'zebin'],
])('%s, %s', (platform, abi) => {
  function build(name) {
    const kernel = compileFor(module, name, platform, { abi, validate: true });
    return {
      count: (pattern) => kernel.listing().filter(({ text }) => pattern.test(text)).length,
      run(...args) {
        const out = new Uint32Array(ITEMS);
        dispatch(kernel, { global: [ITEMS], local: [ITEMS], args: [{ buffer: out }, { buffer: input }, ...args] });
        return [...out];
      },
    };
  }

  test('a loop of unknown length is unrolled, and runs every number of iterations', () => {
    const { count, run } = build('open_loop');
    expect(count(/\bwhile/)).toBeGreaterThan(2);
    for (const last of range(30)) {
      const sumAt = (id) => {
        let sum = 0;
        for (let i = 2; i < last; i += 3) sum = (sum * 5 + input[i + id]) >>> 0;
        for (let i = last; i > 2; i--) sum = (sum * 3 + input[i]) >>> 0;
        return sum;
      };
      expect(run(int(2), int(last))).toEqual(words(sumAt));
    }
  });

  test('a short counted loop is unrolled whole, with its branches and barriers', () => {
    const { count, run } = build('tree_sum');
    expect(count(/\bwhile/)).toBe(0);
    expect(run()).toEqual(words(() => input.slice(0, ITEMS).reduce((sum, value) => (sum + value) >>> 0)));
  });

  test('lanes that add to one counter send one atomic, and each gets a ticket of its own', () => {
    const { count, run } = build('tickets');
    const counter = Uint32Array.of(1000);
    const tickets = run({ buffer: counter }, int(-7)).filter((_, i) => input[i] & 16);
    expect([count(/atomic/), count(/send\(1\).*atomic/s)]).toEqual([1, 1]);
    expect(tickets.sort((a, b) => b - a)).toEqual(range(tickets.length, (i) => 1000 - 7 * i));
    expect(counter[0]).toBe(1000 - 7 * tickets.length);
  });

  test('logic on three values is one bfn, where the GPU and the ABI have it', () => {
    const { count, run } = build('logic');
    expect(count(/^bfn/) >= 3).toBe(platform !== 'adl' && abi === 'zebin');
    const mix = (x, y, z) => ((x & y) | (~x & z)) + 3 * (y ^ (x | ~z)) + 5 * (x & ~y & z);
    expect(run()).toEqual(words((i) => mix(...input.slice(i, i + 3))));
  });

  test('division uses the math unit where that can divide', () => {
    const { count, run } = build('divide');
    expect(count(/intdiv|intmod/) > 0).toBe(platform === 'adl');
    for (const d of [1, -1, 7, -1000003]) {
      const signed = (n) => Math.trunc(n / d) + 3 * (n % d);
      const unsigned = (n, next) => 5 * Math.floor(n / ((next >>> 9) | 1)) + 7 * (n % (d >>> 0));
      expect(run(int(d))).toEqual(words((i) => signed(input[i] | 0) + unsigned(input[i], input[i + 1])));
    }
  });

  test('arithmetic reads a broadcast lane in place', () => {
    const { count, run } = build('lanes');
    expect(count(/^xor.*g\d+\.3<0/)).toBe(1);
    const lane = (i, index, component) => input[2 * ((i & ~15) + index) + component];
    expect(run()).toEqual(words((i) => (input[2 * i] ^ lane(i, 3, 1)) + (lane(i, 9, 0) >>> 24)));
  });

  test('the elements at 4i + k are one load', () => {
    const { count, run } = build('neighbours');
    expect(count(/load, (global|surface \d+), vector, 4 x/)).toBe(count(/store, /));
    expect(run()).toEqual(words((i) => input[4 * i] - input[4 * i + 1] + input[4 * i + 2] * 3 - input[4 * i + 3]));
  });
});

test('a tile that does not fit beside its sums is used as it is loaded, without spills', () => {
  const kernel = compileFor(module, 'tile', 'adl', { abi: 'zebin', validate: true });
  const [out, values] = [new Float32Array(ITEMS), Float32Array.from(range(4 * ITEMS, (i) => i % 5))];
  dispatch(kernel, { global: [ITEMS], local: [ITEMS], args: [{ buffer: out }, { buffer: values }, int(2)] });
  const tileSum = (first) => values.slice(first, first + 64).reduce((sum, value) => sum + value);
  const factorSum = range(8).reduce((sum, row) => sum + row + 2, 0);
  expect([...out]).toEqual(range(ITEMS, (i) => factorSum * (tileSum(i) + tileSum(i + 1))));
  expect(kernel.stats.spills).toBe(0);
});
