/**
 * Finds the 64-bit values that can only point into one argument's buffer. It relies on what C promises: arithmetic
 * does not take a pointer from one buffer into another.
 */

import type { Instr } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

/** The offset of an argument, or one of the constants below. */
export type Origin = number;

const UNSET = -1;
/**
 * Made without any pointer argument, in rising order of doubt. `OPAQUE` may be some other address, such as one that was
 * loaded, and `NEGATED` may subtract one: a pointer plus that is a distance, which could then be added to anything.
 */
const [INDEX, OPAQUE, NEGATED] = [-2, -3, -4];
const MIXED = -5;

export const isBufferOrigin = (origin: Origin): boolean => origin >= 0;
const isInteger = (origin: Origin): boolean => origin <= INDEX && origin >= NEGATED;

function meet(a: Origin, b: Origin): Origin {
  if (a === UNSET || b === UNSET || a === b) return a === UNSET ? b : a;
  return isInteger(a) && isInteger(b) ? Math.min(a, b) : MIXED;
}

function add(a: Origin, b: Origin): Origin {
  const [pointer, step] = isBufferOrigin(a) ? [a, b] : [b, a];
  if (!isBufferOrigin(pointer)) return meet(a, b);
  return step === INDEX || step === OPAQUE ? pointer : MIXED;
}

const negate = (origin: Origin): Origin => (origin === INDEX ? INDEX : isInteger(origin) ? NEGATED : MIXED);

/** An address is never the result of these. */
const MAKES_INDEX = new Set<string>(['u2u64', 'i2i64', 'ishl', 'imul']);

/** The offset of the argument that an instruction loads whole, if it could be a pointer. */
export function argumentOffsetOf({ op, srcs, attrs, bitSize, components }: Instr): number | undefined {
  const isWhole = op === 'load_kernel_input' && srcs[0].isConst && bitSize === 64 && components === 1;
  return isWhole ? (attrs.base ?? 0) + srcs[0].low : undefined;
}

function derive(instr: Instr, from: Origin[], isPointer: (offset: number) => boolean): Origin {
  const { op, info, bitSize } = instr;
  if (op === 'phi') return from.reduce(meet);
  if (op === 'bcsel') return meet(from[1], from[2]);
  const offset = argumentOffsetOf(instr);
  if (offset !== undefined && isPointer(offset)) return offset;
  // A comparison, and what is loaded from memory, keep nothing of their sources.
  const kept = bitSize === 1 || (info.intrinsic?.addressSrc ?? -1) >= 0 ? [] : from;
  if (kept.includes(UNSET)) return UNSET;
  if (op === 'iadd') return add(from[0], from[1]);
  if (op === 'isub') return add(from[0], negate(from[1]));
  if (op === 'ineg' || op === 'inot') return negate(from[0]);
  if (!kept.every(isInteger)) return MIXED;
  return bitSize < 64 || MAKES_INDEX.has(op) ? INDEX : Math.min(OPAQUE, ...kept);
}

/** `isPointer` says which arguments, by their offset, are pointers. */
export function findPointerOrigins(fn: NirFunction, isPointer: (offset: number) => boolean): (value: Instr) => Origin {
  const origins = new Int32Array(fn.idCount).fill(UNSET);
  const originOf = (value: Instr): Origin => (value.isConst ? INDEX : (origins[value.id] ?? MIXED));
  for (let changed = true; changed; ) {
    changed = false;
    forEachInstr(fn.body, (instr) => {
      const origin = meet(origins[instr.id], derive(instr, instr.srcs.map(originOf), isPointer));
      changed ||= origin !== origins[instr.id];
      origins[instr.id] = origin;
    });
  }
  return originOf;
}
