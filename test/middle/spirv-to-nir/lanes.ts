import { expect } from 'vitest';
import { launch, moduleOf, range } from './kernels.ts';

export const value = (i) => ((i * 7) % 11) - 4;
const VALUE = '(int)(get_local_id(0) * 7 % 11) - 4';

/** Each case is `[code, oracle]`. An oracle gets the lane and its sub-group's work-item numbers. */
export async function expectLanes(cases, { simd, items, platform, setUp = '' }) {
  const module = await moduleOf(
    `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __attribute__((intel_reqd_sub_group_size(${simd}))) kernel void run(global long *out) {
      int x = ${VALUE};
      uint lane = get_sub_group_local_id();
      ${setUp}
      ${cases.map(([code], k) => `out[${k * items} + get_local_id(0)] = ${code};`).join('\n')}
    }`,
    { fp64: true },
  );
  const out = launch(module, { out: new BigInt64Array(cases.length * items), local: [items], platform }).map(Number);
  const members = (i) => range(items).slice(i - (i % simd), i - (i % simd) + simd);
  const actual = cases.map(([code], k) => [code, out.slice(k * items, (k + 1) * items).join(' ')]);
  expect(actual).toEqual(
    cases.map(([code, oracle]) => [code, range(items, (i) => oracle(i % simd, members(i))).join(' ')]),
  );
}
