/** Packing, narrow conversions and blocks must show in the code, and give the values that JavaScript computes. */

import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { BoundBuffers } from '../../src/abi/zebin/bound-buffers.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { halfToNumber, numberToHalf } from '../../src/support/float16.ts';
import { moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';

const module = await moduleOf(readFileSync(new URL('data-movement.cl', import.meta.url), 'utf8'));
const ITEMS = 32;
const input = Uint32Array.from(range(8 * ITEMS, (i) => Math.imul(i + 1, 0x9e3779b9) ^ (i << 3)));
const int = (value) => ({ bytes: new Uint8Array(Int32Array.of(value).buffer) });
const perItem = (Type, valuesAt) => Type.from(range(ITEMS, valuesAt).flat());

describe.each([
  ['adl', 'mesa', {}],
  ['adl', 'zebin', {}],
  ['adl', 'zebin', { spillAll: true }],
  ['dg2', 'zebin', {}],
  ['bmg', 'zebin', {}],
])('%s, %s, %o', (platform, abi, stress) => {
  function build(name) {
    const kernel = compileFor(module, name, platform, { abi, validate: true, stress });
    return {
      count: (pattern) => kernel.listing().filter(({ text }) => pattern.test(text)).length,
      run(Type, buffer, ...rest) {
        const out = new Type((16 * ITEMS) / Type.BYTES_PER_ELEMENT);
        const args = [{ buffer: out }, { buffer }, ...rest];
        dispatch(kernel, { global: [ITEMS], local: [ITEMS], args, strictBounds: true });
        return out;
      },
    };
  }
  const FIELD_MOVE = /^mov\(\d\d\) +g\d+\.[123]<\d>U[BW]/;

  test('bytes and words are moved into their places, in any order', () => {
    const { count, run } = build('swap_bytes');
    expect(count(FIELD_MOVE)).toBeGreaterThan(5);
    const bytes = new Uint8Array(input.buffer);
    const expected = perItem(Uint8Array, (i) => {
      const [p, q] = [i, i + 1].map((at) => [...bytes.slice(4 * at, 4 * at + 4)]);
      const turned = range(q[0] & 3).reduce(([x, y, z, w]) => [w, x, y + 1, z], p);
      const shifted = (input[i] << 16) >> 19;
      return [p[2], p[1], p[0], p[3], q[3], p[0] + q[1], 200, p[1], ...turned, q[2], q[3], shifted, shifted >> 8];
    });
    expect(run(Uint8Array, input)).toEqual(expected);
  });

  test('fields that share a bit are not packed', () => {
    const { count, run } = build('overlapping_fields');
    expect(count(FIELD_MOVE)).toBe(0);
    const expected = perItem(Uint32Array, (i) => {
      const [x, y, z, w] = input.slice(4 * i);
      return [(x & 0x1ffff) | (y << 16), (x & 511) | ((y & 255) << 8) | (z << 24), (w >>> 16) | (z << 15), 0];
    });
    expect(run(Uint32Array, input)).toEqual(expected);
  });

  test('a float is rounded to a half in each direction', () => {
    const edges = [1.0003, 0, 1, 65504, 65505, 65520, 1e9, Infinity, 1e-40, 2 ** -25, 2 ** -24, 6.1e-5, 2047.9, 0.1];
    const reals = Float32Array.from(range(2 * ITEMS, (i) => (edges[i >> 1] ?? input[i] / 1e7) * (i % 2 ? -1 : 1)));
    const expected = perItem(Uint16Array, (i) => {
      const [x, y] = [reals[i], reals[i + ITEMS]];
      const modes = { rtz: [x, -x, y, reals[0]], rtp: [x, y], rtn: [x, y] };
      return Object.entries(modes).flatMap(([mode, values]) => values.map((value) => numberToHalf(value, mode)));
    });
    expect(build('round_to_half').run(Uint16Array, reals)).toEqual(expected);
  });

  test('one operation on stored halves is done on halves, and two are not', () => {
    const { count, run } = build('half_products');
    expect([count(/^add.*HF/) > 0, count(/^mul.*>F/) > 0]).toEqual([true, true]);
    const halves = new Uint16Array(input.buffer).map((bits) => bits & 0xbfff);
    const expected = perItem(Uint16Array, (i) => {
      const [x, y, z, w] = [...halves.slice(4 * i + 1, 4 * i + 5)].map(halfToNumber);
      return [x * y, y + w, z * w, Math.fround(x * y * w), 0, 0, 0, 0].map((value) => numberToHalf(value, 'rte'));
    });
    expect(run(Uint16Array, halves)).toEqual(expected);
  });

  const shortsAt = (i) => new Int16Array(input.buffer, 8 * i, 4);

  test('arithmetic on chars and shorts is done in words', () => {
    const { count, run } = build('short_maths');
    for (const op of ['sel.ge', 'avg', 'asr', 'shr'])
      expect(count(RegExp(`^${op}\\S+ +\\S+<2>U?W`))).toBeGreaterThan(0);
    const expected = perItem(Int16Array, (i) => {
      const [x, y, z, w] = shortsAt(i);
      const [c, u] = [new Int8Array(input.buffer, 8 * i, 4), new Uint8Array(input.buffer, 8 * i + 4, 4)];
      const mean = (a, b) => (a + b + 1) >> 1;
      return [
        [Math.max(((x + y) << 16) >> 16, -5) >> 2, Math.min(z & 0xffff, 40000), mean(z, w)],
        [mean(u[1], u[3]) - Math.min(c[1], c[2]), ((x * 3 - w) & 0xffff) >> 3, ~c[3] ^ (u[2] << 7)],
        [x < 0 ? c[0] : y * z, mean(x & 0xffff, y & 0xffff)],
      ].flat();
    });
    expect(run(Int16Array, input)).toEqual(expected);
  });

  test('what does not fit a word keeps its upper bits', () => {
    const expected = perItem(Int16Array, (i) => {
      const [x, y, z, w] = shortsAt(i);
      const extremes = [Math.min(x + y, 100), Math.max(z, w & 0xffff), Math.min(z >>> 0, 70000)];
      return [(x + y) >> 1, ...extremes, Math.abs(x * w), y << z, (x + y) * 5, ((x + y) * 5) >> 16];
    });
    expect(build('wide_maths').run(Int16Array, input)).toEqual(expected);
  });

  test('a dword is rounded to a float in each direction', () => {
    const edges = [0, -1, -129, 2 ** 31 - 1, 2 ** 31 - 127, -(2 ** 31), 1 - 2 ** 31, 2 ** 24 + 1, -(2 ** 24) - 3];
    const integers = Int32Array.from(range(ITEMS, (i) => edges[i >> 1] ?? input[i]));
    const expected = perItem(Float32Array, (i) => {
      const x = i % 2 ? integers[i] : integers[i] >>> 0;
      const unit = 2 ** Math.max(8 - Math.clz32(Math.abs(x)), 0);
      return [...[Math.trunc, Math.ceil, Math.floor].map((round) => round(x / unit) * unit), 0];
    });
    expect(build('round_to_float').run(Float32Array, integers)).toEqual(expected);
  });

  test('blocks of words are block messages', () => {
    const { count, run } = build('word_blocks');
    expect(count(/scalar, 1 x d16/)).toBe(0);
    const words = new Uint16Array(input.buffer);
    const valueAt = (row, column) => (column >> 4 === 3 ? 7 : words[6 * row + column] + words[2 + (column % 16)]);
    expect(run(Uint16Array, input)).toEqual(Uint16Array.from(range(8 * ITEMS, (i) => valueAt(i >> 7, i & 127))));
  });

  test('neighbouring uniform loads are blocks, which end where the loads do', () => {
    const { count, run } = build('uniform_table');
    expect(count(/load, (global|surface \d+), block, 16 x/)).toBeGreaterThan(0);
    for (const first of [3, input.length - 29]) {
      const at = input.findIndex((value, i) => i >= first && !(value & 4));
      const fold = (sum, start, length, factor) =>
        input.slice(start, start + length).reduce((total, value) => (total * factor + value) >>> 0, sum);
      const sumAt = (i) => fold(fold(i, first, 29, 3), at, input[i] & 16 ? 8 : 0, 5);
      expect(run(Uint32Array, input, int(first))).toEqual(perItem(Uint32Array, (i) => [sumAt(i), 0, 0, 0]));
    }
  });

  test("a block's address is computed once for the thread", () => {
    const { count, run } = build('block_rows');
    expect(count(/^mac[hl]\((8|16)\).*<0,1,0>/)).toBe(0);
    if (abi === 'zebin' && platform !== 'bmg') expect(count(/load, surface \d+, block/)).toBeGreaterThan(0);
    const valueAt = (row, column) => range(7).reduce((sum, i) => sum * 3 + input[(row + i) * 7 + 1 + column], 0) + row;
    expect(run(Uint32Array, input, int(7))).toEqual(Uint32Array.from(range(4 * ITEMS, (i) => valueAt(i >> 6, i & 63))));
  });
});

describe.each(['adl', 'dg2'])('pointers to bytes on %s', (platform) => {
  const bytes = new Uint8Array(input.buffer);
  const compile = (name) => compileFor(module, name, platform, { abi: 'zebin', validate: true });
  const movesVectors = (kernel) => kernel.listing().some(({ text }) => /vector, [24] x/.test(text));

  test.each([
    [0, 0],
    [4, 8],
    [1, 0],
    [0, 2],
    [3, 1],
  ])('may start %i and %i bytes into their surfaces', (inStart, outStart) => {
    // Only a runtime passes such pointers, so the kernel is told that they lie further on.
    const { loadStart } = BoundBuffers.prototype;
    const spy = vi.spyOn(BoundBuffers.prototype, 'loadStart').mockImplementation(function (b, surface) {
      const isOut = this.tableEntries[surface].arg_index === 0;
      return b.alu('iadd', loadStart.call(this, b, surface), isOut ? outStart : inStart);
    });
    onTestFinished(() => spy.mockRestore());
    const kernel = compile('any_alignment');
    expect(movesVectors(kernel)).toBe(true);
    const [out, from] = [new Uint8Array(400), bytes.subarray(inStart)];
    dispatch(kernel, { global: [ITEMS], local: [ITEMS], args: [{ buffer: out }, { buffer: input }, int(3)] });
    const expected = new Uint8Array(out.length);
    expected.set([...range(256, (i) => from[i] + from[i + 515]), ...range(128, (i) => from[258 + 2 * i])], outStart);
    expect(out).toEqual(expected);
  });

  test('are not taken as aligned past an odd or unknown offset', () => {
    expect(movesVectors(compile('unknown_alignment'))).toBe(false);
  });
});
