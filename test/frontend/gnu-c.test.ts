import { expect, test } from 'vitest';
import { kernelNames } from '../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { launch, moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';

const wordsFrom = async (source, words, options) =>
  launch(await moduleOf(source), { out: Uint32Array.from(words), ...options });

const CALLS_NEXT = 'void run(global uint *p) { p[0] = next(p[0]); }';
const NEXT = 'uint next(uint x) { return x + 1; }';

test.each([
  `#define ENTRY __kernel\n${NEXT}\n__inline__ ENTRY ${CALLS_NEXT}`,
  `${NEXT}\nextern inline kernel ${CALLS_NEXT}`,
  `#define COLD __attribute__((__noinline__))\nCOLD inline ${NEXT}\nkernel ${CALLS_NEXT}`,
  `inline uint next(uint) __attribute__((noinline));\ninline ${NEXT}\nkernel ${CALLS_NEXT}`,
  `extern inline __attribute__((gnu_inline, noinline)) ${NEXT}\nkernel ${CALLS_NEXT}`,
  `#pragma clang optimize off\ninline ${NEXT}\nkernel ${CALLS_NEXT}`,
  `uint up(uint x) { return x + 1; }\nuint next(uint) __attribute__((alias("up")));\nkernel ${CALLS_NEXT}`,
  `constant uint A[] = {0, 9, 2, 3, 4, 6}; extern constant uint B[6] __attribute__((weak, alias("A")));
   kernel void run(global uint *p) { p[0] = B[p[0]]; }`,
  'kernel void first(global uint *p) { p[0]++; }\nkernel void run(global uint *) __attribute__((alias("first")));',
])('a definition is found: %s', async (source) => {
  expect(await wordsFrom(source, [5])).toEqual([6]);
});

test('an inline kernel is still one when another calls it', async () => {
  const module = await moduleOf(
    'inline kernel void a(global int *p) { *p = 1; } kernel void b(global int *p) { a(p); }',
  );
  expect(kernelNames(module)).toEqual(['a', 'b']);
});

test.each(['CL1.2', 'CL3.0'])('in %s, __builtin_assume_aligned returns its pointer', async (defaultStd) => {
  const source = `constant uint table[] = {1, 2};
    kernel void run(global uint *p) {
      local uint shared[1];
      uint own[1] = {30};
      shared[0] = 400;
      constant uint *c = __builtin_assume_aligned(table, 4);
      local uint *l = __builtin_assume_aligned(shared, 4, 0);
      uint *o = __builtin_assume_aligned(own, 4);
      global uint2 *g = __builtin_assume_aligned(p, 8);
      g->y = c[g->x] + *l + *o;
    }`;
  expect(launch(await moduleOf(source, { defaultStd }), { out: Uint32Array.of(1, 0) })).toEqual([1, 432]);
});

test('a trap ends the work-item, and hints do nothing', async () => {
  const source = `kernel void run(global uint *p) {
    struct { uint __attribute__((annotate("id"))) id; } item = { __builtin_annotation(get_global_id(0), "id") };
    if (item.id == 1) __builtin_trap();
    if (item.id == 2) __builtin_debugtrap();
    p[item.id] = 7;
  }`;
  expect(await wordsFrom(source, [0, 0, 0], { local: [3] })).toEqual([7, 0, 7]);
});

test('atomic nand loses no update', async () => {
  // A nand with all ones inverts, so half of an even number of them see each value.
  const source = `kernel void run(global uint *p) {
    local ulong wide;
    if (get_local_id(0) == 0) wide = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (__atomic_fetch_nand(p, ~0u, __ATOMIC_RELAXED) == 9) atomic_inc(p + 1);
    if (__sync_nand_and_fetch(&wide, ~0ul) == 5) atomic_inc(p + 2);
  }`;
  expect(await wordsFrom(source, [9, 0, 0], { local: [40] })).toEqual([9, 20, 20]);
});

test('long long converts to and from floats with one rounding', async () => {
  const source = `kernel void run(global uint *words) {
    global uint *p = words + 8 * get_global_id(0);
    unsigned long long wide = *(global unsigned long long *)p;
    p[4] = as_uint((float)wide);
    p[5] = as_uint((float)(long long)wide);
    *(global long long *)p = (long long)(as_float(p[5]) * 0.75f);
  }`;
  const halfway = (1n << 100n) + (1n << 76n);
  const cases = [
    [0n, 0, 0],
    [7n, 7, 7],
    [(1n << 64n) - 1n, 2 ** 64, 2 ** 64],
    [halfway, 2 ** 100, 2 ** 100],
    [halfway + 1n, 2 ** 100 + 2 ** 77, 2 ** 100 + 2 ** 77],
    [-halfway - 1n, Number.POSITIVE_INFINITY, -(2 ** 100) - 2 ** 77],
    [-(1n << 127n), 2 ** 127, -(2 ** 127)],
    [-5n, Number.POSITIVE_INFINITY, -5],
  ];
  const wordsOf = (wide) => range(4, (i) => Number(BigInt.asUintN(32, wide >> BigInt(32 * i))));
  const bitsOf = (...floats) => [...new Uint32Array(Float32Array.from(floats).buffer)];
  const input = cases.flatMap(([wide]) => [...wordsOf(wide), 0, 0, 0, 0]);
  expect(await wordsFrom(source, input, { local: [cases.length] })).toEqual(
    cases.flatMap(([, unsigned, signed]) => [
      ...wordsOf(BigInt(Math.trunc(Math.fround(signed * 0.75)))),
      ...bitsOf(unsigned, signed, 0, 0),
    ]),
  );
});

test('FP_FAST_FMAF is defined', async () => {
  expect(await wordsFrom('kernel void run(global uint *p) { *p = FP_FAST_FMAF; }', [0])).toEqual([1]);
});
