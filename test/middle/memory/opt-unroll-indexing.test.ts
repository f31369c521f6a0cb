import { expect, test } from 'vitest';
import { optUnrollIndexing } from '../../../src/middle/memory/opt-unroll-indexing.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { emptyKernel } from '../../support/random-nir.ts';

/** The stores left of a loop that writes `array[index]`, where `array` has `bytes` bytes. */
function storesAfterUnrolling({ bytes = 16, limit = (b) => b.int(4), index = (_, counter) => counter }) {
  const { shader, b } = emptyKernel();
  const array = b.addressOf(b.local('array', bytes, 4));
  b.loop([b.int(0)], ([counter], breakIf) => {
    breakIf(b.alu('uge', counter, limit(b)));
    const address = b.alu('iadd', array, b.alu('ishl', b.u2u(index(b, counter), 64), 2));
    b.intrinsic('store_deref', [address, counter], { mode: 'function_temp', alignMul: 4 });
    return [b.alu('iadd', counter, 1)];
  });
  optUnrollIndexing(shader.entry);
  validateNir(shader, 'unrolling');
  let stores = 0;
  forEachInstr(shader.entry.body, ({ op }) => {
    if (op === 'store_deref') stores++;
  });
  return stores;
}

const unknown = (b) => b.intrinsic('load_shared', [b.int(0)], { alignMul: 4 }, 32);

test('a short loop that indexes a small private array is unrolled', () => {
  expect(storesAfterUnrolling({})).toBe(4);
});

test('each copy has a constant index, though both sides of an if step the counter', () => {
  const { shader, b } = emptyKernel();
  const array = b.addressOf(b.local('array', 64, 4));
  b.loop([b.int(0)], ([counter], breakIf) => {
    breakIf(b.alu('uge', counter, 16));
    const address = b.alu('iadd', array, b.alu('ishl', b.u2u(counter, 64), 2));
    b.intrinsic('store_deref', [address, counter], { mode: 'function_temp', alignMul: 4 });
    const step = () => [b.alu('iadd', counter, 1)];
    return b.ifElse(b.alu('ult', counter, 5), step, step);
  });
  optUnrollIndexing(shader.entry);
  const stored = [];
  forEachInstr(
    shader.entry.body,
    ({ op, srcs }) => op === 'store_deref' && stored.push(srcs[1].isConst && srcs[1].low),
  );
  expect(stored).toEqual(Array.from({ length: 16 }, (_, i) => i));
});

test.each([
  ['its count is unknown', { limit: unknown }],
  ['it is long', { bytes: 256, limit: (b) => b.int(100) }],
  ['its counter is not the index', { index: unknown }],
  ['the array is large', { bytes: 4096 }],
])('a loop stays when %s', (_, options) => {
  expect(storesAfterUnrolling(options)).toBe(1);
});
