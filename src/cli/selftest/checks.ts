/** How each kernel of selftest.cl is launched, and how its results are compared. */

import type { ZebinKernel } from '../../kernel/zebin-kernel.ts';
import type { Launch } from '../../launch/launch.ts';

export interface Check {
  readonly global: number[];
  readonly local: number[];
  /** How far apart two words may be. For floats that is in ULPs. */
  readonly tolerance: number;
  /** OpenCL's error from a device that lacks what the kernel needs, which no GPU of ours does. */
  readonly absentAs: string;
}

/** Groups of 72 items fill several threads at every width, and leave the last one partly empty. */
const USUAL: Check = { global: [36, 12], local: [12, 6], tolerance: 0, absentAs: 'CL_INVALID_KERNEL_NAME' };

const UNUSUAL: Record<string, Partial<Check>> = {
  ragged_groups: { global: [31, 11], absentAs: 'CL_INVALID_WORK_GROUP_SIZE' },
  // Its groups are those that 4 by 4 tiles fill.
  written_pixels: { local: [12, 4] },
  math_unit: { tolerance: 16 },
  filtered_pixels: { tolerance: 1 },
};

export const checkOf = (name: string): Check => ({ ...USUAL, ...UNUSUAL[name] });

export function newLaunch(kernel: ZebinKernel, { global, local }: Check): { launch: Launch; out: Uint32Array } {
  const out = new Uint32Array(4 * global[0] * global[1]);
  const random = out.map((_, i) => Math.imul(Math.imul(i + 1, 0x9e37_79b1) ^ (i << 15), 0x85eb_ca6b + 2 * i));
  const byName: Record<string, unknown> = {
    out,
    in: random,
    shared: { local: 4 * local[0] * local[1] },
    key: 0xfedc_ba98_7654_3210n,
    small: [1, -2, 3, -4],
    picture: { pixels: random.slice(0, 32 * 32), size: [32, 32], order: 'rgba', type: 'unormInt8' },
    canvas: { pixels: out, size: global, order: 'rgba', type: 'unsignedInt32' },
    repeating: { normalized: true, addressing: 'repeat', filter: 'nearest' },
  };
  const args = Object.fromEntries(kernel.args.map(({ name }) => [name, byName[name]]));
  return { out, launch: { global, local, offset: [5, 3], args } };
}

/** Says how `actual` differs from the simulator's words, if it does. */
export function difference(actual: Uint32Array, expected: Uint32Array, { tolerance }: Check): string | undefined {
  const wrong = [...expected.keys()].filter((i) => Math.abs(actual[i] - expected[i]) > tolerance);
  if (wrong.length === 0) return undefined;
  const [first] = wrong;
  const hex = (word: number): string => `0x${word.toString(16).padStart(8, '0')}`;
  const place = `out[${first >> 2}].${'xyzw'[first & 3]}`;
  return `${wrong.length} of ${expected.length} words; ${place} is ${hex(actual[first])}, not ${hex(expected[first])}`;
}
