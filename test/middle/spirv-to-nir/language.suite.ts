import { describe, expect, test } from 'vitest';
import { spirvToNir } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { launch, moduleOf, range } from './kernels.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const int = (value) => ({ bytes: Int32Array.of(value) });

test('arguments are laid out and described as Mesa does', async () => {
  const module = await moduleOf(`
    typedef struct { long a; char b; } Padded;
    typedef struct __attribute__((packed)) { char a; int b; } Packed;
    kernel void run(char c, float3 v, Packed p, Padded q, local int *l, constant short *k) {}`);
  const { args, shader } = spirvToNir(module, 'run');
  expect(args.map(({ name, type, addressSpace, offset, size }) => [name, type, addressSpace, offset, size])).toEqual([
    ['c', 'char', 'private', 0, 1],
    ['v', 'float3', 'private', 16, 12],
    ['p', 'Packed', 'private', 32, 5],
    ['q', 'Padded', 'private', 40, 9],
    ['l', 'int*', 'local', 56, 8],
    ['k', 'short*', 'constant', 64, 8],
  ]);
  expect(shader.info.argsSize).toBe(72);
});

test('a struct passed by value can be written and indexed, and keeps what its union holds', async () => {
  const module = await moduleOf(`
    typedef struct { int table[40]; union { float3 small; int4 large; } u; } Big;
    kernel void run(global int *out, char pad, Big big) {
      int i = get_global_id(0);
      big.table[i + 1] += 1000;
      out[i] = big.table[2 * i] + big.u.large.w;
    }`);
  const args = [{ bytes: Int8Array.of(0) }, { bytes: Int32Array.from(range(44)) }];
  expect(launch(module, { out: new Int32Array(3), local: [3], args })).toEqual([43, 1045, 47]);
});

test('constants may hold pointers to other constants', async () => {
  const module = await moduleOf(`
    constant int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};
    typedef struct Node { constant struct Node *next; constant int *values; int scale; } Node;
    constant Node second = {0, squares + 1, 10};
    constant Node first = {&second, primes, 1};
    kernel void run(global int *out, constant int *extra) {
      int i = get_global_id(0);
      constant Node *node = &first;
      for (int n = 0; n < i; n++) node = node->next ? node->next : &first;
      out[i] = (i == 4 ? extra : node->values)[i / 2] * node->scale;
    }`);
  const args = [{ buffer: Int32Array.of(0, 0, 99) }];
  expect(launch(module, { out: new Int32Array(5), local: [5], args })).toEqual([2, 40, 3, 90, 99]);
});

test('generic pointers work wherever they point, atomics and to_local included', async () => {
  const module = await moduleOf(`
    kernel void run(global int *out, local int *tile) {
      int i = get_global_id(0), own = 7;
      tile[i] = 20;
      out[i] = 300;
      int *volatile pointers[] = {&own, tile + i, out + i};
      int *p = pointers[i % 3];
      atomic_fetch_add((atomic_int *)p, 1);
      out[i] = *p + 1000 * (!!to_private(p) + 2 * !!to_local(p) + 4 * !!to_global(p));
    }`);
  const out = launch(module, { out: new Int32Array(6), local: [6], args: [{ local: 24 }] });
  expect(out).toEqual([1008, 2021, 4301, 1008, 2021, 4301]);
});

test('memcpy and memset take any size and alignment', async () => {
  const module = await moduleOf(`
    kernel void run(global uchar *out, global const uchar *in) {
      int size = get_global_id(0);
      uchar buffer[48];
      __builtin_memset(buffer, 9, 48 - size % 2);
      __builtin_memcpy(buffer + 1, in + size % 4, size);
      __builtin_memcpy(out + 41 * size, buffer, 41);
    }`);
  const args = [{ buffer: Uint8Array.from(range(44, (i) => 100 + i)) }];
  const row = (size) => range(41, (i) => (i >= 1 && i <= size ? 99 + i + (size % 4) : 9));
  expect(launch(module, { out: new Uint8Array(41 * 40), local: [40], args })).toEqual(range(40, row).flat());
});

test('lanes that leave a loop by different ways meet again at a barrier', async () => {
  const module = await moduleOf(`
    kernel void run(global int *out, int stop) {
      local int tile[40];
      int i = get_local_id(0), n = 0;
      for (;; n++) {
        if (n == stop) return;
        if (n == i) { tile[i] = 2 * n; break; }
        if (n * n > i + 20) { tile[i] = -n; break; }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = tile[39 - i];
    }`);
  const found = (i) => range(40).find((n) => n === i || n * n > i + 20);
  const expected = range(40, (i) => (found(39 - i) === 39 - i ? 2 * found(39 - i) : -found(39 - i)));
  expect(launch(module, { out: new Int32Array(40), local: [40], args: [int(100)] })).toEqual(expected);
});

describe.each([
  ['adl', 8],
  ['dg2', 16],
  ['dg2', 32],
])('on %s at SIMD%i', (platform, simd) => {
  const SIZE = 75;
  const value = (i) => ((i * 37) % 23) - 9;

  test('work-group collectives cover a last, partial sub-group', async () => {
    const module = await moduleOf(`
      kernel void run(global long *out) {
        int i = get_local_linear_id(), x = i * 37 % 23 - 9;
        out += 7 * i;
        out[0] = work_group_reduce_add((long)x << 33);
        out[1] = work_group_scan_inclusive_add(x);
        out[2] = work_group_scan_exclusive_max(x);
        out[3] = work_group_reduce_min((float)x);
        out[4] = work_group_broadcast(x, 3, 2);
        out[5] = 2 * !!work_group_any(i == 74) + !!work_group_all(i < 74);
        out[6] = get_sub_group_size();
      }`);
    const all = range(SIZE, value);
    const expected = range(SIZE, (i) => [
      sum(all) * 2 ** 33,
      sum(all.slice(0, i + 1)),
      Math.max(-(2 ** 31), ...all.slice(0, i)),
      -9,
      value(2 * 25 + 3),
      2,
      Math.min(simd, SIZE - i + (i % simd)),
    ]);
    const out = launch(module, { out: new BigInt64Array(7 * SIZE), local: [25, 3], platform, simd });
    expect(out.map(Number)).toEqual(expected.flat());
  });

  test("Intel's shuffles up and down reach into a second value", async () => {
    const module = await moduleOf(`
      kernel void run(global int *out) {
        int i = get_local_id(0);
        out[2 * i] = intel_sub_group_shuffle_down(i, 100 + i, 3u);
        out[2 * i + 1] = intel_sub_group_shuffle_up(100 + i, i, 3u);
      }`);
    const expected = range(simd, (i) => [i + 3 < simd ? i + 3 : 103 + i - simd, i < 3 ? 97 + i + simd : i - 3]);
    expect(launch(module, { out: new Int32Array(2 * simd), local: [simd], platform, simd })).toEqual(expected.flat());
  });
});

test('asynchronous copies gather and scatter', async () => {
  const module = await moduleOf(`
    kernel void run(global short *out, global const short *in) {
      local short tile[50];
      event_t event = async_work_group_strided_copy(tile, in, 50, 3, 0);
      wait_group_events(1, &event);
      event = async_work_group_strided_copy(out, tile, 50, 2, 0);
      wait_group_events(1, &event);
    }`);
  const out = launch(module, {
    out: new Int16Array(100),
    local: [20],
    args: [{ buffer: Int16Array.from(range(150)) }],
  });
  expect(out).toEqual(range(100, (i) => (i % 2 ? 0 : 1.5 * i)));
});

test('a dimension may be chosen at run time', async () => {
  const module = await moduleOf(`
    kernel void run(global uint *out, int d) {
      if (get_global_linear_id() != 23) return;
      for (int i = 0; i < d; i++) out[i] = get_global_id(i) + 100 * get_global_size(i) + 10000 * get_global_offset(i);
    }`);
  const shape = { global: [4, 3, 2], local: [2, 3, 1], offset: [1, 2, 3] };
  expect(launch(module, { out: new Uint32Array(4), args: [int(4)], ...shape })).toEqual([10404, 20304, 30204, 100]);
});

test.each([
  ['', [2 ** -24, 0]],
  ['-cl-mad-enable', [2 ** -24, 2 ** -24]],
  ['-cl-fast-relaxed-math', [2 ** -24, 2 ** -24]],
  ['-ffp-contract=off', [0, 0]],
])("with the options '%s', a multiply and an add fuse only where they may", async (flag, expected) => {
  const module = await moduleOf(
    `kernel void run(global float *out, float4 v) {
      out[0] = v.x * v.x + v.z;
      float product = v.y * v.y;
      out[1] = product + v.w;
    }`,
    { flags: flag ? [flag] : [] },
  );
  const [factor, addend] = [1 + 2 ** -12, -(1 + 2 ** -11)];
  const args = [{ bytes: Float32Array.of(factor, factor, addend, addend) }];
  expect(launch(module, { out: new Float32Array(2), args })).toEqual(expected);
});

test('large aggregates start as zeros, and a union may be read as any of its types', async () => {
  const module = await moduleOf(`
    kernel void run(global uint *out) {
      int i = get_global_id(0);
      struct { char tag; union { uint words[300]; uchar bytes[1200]; float3 vectors[75]; }; } big = {1};
      big.bytes[401 + i] = 5;
      big.vectors[i + 1].z = -2.0f;
      out[i] = big.words[100] + ((ushort *)big.words)[8 * i + 13] + big.words[299 - i] + big.tag;
    }`);
  expect(launch(module, { out: new Uint32Array(3), local: [3] })).toEqual(range(3, (i) => (5 << (8 * i + 8)) + 0xc001));
});
