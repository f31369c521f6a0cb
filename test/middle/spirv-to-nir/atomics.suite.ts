import { describe, expect, test } from 'vitest';
import { spirvToNir } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { printNir } from '../../../src/nir/print.ts';
import { launch, moduleOf, range } from './kernels.ts';

const ITEMS = 45;
const PLATFORMS = ['adl', 'dg2'];

const UPDATES = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  min: (x, y) => (x - y < 0 ? x : y),
  max: (x, y) => (x - y > 0 ? x : y),
};
const BITWISE = { and: (x, y) => x & y, or: (x, y) => x | y, xor: (x, y) => x ^ y };

/** Whether the updates can be put in one order in which each saw what the one before it left. */
function isOneHistory(initial, steps, last) {
  const sorted = (values) => values.map(String).sort();
  const [seen, left] = [steps.map(({ old }) => old), steps.map(({ next }) => next)];
  return String(sorted([...seen, last])) === String(sorted([initial, ...left]));
}

describe.each([
  ['int', Int32Array, (i) => ((i * 37) % 23) - 9],
  ['uint', Uint32Array, (i) => ((i * 37) % 23) - 9],
  ['long', BigInt64Array, (i) => BigInt(((i * 37) % 23) - 9) * 0x1_7654_3211n],
  ['ulong', BigUint64Array, (i) => BigInt(((i * 37) % 23) - 9) * 0x1_7654_3211n],
  ['float', Float32Array, (i) => ((i * 37) % 23) - 9.5],
  ['double', Float64Array, (i) => ((i * 37) % 23) - 9.5],
])('C11 atomics on %s', (type, View, valueAt) => {
  const arithmetic = { double: UPDATES, float: UPDATES }[type] ?? { ...UPDATES, ...BITWISE };
  const updates = [
    ...Object.entries(arithmetic).map(([name, update]) => [`atomic_fetch_${name}_explicit(p, x, ORDER)`, update]),
    ['atomic_exchange(p, x)', (_, x) => x],
    ['add_by_swapping(p, x)', UPDATES.add],
  ];
  const rowLength = ITEMS + 1;
  const source = `
    ${type} add_by_swapping(volatile atomic_${type} *p, ${type} x) {
      ${type} old = atomic_load_explicit(p, memory_order_acquire);
      while (!atomic_compare_exchange_weak(p, &old, old + x));
      return old;
    }
    #define ORDER memory_order_acq_rel, memory_scope_work_group
    kernel void run(global ${type} *out, global const ${type} *in, int is_local) {
      local atomic_${type} shared;
      int i = get_local_id(0);
      ${type} x = in[i];
      for (int row = 0; row < ${updates.length}; row++, out += ${rowLength}) {
        volatile atomic_${type} *p = is_local ? (atomic_${type} *)&shared : (atomic_${type} *)out + ${ITEMS};
        if (i == 0) atomic_store(p, in[${ITEMS}]);
        work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        ${updates.map(([code], row) => `if (row == ${row}) out[i] = ${code};`).join('\n')}
        work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (i == 0) out[${ITEMS}] = atomic_load(p);
      }
    }`;

  test('are indivisible in global and in local memory', async () => {
    const module = await moduleOf(source, { fp64: true });
    const operands = View.from(range(rowLength, valueAt));
    const runs = PLATFORMS.flatMap((platform) => [0, 1].map((isLocal) => ({ platform, isLocal })));
    const broken = runs.flatMap(({ platform, isLocal }) => {
      const args = [{ buffer: operands }, { bytes: Int32Array.of(isLocal) }];
      const out = launch(module, { out: new View(updates.length * rowLength), args, local: [ITEMS], platform });
      const holds = ([, update], row) => {
        const olds = out.slice(row * rowLength, (row + 1) * rowLength);
        const steps = range(ITEMS, (i) => ({ old: olds[i], next: View.of(update(olds[i], operands[i]))[0] }));
        return isOneHistory(operands[ITEMS], steps, olds[ITEMS]);
      };
      return updates.filter((each, row) => !holds(each, row)).map(([code]) => ({ code, platform, isLocal }));
    });
    expect(broken).toEqual([]);
  });
});

test("Mesa's atomic_min and atomic_max take floats", async () => {
  const module = await moduleOf(
    `${['min', 'max']
      .flatMap((pick) =>
        ['global', 'local'].map(
          (space) => `float __attribute__((overloadable)) atomic_${pick}(volatile ${space} float *, float);`,
        ),
      )
      .join('\n')}
    kernel void run(global float *out) {
      local float bounds[2];
      float x = get_local_id(0) * 37 % 23 - 9.5f;
      bounds[0] = bounds[1] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_min(bounds, x);
      atomic_max(bounds + 1, x);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_min(out, bounds[0] * get_group_id(0));
      atomic_max(out + 1, bounds[1] * get_group_id(0));
    }`,
    { flags: ['-cl-std=CL1.2'] },
  );
  for (const platform of PLATFORMS)
    expect(launch(module, { out: new Float32Array(2), local: [ITEMS], global: [3 * ITEMS], platform })).toEqual([
      -19, 25,
    ]);
});

test('a flag is a lock between work-groups', async () => {
  const module = await moduleOf(`
    kernel void run(global int *out) {
      if (get_sub_group_local_id() > 0) return;
      while (atomic_flag_test_and_set_explicit((global atomic_flag *)out, memory_order_acquire));
      out[1] += 1;
      atomic_flag_clear_explicit((global atomic_flag *)out, memory_order_release);
    }`);
  for (const platform of PLATFORMS)
    expect(launch(module, { out: new Int32Array(2), local: [40], global: [200], simd: 8, platform })).toEqual([0, 25]);
});

test('each memory order puts its fences around the access', async () => {
  const cases = {
    'atomic_store_explicit(p, 1, memory_order_relaxed)': 'store',
    'atomic_store_explicit(p, 1, memory_order_release)': 'barrier store',
    // Without the second fence, a later load could pass the store.
    'atomic_store(p, 1)': 'barrier store barrier',
    'atomic_load_explicit(p, memory_order_acquire)': 'load barrier',
    'atomic_fetch_add_explicit(p, 1, memory_order_relaxed)': 'atomic',
    'atomic_fetch_add_explicit(p, 1, memory_order_acq_rel)': 'barrier atomic barrier',
    'atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)': 'barrier',
    'mem_fence(CLK_LOCAL_MEM_FENCE)': 'barrier',
  };
  const kernels = Object.keys(cases).map((code, i) => `kernel void k${i}(global atomic_int *p) { ${code}; }`);
  const module = await moduleOf(kernels.join('\n'));
  const accesses = (i) =>
    printNir(spirvToNir(module, `k${i}`).shader).match(/barrier|(load|store)(?=_deref)|(?<=deref_)atomic/g);
  expect(kernels.map((_, i) => accesses(i).join(' '))).toEqual(Object.values(cases));
});
