import { expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

test.each(['sub_group_broadcast', 'intel_sub_group_shuffle', 'work_group_broadcast'])(
  'a variable that only one lane sets goes through %s',
  async (broadcast) => {
    const source = `__attribute__((reqd_work_group_size(8, 1, 1)))
      kernel void k(global uint *next, global uint *out) {
        uint lane = get_local_id(0), base;
        if (lane == 0) base = atomic_add(next, 8);
        out[lane] = ${broadcast}(base, 0) + lane;
      }`;
    const { module } = await compileToSpirv({ files: [`${writeTree(tempFolder(), { 'k.cl': source })}/k.cl`] });
    const [next, out] = [Uint32Array.of(100), new Uint32Array(8)];
    dispatch(compileFor(module, 'k', 'dg2'), { global: [8], args: { next, out } });
    expect([...next, ...out]).toEqual([108, 100, 101, 102, 103, 104, 105, 106, 107]);
  },
);
