import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { range } from '../../middle/spirv-to-nir/kernels.ts';
import { zebinsOf } from './kernels.ts';

const SIMD = 8;

const source = (attribute, hasSubGroups) => `${attribute} kernel void run(global uint8 *out) {
  #define PACKED(f) (f(0) + 100 * f(1) + 10000 * f(2))
  out[get_global_linear_id()] = (uint8)(
    PACKED(get_global_id), PACKED(get_local_id), PACKED(get_local_size), PACKED(get_enqueued_local_size),
    PACKED(get_global_size), get_local_linear_id(),
    ${hasSubGroups ? 'work_group_reduce_add(1), get_sub_group_size() + 100 * get_num_sub_groups() + 10000 * get_enqueued_num_sub_groups()' : '0, 0'});
}`;

const packed = ([x, y, z]) => x + 100 * y + 10000 * z;
const product = (sizes) => sizes.reduce((a, b) => a * b);

function expectedOf(global, local, offset, hasSubGroups) {
  return range(product(global)).flatMap((item) => {
    const at = global.map((length, axis) => Math.floor(item / product([1, ...global.slice(0, axis)])) % length);
    const id = at.map((each, axis) => each % local[axis]);
    const size = at.map((each, axis) => Math.min(local[axis], global[axis] - each + id[axis]));
    const linear = id[0] + size[0] * (id[1] + size[1] * id[2]);
    const lanes = Math.min(SIMD, product(size) - linear + (linear % SIMD));
    const subGroups = packed([lanes, ...[size, local].map((each) => Math.ceil(product(each) / SIMD))]);
    const ids = [at.map((each, axis) => each + offset[axis]), id, size, local, global].map(packed);
    return [...ids, linear, ...(hasSubGroups ? [product(size), subGroups] : [0, 0])];
  });
}

test.each([
  [[11, 5, 3], [4, 3, 2], false, true],
  [[19, 6, 1], [8, 4, 1], true, false],
  [[19, 6, 1], [8, 4, 1], true, true],
  [[2, 27, 1], [1, 16, 1], true, true],
])(
  '%j items in groups of %j (required: %s, sub-groups: %s) know where they are',
  async (global, local, isRequired, hasSubGroups) => {
    const zebinOf = await zebinsOf(
      source(isRequired ? `__attribute__((reqd_work_group_size(${local})))` : '', hasSubGroups),
    );
    const offset = [3, 2, 1];
    for (const platform of ['adl', 'dg2']) {
      const out = new Uint32Array(8 * product(global));
      dispatch(zebinOf('run', platform, SIMD), { global, local, offset, args: { out } });
      expect([...out]).toEqual(expectedOf(global, local, offset, hasSubGroups));
    }
  },
);

test.each(['-cl-std=CL1.2', '-cl-uniform-work-group-size'])('with %s a ragged launch is refused', async (flag) => {
  const zebinOf = await zebinsOf('kernel void run() {}', { flags: [flag] });
  expect(() => dispatch(zebinOf(), { global: [5], local: [4], args: [] })).toThrow(/multiple/);
});
