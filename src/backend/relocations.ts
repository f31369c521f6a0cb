/** Within the compiler, a relocation is one small number. */

import { type Relocation, SEGMENTS, type Segment } from '../kernel/binary.ts';
import type { Builder } from '../nir/builder.ts';
import type { Instr } from '../nir/instr.ts';

const HALVES = ['low', 'high'] as const;

function relocationId(segment: Segment, half: Relocation['half']): number {
  return SEGMENTS.indexOf(segment) * HALVES.length + HALVES.indexOf(half);
}

export function relocationAt(offset: number, id: number): Relocation {
  return { offset, segment: SEGMENTS[Math.floor(id / HALVES.length)], half: HALVES[id % HALVES.length] };
}

export function segmentAddress(b: Builder, segment: Segment): Instr {
  const [low, high] = (['low', 'high'] as const).map((half) =>
    b.intrinsic('load_reloc_const_intel', [], { paramIdx: relocationId(segment, half) }, 32),
  );
  return b.alu('pack_64_2x32_split', low, high);
}
