import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../src/driver/compile.ts';
import { dispatch, packArray, packHalves, unpackArray, unpackHalves } from '../../src/entries/sim.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const SOURCE = `
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  typedef struct { char id; float3 at; half weight; long big; short pair[2]; union { uint bits; float real; } u; } Body;
  kernel void step(global Body *bodies, global half *out, constant float3 *moves, global void *unknown, int n) {
    global Body *b = &bodies[get_global_id(0)];
    b->id -= 3, b->at += moves[get_global_id(0)], b->weight *= 2, b->big <<= 40, b->pair[1] = b->pair[0];
    out[get_global_id(0)] = b->u.real;
  }`;

const files = [join(writeTree(tempFolder(), { 'k.cl': SOURCE }), 'k.cl')];
const { step } = (await compile({ files, platform: 'adl', cache: false })).kernels;

test('a kernel reads packed structs, vectors and halves as they were given', () => {
  const body = (id) => ({ id, at: [id, 2, 3], weight: 0.75, big: -id, pair: [-7, 0], u: { real: id / 2 } });
  const bodies = packArray(step, 'bodies', [body(1), body(2)]);
  const moves = packArray(step, 'moves', [[1, 1, 1], Float32Array.of(10, 20, 30)]);
  const out = packArray(step, 'out', 2);
  dispatch(step, { global: [2], args: { bodies, out, moves, unknown: new Uint8Array(1), n: 0 } });
  expect(unpackArray(step, 'bodies', bodies)).toEqual([
    { id: -2, at: [2, 3, 4], weight: 1.5, big: -(1n << 40n), pair: [-7, -7], u: { real: 0.5, bits: 0x3f000000 } },
    { id: -1, at: [12, 22, 33], weight: 1.5, big: -(2n << 40n), pair: [-7, -7], u: { real: 1, bits: 0x3f800000 } },
  ]);
  expect([out, packHalves([0.5, 1])]).toEqual([Uint16Array.of(0x3800, 0x3c00), out]);
  expect([unpackArray(step, 'out', out), [...unpackHalves(out)]]).toEqual([
    [0.5, 1],
    [0.5, 1],
  ]);
  expect(unpackArray(step, 'out', out.subarray(1))).toEqual([1]);
});

test.each([
  [() => packArray(step, 'n', [1]), 'no buffer n; it has bodies, out, moves, unknown'],
  [() => packArray(step, 'unknown', 1), 'does not say what its elements are'],
  [() => packArray(step, 'out', -1), 'an array of elements, or their count'],
  [() => packArray(step, 'moves', [[1, 2, 3], [1]]), 'moves[1] must be an array of 3'],
  [() => unpackArray(step, 'moves', new Float32Array(3)), '12 bytes, but each element takes 16'],
  [() => unpackArray(step, 'moves', [1]), 'a typed array'],
])('bad input %# is refused by name', (action, message) => {
  expect(action).toThrow(message);
});
