import { read, scalarsOf } from '../launch/columns.ts';
import type { Memory } from '../launch/read-launch.ts';

export const lengthOf = ({ bytes, element }: Memory): number => bytes.length / element.bytes;

/** For each of the first four scalars of an element, its value in every element. */
export function seriesOf(memory: Memory): Float64Array[] {
  const view = new DataView(memory.bytes.buffer);
  return scalarsOf(memory.element)
    .slice(0, 4)
    .map(({ scalar, offset }) =>
      Float64Array.from({ length: lengthOf(memory) }, (_, i) =>
        Number(read(view, i * memory.element.bytes + offset, scalar)),
      ),
    );
}

/** The least and the greatest of the finite values. */
export function rangeOf(series: Float64Array[]): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const values of series) {
    for (const value of values.filter(Number.isFinite)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  return least <= most ? [least, most] : [0, 0];
}
