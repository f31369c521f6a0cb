/** Local ids as a runtime, or the hardware, lays them out for a thread: a word for each lane, one axis after another. */

import { alignUp } from '../support/align-up.ts';

export interface LocalIdLayout {
  local: readonly number[];
  simd: number;
  /** How many axes the kernel asks for, from x on. */
  axes: number;
  /** The axes from the fastest to the slowest. */
  walkOrder: readonly number[];
  grfBytes: number;
}

/** The orders in which the hardware can count, by the number that a walker has for each. */
// biome-ignore format: a table
export const WALK_ORDERS: readonly (readonly number[])[] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];

/** Each axis fills whole registers. */
export const localIdAxisBytes = (simd: number, grfBytes: number): number => alignUp(2 * simd, grfBytes);

export function localIds({ local, simd, axes, walkOrder, grfBytes }: LocalIdLayout, thread: number): Uint8Array {
  const axisBytes = localIdAxisBytes(simd, grfBytes);
  const view = new DataView(new ArrayBuffer(axes * axisBytes));
  for (let lane = 0; lane < simd; lane++) {
    let rest = thread * simd + lane;
    for (const axis of walkOrder) {
      if (axis < axes) view.setUint16(axis * axisBytes + 2 * lane, rest % local[axis], true);
      rest = Math.floor(rest / local[axis]);
    }
  }
  return new Uint8Array(view.buffer);
}
