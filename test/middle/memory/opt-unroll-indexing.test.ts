import { expect, test } from 'vitest';
import { ABIS } from '../../../src/abi/abis.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { optUnrollIndexing } from '../../../src/middle/memory/opt-unroll-indexing.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { compileKernel } from '../../../src/pipeline/compile-kernel.ts';
import { emptyKernel } from '../../support/random-nir.ts';
import { launch, moduleOf, range } from '../spirv-to-nir/kernels.ts';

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

const ORDER = range(48, (i) => (i * 29 + 5) % 48);

test.each([
  ['a constant table', 'int j = ORDER[i];', (i) => ORDER[i]],
  [
    'a branch',
    'int j; if (i < 20) { j = 2 * i; x = x / 3 + *out; } else { j = (7 * i) % 48; x = x / 5 ^ out[1]; }',
    null,
  ],
])('an index that comes from the counter through %s leaves nothing in scratch', async (_, pick, indexOf) => {
  const module = await moduleOf(`constant uchar ORDER[48] = {${ORDER}};
    kernel void run(global uint *out) {
      uint a[48], x = out[48 + get_global_id(0)];
      for (int i = 0; i < 48; i++) a[i] = out[i] + x;
      for (int i = 0; i < 48; i++) { ${pick} uint old = a[j]; a[j] = x; x = rotate(old, 5u) + (x ^ x >> 3) * 9; }
      for (int i = 0; i < 48; i++) out[i] = a[i];
    }`);
  const input = range(49, (i) => 1000 * i + 7);
  let x = input[48];
  const a = input.map((word, i) => (i < 48 ? word + x : word));
  for (let i = 0; i < 48; i++) {
    const j = indexOf?.(i) ?? (i < 20 ? 2 * i : (7 * i) % 48);
    if (!indexOf) x = (i < 20 ? Math.floor(x / 3) + input[0] : Math.floor(x / 5) ^ input[1]) >>> 0;
    const old = a[j];
    a[j] = x;
    x = (((old << 5) | (old >>> 27)) + Math.imul(x ^ (x >>> 3), 9)) >>> 0;
  }
  expect(launch(module, { out: Uint32Array.from(input) })).toEqual(a);
  const { prepared } = compileKernel(module, 'run', { target: targetFor('adl'), abi: ABIS.mesa });
  expect(prepared.info.scratchSize).toBe(0);
});
