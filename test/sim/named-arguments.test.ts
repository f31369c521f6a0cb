/** Arguments by name, through kernels that the compiler describes. arguments.test.ts has the errors. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { tempFolder } from '../support/oracle.ts';

const SOURCE = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { char tag; float3 at; union { int i; float f; } pun; short pair[2]; half weight; } Light;
typedef struct __attribute__((packed)) { uchar first; ulong second; } Tight;

kernel void values(global float *f, global long *l, char c, half h, float3 v, Light light, ulong big, Tight tight, uchar2 u) {
  vstore8((float8)(h, v.z, light.at.y, light.pun.f, light.weight, light.pair[1], light.tag, c), 0, f);
  vstore4((long4)(big, tight.first, tight.second, u.y), 0, l);
}

kernel void reverse(global int *data, local char *bytes, local int *tile, global int *absent) {
  size_t i = get_local_id(0), other = get_local_size(0) - 1 - i;
  bytes[i] = 100;
  tile[i] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = absent ? 0 : tile[other] + bytes[other];
}

kernel void ids(global ulong *out) {
  size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  vstore3((ulong3)(get_global_id(0), get_global_id(1), get_work_dim()), y * get_global_size(0) + x, out);
}`;

const file = join(tempFolder(), 'kernels.cl');
writeFileSync(file, SOURCE);
const { module } = await compileToSpirv({ files: [file] });

describe.each(['adl', 'dg2'])('on %s', (platform) => {
  const run = (name, launch) => dispatch(compileFor(module, name, platform), launch);

  test('scalars, vectors, structs and unions arrive', () => {
    const [f, l] = [new Float32Array(8), new BigInt64Array(4)];
    const light = { tag: -7, at: new Float32Array([1, 2, 3]), pun: { i: 0x4020_0000 }, pair: [5, -6], weight: 0.25 };
    const tight = { first: 200, second: 2 ** 40 };
    run('values', {
      global: [1],
      args: { f, l, c: -3, h: 1.5, v: [7, 8, 9], light, big: 2n ** 64n - 2n, tight, u: [1, 255] },
    });
    expect([...f]).toEqual([1.5, 9, 2, 2.5, 0.25, -6, -7, -3]);
    expect([...l]).toEqual([-2n, 200n, 2n ** 40n, 255n]);
  });

  test('local arguments, a null pointer and part of a buffer', () => {
    const all = Int32Array.of(0, 1, 2, 3, 4, 5, 6, 7);
    const args = { data: all.subarray(1, 7), bytes: { local: 3 }, tile: { local: 12 }, absent: null };
    run('reverse', { global: [6], local: [3], args });
    expect([...all]).toEqual([0, 103, 102, 101, 106, 105, 104, 7]);
    expect(() => run('reverse', { global: [6], args })).toThrow(/out of bounds: .* of shared memory/);
  });

  test('an offset moves the ids, even past 2^32', () => {
    const out = new BigUint64Array(12);
    run('ids', { global: [2, 2], offset: [2 ** 32 - 1, 7], args: { out } });
    expect(Array.from(out, Number)).toEqual([7, 8].flatMap((y) => [2 ** 32 - 1, y, 2, 2 ** 32, y, 2]));
  });
});
