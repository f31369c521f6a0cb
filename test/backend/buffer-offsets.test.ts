import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ZEBIN_ABI } from '../../src/abi/zebin/zebin-abi.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { compileFor } from '../support/compile.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

/** Each body, with the arguments that get a surface (a capital: without `buffer_offset`), and what `a` then holds. */
// biome-ignore format: a table
const CASES = {
  by_id: ['a[i] = b[i];', 'AB', [5, 6, 7, 8]],
  by_argument: ['a[i] = b[n + i];', 'Ab', [6, 7, 8, 9]],
  backwards: ['a[i] = b[3 - i];', 'Ab', [8, 7, 6, 5]],
  walking: ['int sum = 0; for (global int *p = b; *p < 7 + n; p++) sum += *p; a[i] = sum;', 'AB', [18, 18, 18, 18]],
  either_buffer: ['a[i] = (i & n ? a : b)[i];', 'A', [5, 2, 7, 4]],
  by_distance: ['a[i] = *(global int *)((size_t)a + (((size_t)b - (size_t)a) | (n - 1)));', 'A', [5, 5, 5, 5]],
  by_loaded_pointers: ['volatile local size_t t[2]; t[0] = (size_t)a; t[1] = (size_t)b; a[i] = *(global int *)(t[1] + ((size_t)(a + n) - t[0]));', 'A', [6, 6, 6, 6]],
  atomically: ['atomic_add(a, b[i]);', 'AB', [27, 2, 3, 4]],
};

const folder = tempFolder();
const source = Object.entries(CASES).map(
  ([name, [body]]) => `kernel void ${name}(global int *a, global int *b, int n) { int i = get_global_id(0); ${body} }`,
);
writeTree(folder, { 'kernels.cl': source.join('\n') });
const { module } = await compileToSpirv({ files: [join(folder, 'kernels.cl')], flags: [], fp64: false });

function surfacesOf(name, options) {
  const { payload } = compileKernel(module, name, { target: targetFor('dg2'), abi: ZEBIN_ABI, ...options }).binary;
  const hasOffset = (index) =>
    payload.payload_arguments.some((each) => each.arg_type === 'buffer_offset' && each.arg_index === index);
  const bound = payload.binding_table_indices.map(({ arg_index }) => arg_index).sort();
  return bound.map((index) => (hasOffset(index) ? 'ab' : 'AB')[index]).join('');
}

describe.each(Object.entries(CASES))('%s', (name, [, surfaces, expected]) => {
  test(`has the surfaces ${surfaces}, and none with largeBuffers`, () => {
    expect(surfacesOf(name)).toBe(surfaces);
    expect(surfacesOf(name, { largeBuffers: true })).toBe('');
  });

  test.each(['adl', 'dg2'])('is right on %s', (platform) => {
    const [a, b] = [Int32Array.of(1, 2, 3, 4), Int32Array.of(5, 6, 7, 8, 9)];
    dispatch(compileFor(module, name, platform, { abi: 'zebin', validate: true }), {
      global: [4],
      args: { a, b, n: 1 },
    });
    expect([...a]).toEqual(expected);
  });
});
