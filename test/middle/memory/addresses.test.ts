import { expect, test } from 'vitest';
import { compileFor } from '../../support/compile.ts';
import { launch, moduleOf, range } from '../spirv-to-nir/kernels.ts';

const wordsFrom = async (source, words, options) =>
  launch(await moduleOf(source), { out: Uint32Array.from(words), ...options });

// Each makes `q` point to `out[1]` by way of another object's address.
test.each([
  ['a table of equal bytes', '(global uint *)(delta + (ulong)&ZEROS[out[0]])'],
  ['a generic pointer', '(uint *)(delta + (ulong)ZEROS)'],
  ['an offset from a pointer', '(global uint *)((global char *)far + (ulong)ZEROS)'],
  ['a union', '(pun.from = ZEROS, pun.bits += delta, pun.to)'],
])('a pointer that is rebased through %s sees stores', async (_, pointer) => {
  const source = `constant uint ZEROS[2] = {0, 0};
    kernel void run(global uint *out) {
      volatile ulong delta = (ulong)(out + 1) - (ulong)ZEROS;
      global uint *volatile far = (global uint *)delta;
      volatile union { constant uint *from; ulong bits; global uint *to; } pun;
      __auto_type q = ${pointer};
      uint before = *q;
      out[1] = 5;
      out[2] = before;
      out[3] = *q;
    }`;
  expect(await wordsFrom(source, [0, 9, 0, 0])).toEqual([0, 5, 9, 5]);
});

// With x = 1/3 modulo 2^64 and y = 2^64 / 3 - 1/3, each finds `v[1]`.
test.each([
  'v[x * 3]',
  'v[x * 12 - 3]',
  'v[-(y * 3)]',
  '*(uint *)((ulong)v + x * 12)',
  '*(uint *)((char *)v + (x + x) * 6)',
])('an index may wrap: %s', async (element) => {
  const source = `kernel void run(global uint *out) {
      uint v[7];
      for (int i = 0; i < 7; i++) v[i] = out[4] + i;
      ulong x = ((global ulong *)out)[0], y = ((global ulong *)out)[1];
      ${element} += 100;
      out[5] = v[1];
    }`;
  const words = await wordsFrom(source, [0xaaaaaaab, 0xaaaaaaaa, 0x55555555, 0x55555555, 20, 0]);
  expect(words[5]).toBe(121);
});

test('over-aligned constants are aligned, and hold their values', async () => {
  const sizes = [1, 20, 33, 70];
  const tables = sizes.map(
    (size, i) => `constant uint T${i}[] __attribute__((aligned(${128 << i}))) = {${range(size)}};`,
  );
  const uses = sizes.map(
    (size, i) => `p = T${i}; out[${2 * i}] = (ulong)p % ${128 << i}; out[${2 * i + 1}] = p[${size - 1}];`,
  );
  const source = `${tables.join('\n')} kernel void run(global uint *out) { constant uint *volatile p; ${uses.join('')} }`;
  for (const platform of ['adl', 'dg2']) {
    expect(await wordsFrom(source, range(8), { platform })).toEqual(sizes.flatMap((size) => [0, size - 1]));
  }
});

test('an over-aligned constant that is only indexed is stored once', async () => {
  const module = await moduleOf(`constant uint T[] __attribute__((aligned(4096))) = {${range(16)}};
    kernel void run(global uint *out) { *out = T[*out]; }`);
  expect(compileFor(module, 'run', 'adl').progData.constDataSize).toBe(64);
});

test.each([
  ['a volatile store', '*(volatile local ulong *)&x = 1ul << 32'],
  ['an exchange', 'atomic_exchange(&x, 1ul << 32)'],
])('%s is not lost among 64-bit local atomics', async (_, store) => {
  const source = `kernel void run(global uint *out) {
    local atomic_ulong x;
    uint l = get_local_id(0);
    if (l == 0) atomic_init(&x, 0ul);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32) atomic_fetch_add_explicit(&x, 1ul, memory_order_relaxed, memory_scope_work_group);
    if (l == 63) ${store};
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0)] = atomic_load(&x) >> 32;
  }`;
  const ones = range(32, () => 1);
  expect(await wordsFrom(source, range(32), { local: [64], global: [64 * 32], simd: 8 })).toEqual(ones);
});

test('the lock of 64-bit local atomics counts towards the limit', async () => {
  const using = (length) =>
    moduleOf(`kernel void run(global uint *out) { local ulong s[${length}]; out[1] = atom_inc(s + out[0]); }`);
  const [fitting, full] = [await using(8191), await using(8192)];
  expect(compileFor(fitting, 'run', 'adl').progData.totalShared).toBe(65_532);
  expect(() => compileFor(full, 'run', 'adl')).toThrow(/1:\d+: error: shared memory limit exceeded: 65540 bytes.*lock/);
});
