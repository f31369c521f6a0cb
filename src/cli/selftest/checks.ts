/** How each kernel of selftest.cl is launched, and how its results are compared. */

import type { Launch } from '../../launch/launch.ts';

export interface Check {
  readonly global: number[];
  /** How far apart the bits of two floats may be. The rest must be equal. */
  readonly ulps: number;
  /** OpenCL's error from a device that lacks what the kernel needs, which no GPU of ours does. */
  readonly absentAs?: string;
}

/** Groups of 72 items fill several threads at every width, and leave the last one partly empty. */
const LOCAL = [12, 6];
const USUAL: Check = { global: [36, 12], ulps: 0 };

const UNUSUAL: Record<string, Partial<Check>> = {
  ragged_groups: { global: [31, 11], absentAs: 'CL_INVALID_WORK_GROUP_SIZE' },
  math_unit: { ulps: 16 },
  sub_groups: { absentAs: 'CL_INVALID_KERNEL_NAME' },
};

export const checkOf = (name: string): Check => ({ ...USUAL, ...UNUSUAL[name] });

export function newLaunch({ global }: Check): { launch: Launch; out: Uint32Array } {
  const out = new Uint32Array(4 * global[0] * global[1]);
  const random = out.map((_, i) => Math.imul(Math.imul(i + 1, 0x9e37_79b1) ^ (i << 15), 0x85eb_ca6b + 2 * i));
  const shared = { local: 4 * LOCAL[0] * LOCAL[1] };
  const args = { out, in: random, shared, key: 0xfedc_ba98_7654_3210n, small: [1, -2, 3, -4] };
  return { out, launch: { global, local: LOCAL, offset: [5, 3], args } };
}

/** Says how `actual` differs from the simulator's words, if it does. */
export function difference(actual: Uint32Array, expected: Uint32Array, { ulps }: Check): string | undefined {
  const wrong = [...expected.keys()].filter((i) => Math.abs(actual[i] - expected[i]) > ulps);
  if (wrong.length === 0) return undefined;
  const [first] = wrong;
  const hex = (word: number): string => `0x${word.toString(16).padStart(8, '0')}`;
  const place = `out[${first >> 2}].${'xyzw'[first & 3]}`;
  return `${wrong.length} of ${expected.length} words; ${place} is ${hex(actual[first])}, not ${hex(expected[first])}`;
}
