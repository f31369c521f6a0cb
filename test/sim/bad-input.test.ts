/** Whatever `dispatch` is given, it finishes or throws one of its own errors. FUZZ_RUNS sets the inputs of each test. */

import { expect, test } from 'vitest';
import { dispatch, LaunchError, packArgs, SimulationError } from '../../src/entries/sim.ts';
import { Dice } from '../support/dice.ts';
import { SCALAR_ARRAYS } from '../support/scalar-arrays.ts';
import { compileCases } from './compiled.ts';

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);

function detached(View) {
  const view = new View(new ArrayBuffer(8));
  structuredClone(view.buffer, { transfer: [view.buffer] });
  return view;
}

// biome-ignore format: a table
const ODD_VALUES = [
  undefined, null, true, '', '8', Symbol('odd'), () => 1, 0, 1, -1, 3, 1.5, 130, 2 ** 32, 2 ** 53, Number.NaN, Infinity,
  1n, -(2n ** 70n), [], [0], [2], [-1], [1n], [null], new Array(2), [1, 2, 3], [1, 2, 3, 4], [[1]], {}, Object.create(null),
  { local: 1e12 }, { local: '4' }, { local: 16 }, { buffer: 1 }, { bytes: [] }, { buffer: new Uint8Array(1) }, new Map(),
  new ArrayBuffer(8), new Uint8Array(0), new Float32Array(3), new BigInt64Array(1), new DataView(new ArrayBuffer(4)),
  detached(Uint32Array), detached(DataView), { bytes: detached(DataView) },
];

/** A copy in which one value, at any depth, is odd or missing. */
function spoil(value, dice, depth = 0) {
  const keys = Object(value) === value && !ArrayBuffer.isView(value) ? Object.keys(value) : [];
  if (keys.length === 0 || dice.oneIn(depth ? 4 : 50)) return dice.pick(ODD_VALUES);
  const key = dice.pick(keys);
  return Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: spoil(value[key], dice, depth + 1) });
}

function damage(code, dice) {
  const damaged = Uint8Array.from(code);
  for (let flips = 1 + dice.below(3); flips > 0; flips--) damaged[dice.below(code.length)] ^= 1 << dice.below(8);
  return dice.oneIn(10) ? damaged.subarray(0, dice.below(code.length)) : damaged;
}

function sampleOf(layout) {
  if (layout.fields) return Object.fromEntries(layout.fields.map((field) => [field.name, sampleOf(field.layout)]));
  return layout.length
    ? Array.from({ length: layout.length }, () => (layout.element ? sampleOf(layout.element) : 2))
    : 2;
}

/** One small work-group, with arguments by name or by position. */
function launchFor({ progData, args }, byName) {
  const values = args.map(({ addressSpace, layout, size }) => {
    if (addressSpace === 'local') return { local: 1024 };
    if (addressSpace === 'private') return byName ? sampleOf(layout) : { bytes: new Uint8Array(size).fill(2, 0, 1) };
    const buffer = new (SCALAR_ARRAYS[layout.scalar] ?? Uint32Array)(2048);
    return byName ? buffer : { buffer };
  });
  const local = progData.localSize[0] ? progData.localSize : [8];
  const named = Object.fromEntries(args.map(({ name }, i) => [name, values[i]]));
  return { global: local, local, offset: [0], seed: 1, maxInstructions: 3000, args: byName ? named : values };
}

const names = ['saxpy', 'reduce_sum', 'crc32', 'irreducible', 'packed_records', 'subgroup_shuffle', 'stack_machine'];
const kernels = (await compileCases(names)).map(({ kernel }) => kernel);

test('the launches are sound before they are spoilt', () => {
  for (const kernel of kernels) {
    for (const byName of [false, true]) expect(dispatch(kernel, launchFor(kernel, byName)).sends).toBeGreaterThan(0);
  }
});

test.each([
  ['damaged machine code', (kernel, launch, dice) => dispatch({ ...kernel, code: damage(kernel.code, dice) }, launch)],
  ['a malformed kernel', (kernel, launch, dice) => dispatch(spoil(kernel, dice), launch)],
  ['a malformed launch', (kernel, launch, dice) => dispatch(kernel, spoil(launch, dice))],
  [
    'malformed arguments',
    (kernel, launch, dice) =>
      (dice.oneIn(9) ? packArgs : dispatch)(kernel, { ...launch, args: spoil(launch.args, dice) }),
  ],
])('%s', (_, run) => {
  const strangers = new Map();
  let refused = 0;
  for (let seed = 0; seed < RUNS; seed++) {
    const dice = new Dice(seed);
    const kernel = dice.pick(kernels);
    try {
      run(kernel, launchFor(kernel, dice.oneIn(2)), dice);
    } catch (error) {
      if (error instanceof LaunchError || error instanceof SimulationError) refused++;
      else
        strangers.set(
          error.stack
            .split('\n', 3)
            .join()
            .replace(/\d+\b(?![:)])/g, ''),
          seed,
        );
    }
  }
  expect([...strangers]).toEqual([]);
  expect(refused).toBeGreaterThan(RUNS / 4);
});
