/** Instructions that move data: selections, shuffles, and vector loads and stores. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { convert, ROUNDINGS } from './convert.ts';
import { type Expansion, mapComponents } from './expansion.ts';

const select: Expansion = (b, args, { components }) =>
  mapComponents(b, args, (_, ifClear, ifSet, test) =>
    b.alu('bcsel', b.alu(components === 1 ? 'ine' : 'ilt', test, 0), ifSet, ifClear),
  );

/** Halves the candidates by each bit of `index` in turn, from `firstBit` up. */
function selectByBits(b: Builder, candidates: Instr[], index: Instr, firstBit: number): Instr {
  if (candidates.length === 1) return candidates[0];
  const isSet = b.alu('ine', b.alu('iand', index, firstBit), 0);
  const halved = Array.from({ length: Math.ceil(candidates.length / 2) }, (_, i) =>
    b.alu('bcsel', isSet, candidates[2 * i + 1] ?? candidates[2 * i], candidates[2 * i]),
  );
  return selectByBits(b, halved, index, 2 * firstBit);
}

/** Narrow elements are packed into words, so that a shift stands for the first one or two rounds of selection. */
const shuffle: Expansion = (b, args, { bitSize }) => {
  const elements = args.slice(0, -1).flatMap((source) => b.channels(source));
  const words = b.repack(elements, Math.max(bitSize, 32));
  const perWord = words[0].bitSize / bitSize;
  return mapComponents(b, args.slice(-1), (_, mask) => {
    if (mask.isConst) return elements[mask.low % elements.length];
    const index = b.u2u(mask, 32);
    const word = selectByBits(b, words, index, perWord);
    if (perWord === 1) return word;
    const place = b.alu('iand', index, Math.min(perWord, elements.length) - 1);
    return b.u2u(b.alu('ushr', word, b.alu('ishl', place, Math.log2(bitSize))), bitSize);
  });
};

interface Layout {
  /** Memory holds halves, whatever the value's type. */
  isHalf: boolean;
  /** The address is aligned as the whole vector is, and three components take the room of four. */
  isAligned: boolean;
}

function locate(b: Builder, pointer: Instr, index: Instr, components: number, bitSize: number, { isAligned }: Layout) {
  const strideBytes = (isAligned && components === 3 ? 4 : components) * (bitSize / 8);
  const address = b.alu('iadd', pointer, b.alu('imul', b.u2u(index, pointer.bitSize), strideBytes));
  return { address, alignBytes: isAligned ? strideBytes : bitSize / 8 };
}

function load(layout: Layout): Expansion {
  return (b, [index, pointer], { components, bitSize, memory }) => {
    const storedBits = layout.isHalf ? 16 : bitSize;
    const { address, alignBytes } = locate(b, pointer, index, components, storedBits, layout);
    const stored = memory.load(address, components, storedBits, alignBytes);
    return layout.isHalf ? convert(b, stored, { from: 'float', to: 'float', bitSize }) : stored;
  };
}

function store(layout: Layout): Expansion {
  return (b, [value, index, pointer], { literals: [mode = 0], memory }) => {
    const rounding = ROUNDINGS[mode];
    const stored = layout.isHalf ? convert(b, value, { from: 'float', to: 'float', bitSize: 16, rounding }) : value;
    const { address, alignBytes } = locate(b, pointer, index, stored.components, stored.bitSize, layout);
    memory.store(address, stored, alignBytes);
    return null;
  };
}

const PLAIN: Layout = { isHalf: false, isAligned: false };
const HALVES: Layout = { isHalf: true, isAligned: false };
const ALIGNED_HALVES: Layout = { isHalf: true, isAligned: true };

export const VECTORS: Record<string, Expansion> = {
  select,
  bitselect: (b, args) =>
    mapComponents(b, args, (_, ifClear, ifSet, mask) => b.alu('bitfield_select', mask, ifSet, ifClear)),
  shuffle,
  shuffle2: shuffle,
  vloadn: load(PLAIN),
  vload_half: load(HALVES),
  vload_halfn: load(HALVES),
  vloada_halfn: load(ALIGNED_HALVES),
  vstoren: store(PLAIN),
  vstore_half: store(HALVES),
  vstore_half_r: store(HALVES),
  vstore_halfn: store(HALVES),
  vstore_halfn_r: store(HALVES),
  vstorea_halfn: store(ALIGNED_HALVES),
  vstorea_halfn_r: store(ALIGNED_HALVES),
  // Only a hint.
  prefetch: () => null,
};
