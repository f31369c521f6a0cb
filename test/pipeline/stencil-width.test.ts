import { expect, test } from 'vitest';
import { launch, moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';

test.each([
  [5, 16],
  [2, 32],
])('a stencil of %i rows of vectors takes SIMD%i', async (side, simd) => {
  const module = await moduleOf(`kernel void run(global int4 *out, global const int4 *in, int last) {
    int4 sum = 0;
    for (int y = 0; y < ${side}; y++)
      for (int x = 0; x < ${side}; x++) sum += in[min((int)get_global_id(1) + y, last) * 8 + min((int)get_global_id(0) + x, last)];
    out[get_global_id(0)] = sum;
  }`);
  expect(compileFor(module, 'run', 'dg2').stats.simd).toBe(simd);
  const args = [{ buffer: Int32Array.from(range(256)) }, { bytes: Int32Array.of(7) }];
  const sumOf = (channel) =>
    range(side * side, (i) => 32 * Math.floor(i / side) + 4 * (i % side) + channel).reduce((a, b) => a + b);
  expect(launch(module, { out: new Int32Array(4), args })).toEqual(range(4, sumOf));
});
