/** Turns `memcpy_deref` into loads and stores. Filling memory is a copy from a constant, whose loads then fold. */

import type { Builder } from '../../nir/builder.ts';
import { type Attrs, attrsAtOffset, type Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';

const CHUNK_BYTES = 16;
/** Loads cannot pass the stores between them, so this many go first and wait for memory together. */
const CHUNKS_IN_FLIGHT = 4;
const MAX_UNROLLED_BYTES = 256;
/** A private variable can only become SSA values if its copies are unrolled. */
const MAX_UNROLLED_PRIVATE_BYTES = 1024;

interface Side {
  readonly address: Instr;
  readonly attrs: Attrs;
}

function sidesOf({ srcs, attrs }: Instr): [to: Side, from: Side] {
  const { mode, alignMul = 1, srcMode, srcAlignMul = 1, access = 0 } = attrs;
  return [
    { address: srcs[0], attrs: { mode, alignMul, access } },
    { address: srcs[1], attrs: { mode: srcMode, alignMul: srcAlignMul, access } },
  ];
}

/** A side moved on by `offset`, a multiple of `step`. */
function advanced(b: Builder, { address, attrs }: Side, offset: Instr, step: number): Side {
  return {
    address: b.alu('iadd', address, b.u2u(offset, 64)),
    attrs: { ...attrs, alignMul: Math.min(attrs.alignMul!, step) },
  };
}

function copyBytes(b: Builder, [to, from]: Side[], start: number, end: number): void {
  for (let offset = start; offset < end; ) {
    const loaded: [number, Instr][] = [];
    while (offset < end && loaded.length < CHUNKS_IN_FLIGHT) {
      const room = Math.min(end - offset, CHUNK_BYTES);
      const unit = room >= 4 ? 4 : room >= 2 ? 2 : 1;
      const count = unit === 4 ? room >> 2 : 1;
      const address = b.addOffset(from.address, offset);
      loaded.push([offset, b.intrinsic('load_deref', [address], attrsAtOffset(from.attrs, offset), unit * 8, count)]);
      offset += unit * count;
    }
    for (const [at, value] of loaded) {
      b.intrinsic('store_deref', [b.addOffset(to.address, at), value], attrsAtOffset(to.attrs, at));
    }
  }
}

/** Copies `step` bytes at a time from `start` to `end`, which are multiples of it. */
function copyInLoop(b: Builder, sides: Side[], start: Instr, end: Instr, step: number): void {
  b.loop([start], ([offset], breakIf) => {
    breakIf(b.alu('uge', offset, end));
    copyBytes(
      b,
      sides.map((side) => advanced(b, side, offset, step)),
      0,
      step,
    );
    return [b.alu('iadd', offset, step)];
  });
}

function lowerCopy(b: Builder, copy: Instr): void {
  const sides = sidesOf(copy);
  const bytes = copy.srcs[2];
  const isNarrow = bytes.isConst ? bytes.value < 2n ** 31n : bytes.op === 'u2u64' && bytes.srcs[0].bitSize <= 32;
  const isGlobal = sides.every(({ attrs }) => attrs.mode !== 'function_temp' && attrs.mode !== 'mem_shared');
  const size = isNarrow || !isGlobal ? b.u2u(bytes, 32) : bytes;
  const isAligned = sides.every(({ attrs }) => attrs.alignMul! >= 4);
  const steps = bytes.isConst ? [CHUNK_BYTES] : isAligned ? [CHUNK_BYTES, 4, 1] : [4, 1];
  let done = b.int(0, size.bitSize);
  for (const step of steps) {
    const end = b.alu('iand', size, -step);
    copyInLoop(b, sides, done, end, step);
    done = end;
  }
  if (!bytes.isConst) return;
  copyBytes(
    b,
    sides.map((side) => advanced(b, side, done, CHUNK_BYTES)),
    0,
    bytes.low % CHUNK_BYTES,
  );
}

function isShort({ srcs, attrs }: Instr): boolean {
  const isPrivate = attrs.mode === 'function_temp' || attrs.srcMode === 'function_temp';
  return srcs[2].isConst && srcs[2].value <= (isPrivate ? MAX_UNROLLED_PRIVATE_BYTES : MAX_UNROLLED_BYTES);
}

/** Unrolls short copies. The others are left, as their size may yet turn out to be a constant. */
export function lowerShortCopies(fn: NirFunction): boolean {
  return rewrite(fn, (b, instr) => {
    if (instr.op !== 'memcpy_deref' || !isShort(instr)) return undefined;
    copyBytes(b, sidesOf(instr), 0, instr.srcs[2].low);
    return null;
  });
}

export function lowerCopies(fn: NirFunction): boolean {
  return rewrite(fn, (b, instr) => {
    if (instr.op !== 'memcpy_deref') return undefined;
    if (isShort(instr)) copyBytes(b, sidesOf(instr), 0, instr.srcs[2].low);
    else lowerCopy(b, instr);
    return null;
  });
}
