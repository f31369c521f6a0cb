// Whole kernels, from OpenCL C to the simulator.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { CORPUS, runCase } from '../support/corpus.ts';
import { tempFolder } from '../support/oracle.ts';
import { PLATFORMS, STRESSES, WIDTHS } from './harness.ts';

/** Compiles the source once, and returns what makes its kernel `k` for a platform. */
async function compilerOf(source) {
  const file = join(tempFolder(), 'k.cl');
  writeFileSync(file, source);
  const { module } = await compileToSpirv({ files: [file] });
  return (platform, options) => compileFor(module, 'k', platform, { validate: true, ...options });
}

// Between them they send every kind of message, and cross lanes in every way.
const STRESSED = [
  'atomics64',
  'half_blend',
  'packed_records',
  'stack_machine',
  'subgroup_block_io',
  'subgroup_shuffle',
  'subgroup_totals',
  'workgroup_compact',
];

test.each(CORPUS.filter(({ name }) => STRESSED.includes(name)))('$name is right under stress', async (each) => {
  const { module } = await compileToSpirv({ files: [each.file], flags: each.options });
  for (const platform of PLATFORMS) {
    for (const stress of STRESSES) {
      const kernel = compileFor(module, each.kernel, platform, { validate: true, stress });
      expect(runCase(dispatch, kernel, each, { seed: 1 })).toBeGreaterThan(0);
    }
  }
});

test('an address can be stored at itself', async () => {
  const compile = await compilerOf(`
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    __attribute__((reqd_work_group_size(32, 1, 1))) kernel void k(global ulong *out) {
      local uint offsets[32];
      uint i = get_local_id(0);
      offsets[i] = 4 * i;
      atomic_add(offsets + i, 4 * i);
      barrier(CLK_LOCAL_MEM_FENCE);
      atom_xchg(out + i, (ulong)(out + i));
      out[i] += offsets[31 - i] - (ulong)(out + i);
    }`);
  for (const platform of PLATFORMS) {
    for (const simd of WIDTHS) {
      const out = new BigUint64Array(32);
      dispatch(compile(platform, { simd }), { global: [32], args: [{ buffer: out }] });
      expect([...out]).toEqual([...out.keys()].map((i) => BigInt(8 * (31 - i))));
    }
  }
});

test('a barrier that the whole group skips is neither signalled nor awaited', async () => {
  const compile = await compilerOf(`kernel void k(global uint *out, uint n) {
      local uint shared[64];
      uint i = get_local_id(0), sum = i < 40 ? 1 : 2;
      if (n > 5) { shared[i] = out[i]; barrier(CLK_LOCAL_MEM_FENCE); sum += shared[63 - i]; }
      out[i] = sum;
    }`);
  for (const simd of WIDTHS) {
    const kernel = compile('adl', { simd });
    for (let seed = 0; seed < 8; seed++) {
      const out = new Uint32Array(64);
      dispatch(kernel, { global: [64], local: [64], args: { out, n: 2 }, seed });
      expect([...out]).toEqual([...out.keys()].map((i) => (i < 40 ? 1 : 2)));
    }
  }
});

describe('under pressure', () => {
  const COUNT = 160;
  const indices = [...Array(COUNT).keys()];
  /** Every value is loaded before the loop that mixes them all. */
  const sourceWith = (index) => `kernel void k(global uint *out, global const uint *in, uint n) {
      uint id = get_global_id(0), sum = id;
      ${indices.map((i) => `uint v${i} = in[${index(i)}];`).join(' ')}
      for (uint j = 0; j < n + id % 2; j++) { out[id] = j; ${indices.map((i) => `sum = (sum ^ v${i}) + 1;`).join(' ')} }
      out[id] = sum;
    }`;
  const input = Uint32Array.from({ length: 512 + COUNT }, (_, i) => Math.imul(i + 1, 0x9e3779b1));

  function expectSums(kernel, items, index) {
    const out = new Uint32Array(items);
    dispatch(kernel, { global: [items], local: [items], args: { out, in: input, n: 1 }, seed: 1 });
    const mix = (id, start) => indices.reduce((sum, i) => ((sum ^ input[index(id, i)]) + 1) >>> 0, start);
    expect([...out]).toEqual([...out.keys()].map((id) => mix(id, id % 2 ? mix(id, id) : id)));
  }

  test('a kernel spills at any width, and launches at local sizes up to 512', async () => {
    const compile = await compilerOf(sourceWith((i) => `id + ${i}`));
    for (const platform of PLATFORMS) {
      for (const [simd, sizes] of [
        [undefined, [1, 9, 512]],
        [32, [33]],
      ]) {
        const kernel = compile(platform, { simd });
        expect(kernel.stats.simd).toBe(simd ?? 8);
        expect(kernel.progData.progSpilled).toBe(kernel.progData.progMask);
        for (const items of sizes) expectSums(kernel, items, (id, i) => id + i);
      }
    }
  });

  test('as many uniform values need neither spills nor a narrower width', async () => {
    const compile = await compilerOf(sourceWith((i) => i));
    for (const platform of PLATFORMS) {
      const kernel = compile(platform);
      expect(kernel.stats).toMatchObject({ simd: 32, spills: 0 });
      expectSums(kernel, 40, (_, i) => i);
    }
  });
});

test("a private array narrows the width to fit the target's scratch, or is refused", async () => {
  const withArray = (dwords) =>
    compilerOf(`kernel void k(global uint *p) {
      uint a[${dwords}];
      for (uint i = 0; i < p[0]; i++) a[p[i]] = i;
      p[get_global_id(0)] = a[p[1]];
    }`);
  const [large, huge] = [await withArray(4000), await withArray(9000)];
  expect([large('adl'), large('dg2'), huge('adl')].map(({ stats }) => stats.simd)).toEqual([32, 16, 32]);
  expect(large('dg2').progData.totalScratch).toBe(256 * 1024);
  expect(() => huge('dg2')).toThrow(/k\.cl:1.*scratch limit exceeded: 288000 bytes per thread.* 262144 on dg2/);
});
