/** Within the compiler, a relocation is one small number. */

import { type Relocation, SEGMENTS, type Segment } from '../kernel/binary.ts';

const HALVES = ['low', 'high'] as const;

export function relocationId(segment: Segment, half: Relocation['half']): number {
  return SEGMENTS.indexOf(segment) * HALVES.length + HALVES.indexOf(half);
}

export function relocationAt(offset: number, id: number): Relocation {
  return { offset, segment: SEGMENTS[Math.floor(id / HALVES.length)], half: HALVES[id % HALVES.length] };
}
