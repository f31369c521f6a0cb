/** Intel's code runs on real GPUs, so it judges the simulator. INTEL_CASES=all runs the whole corpus. */

import { describe, expect } from 'vitest';
import { dispatch, readZebin } from '../../src/entries/sim.ts';
import { ALL_CASES, runCase } from '../support/corpus.ts';
import { ocloc } from '../support/ocloc.ts';
import { oracleTest } from '../support/oracle.ts';

/** Between them: each kind of message, scratch, private memory, a subroutine, images, `printf` and ragged groups. */
const QUICK = {
  adl: ['atomics32', 'bitonic_sort', 'packed_records', 'load_after_store', 'colour_lut', 'mesh_debug', 'ragged_tiles'],
  dg2: ['generic_pointers', 'inline_noinline', 'accumulate_frames', 'bilinear_warp', 'pool_accounts', 'work_item_ids'],
};
/** docs/simulator.md names the faults in Intel's code. Debian 12's ocloc cannot compile the last. */
const WRONG = ['fft64', 'ull_to_float', 'wrapping_index', 'int8_dense'];

describe.each(['adl', 'dg2'])("ocloc's code for %s", (platform) => {
  const isChosen = ({ name, fp64 }) =>
    process.env.INTEL_CASES === 'all' ? !fp64 && !WRONG.includes(name) : QUICK[platform].includes(name);
  for (const each of ALL_CASES.filter(isChosen)) {
    oracleTest('ocloc', `gives the values of ${each.name}`, () => {
      const kernels = readZebin(ocloc(each.file, platform, each.options), platform);
      expect(Object.keys(kernels)).toEqual([each.kernel]);
      expect(runCase(dispatch, kernels[each.kernel], each)).toBeGreaterThan(0);
    });
  }
});

oracleTest('ocloc', "Intel's archive for two GPUs takes arguments by name, and has no code for a third", () => {
  const saxpy = ALL_CASES.find(({ name }) => name === 'saxpy');
  const bytes = ocloc(saxpy.file, 'adl', saxpy.options, { devices: 'adl-p,dg2-g10' });
  for (const platform of ['adl', 'dg2']) {
    const args = { a: 2, x: Float32Array.of(1, 2, 3), y: Float32Array.of(10, 20, 30), n: 3 };
    dispatch(readZebin(bytes, 'adl,dg2').saxpy, { global: [3], args, platform });
    expect([...args.y]).toEqual([12, 24, 36]);
  }
  expect(() => readZebin(bytes, 'tgl')).toThrow('the zebin has no code for tgl; it is for adl, rpl, dg2');
});
