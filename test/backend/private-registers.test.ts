import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';
import { generate, run, shaderOf } from './harness.ts';

const module = await moduleOf(readFileSync(new URL('private-registers.cl', import.meta.url), 'utf8'));
const ITEMS = 35;
const N = 12;
const input = Uint32Array.from(range(128, (i) => Math.imul(i + 1, 0x9e3779b9) ^ (i << 3)));

const sorted = (id) => range(N, (i) => input[id + 7 * i]).sort((a, b) => a - b);
const CASES = [
  ['sort', 'registers', (id) => sorted(id).reduce((hash, x) => (hash * 31 + x) >>> 0, 0)],
  ['look_up', 'registers', (id) => range(N).reduce((x) => (x * 5 + input[id + ((x >> 7) & 15)]) >>> 0, id)],
  ['count', 'scratch', (id) => input.slice(id, id + N).filter((x) => (x & 15) === N).length],
  ['bytes', 'scratch', (id) => input[id + (input[id] % N)] & 255],
  ['crowded', 'scratch', (id) => input[id + (input[id] % N)]],
];

/** `text` takes the first word of the input as `%given`, and makes `%result`. Each element of the array starts as 7. */
function build(platform, simd, dwords, text) {
  const shader = shaderOf(`${range(dwords, (i) => `store_scratch 7, ${4 * i} (alignMul=4)`).join('\n')}
    %in = pack_64_2x32_split.64 %a, %b
    %given = load_global.32 %in (alignMul=4)
    %outLow = load_uniform.32 0 (base=40)
    %outHigh = load_uniform.32 0 (base=44)
    %low = iadd.32 %outLow, %at
    %carry = uadd_carry.32 %outLow, %at
    %high = iadd.32 %outHigh, %carry
    %out = pack_64_2x32_split.64 %low, %high
    ${text}
    store_global %result, %out (alignMul=4)`);
  shader.info.scratchSize = 4 * dwords;
  return generate(shader, platform, simd, { privateRegisters: true });
}

const access = (offset, i) => `store_scratch 7, ${offset} (alignMul=4)
  %found${i} = load_scratch.32 ${offset} (alignMul=4)
  %sum${i + 1} = iadd.32 %sum${i}, %found${i}`;

// Each load must find a 7, which no other register holds.
const WILD_ACCESSES = `%own = imul.32 %given, %lane
  %scaled = ishl.32 %given, 2
  %before = iadd.32 %scaled, -8
  %sum0 = iadd.32 %lane, 900
  ${['%given', '%before', '%own', 4096].map(access).join('\n')}
  %result = iadd.32 %sum4, 100`;

describe.each(['adl', 'dg2', 'bmg'])('%s', (platform) => {
  test.each(CASES)('the array of %s is in %s', (name, place, valueAt) => {
    const kernel = compileFor(module, name, platform, { validate: true });
    const has = (pattern) => kernel.listing().some(({ text }) => pattern.test(text));
    expect([has(/g\[a0/), has(/scratch/)]).toEqual([place === 'registers', place === 'scratch']);
    const out = new Uint32Array(ITEMS);
    const args = [{ buffer: out }, { buffer: input }, { bytes: new Uint8Array(Int32Array.of(N).buffer) }];
    dispatch(kernel, { global: [ITEMS], local: [ITEMS], args });
    expect([...out]).toEqual(range(ITEMS, valueAt));
  });

  test('a load waits for a store at a run-time offset', () => {
    const kernel = build(
      platform,
      16,
      2,
      `store_scratch %lane, %given (alignMul=4)
      %result = load_scratch.32 4 (alignMul=4)`,
    );
    expect([...run(kernel, 16, Uint32Array.of(4), 16)]).toEqual(range(16));
    expect([...run(kernel, 16, Uint32Array.of(0), 16)]).toEqual(range(16, () => 7));
  });

  test('an element can be set straight from the payload', () => {
    const kernel = build(
      platform,
      16,
      2,
      `%id = load_uniform.32 0 (base=44)
      store_scratch %id, 4 (alignMul=4)
      %found = load_scratch.32 %given (alignMul=4)
      %result = isub.32 %found, %outHigh`,
    );
    expect([...run(kernel, 16, Uint32Array.of(4), 16)]).toEqual(range(16, () => 0));
  });

  test.each(targetFor(platform).simdWidths)('no offset reaches another register at SIMD%i', (simd) => {
    for (const dwords of [5, 8]) {
      const kernel = build(platform, simd, dwords, WILD_ACCESSES);
      for (const offset of [...range(40), 255, 4096, 0xfffe, 2 ** 31, -1, -4])
        expect([...run(kernel, simd, Uint32Array.of(offset), simd)]).toEqual(range(simd, (lane) => lane + 1028));
    }
  });
});

test('a kernel gives up half its width for a table that its lanes look up, but not for an array that it walks', async () => {
  const kernelOf = (name, index) => `kernel void ${name}(global uint *data, int n) {
    uint table[32], x = get_global_id(0);
    for (int i = 0; i < n; i++) table[i] = data[64 * i + x];
    for (int i = 0; i < 3 * n; i++) x = x * 5 + table[${index} & 31];
    data[get_global_id(0)] = x;
  }`;
  const both = await moduleOf(kernelOf('look_up', 'x >> 7') + kernelOf('walk', 'i'));
  const [table, walked] = ['look_up', 'walk'].map((name) => compileFor(both, name, 'dg2'));
  expect([table.stats.simd, table.progData.totalScratch, walked.stats.simd]).toEqual([16, 0, 32]);
});
