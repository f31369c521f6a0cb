/** What `readZebin` and `dispatch` make of files and launches that are wrong. */

import { expect, test } from 'vitest';
import { dispatch, LaunchError, packArgs, readZebin, SimulationError } from '../../src/entries/sim.ts';
import { Dice } from '../support/dice.ts';
import { compileSource } from './compiled.ts';

const SOURCE = `
constant int table[] = {5, 6, 7};
global int count = 10, *counter = &count;
kernel void k(global int *out, local int *tile, short3 v, read_only image2d_t image, sampler_t sampler) {
  tile[0] = table[v.x] + atomic_inc(counter);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = tile[0] + read_imagei(image, sampler, (int2)(0)).x;
  printf("%s", "done");
}`;
const kernel = (await compileSource(SOURCE))('k', 'dg2');
const argsFor = (out = new Int32Array(1)) => ({
  out,
  tile: { local: 4 },
  v: [1, 0, 0],
  image: { pixels: Int32Array.of(100), size: [1, 1], order: 'r', type: 'signedInt32' },
  sampler: { normalized: false, addressing: 'clamp', filter: 'nearest' },
});

test('the file alone describes the arguments', () => {
  const { k } = readZebin(kernel.zebin.slice().buffer, 'dg2');
  const facts = ({ name, addressSpace, sampler, image }) => [name, addressSpace, sampler, image?.kind, image?.access];
  expect(k.args.map(facts)).toEqual(kernel.args.map(facts));
  const args = argsFor();
  expect(dispatch(k, { global: [1], args }).output).toBe('done');
  expect(args.out[0]).toBe(116);
});

test('launches share variables only through their state', () => {
  const run = (state) => {
    const args = argsFor();
    dispatch(kernel, { global: [1], args, state });
    return args.out[0];
  };
  const state = {};
  expect([run(state), run(state), run({}), run(undefined), run(structuredClone(state))]).toEqual([
    116, 117, 116, 116, 118,
  ]);
  expect(() => run({ variables: new Uint8Array(1) })).toThrow("state holds another program's variables");
  expect(() => run(Object.freeze({}))).toThrow('state must be an object that the launch may write to');
});

test.each([
  ['this is no zebin', () => readZebin(new TextEncoder().encode('kernel void k() {}'), 'dg2')],
  ['the zebin is damaged: it ends inside', () => readZebin(kernel.zebin.subarray(0, 500), 'dg2')],
  ['the zebin has no code for adl; it is for dg2', () => readZebin(kernel.zebin, 'adl')],
  ["the kernel's platform must be one of", () => readZebin(kernel.zebin, 'gtx')],
  ['readZebin takes the bytes of a file, not String', () => readZebin('k.zebin', 'dg2')],
  ['the zebin has no kernel other', () => dispatch({ ...kernel, name: 'other' }, { global: [1], args: argsFor() })],
  ['packArgs is for abi=mesa', () => packArgs(kernel, { global: [1], args: {} })],
])('%s', (message, action) => {
  expect(action).toThrow(LaunchError);
  expect(action).toThrow(message);
});

test("a damaged file runs, or throws one of the simulator's errors", () => {
  let refused = 0;
  for (let seed = 0; seed < Number(process.env.FUZZ_RUNS ?? 200); seed++) {
    const dice = new Dice(seed);
    const bytes = kernel.zebin.slice();
    for (let edits = 0; edits < 3; edits++)
      bytes[dice.below(bytes.length)] = dice.pick([0, 1, 0x39, 0x78, dice.below(256)]);
    try {
      dispatch(readZebin(bytes, 'dg2').k, { global: [1], args: argsFor(), maxInstructions: 1000 });
    } catch (error) {
      if (!(error instanceof LaunchError || error instanceof SimulationError)) throw error;
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(50);
});
