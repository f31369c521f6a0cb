/** `memcpy`, `memset` and `memmove`. SPIR-V has only the first: the others become stores, or calls to small loops. */

import { Op } from '../../spirv/op.ts';
import type { Instruction, LlvmFunction } from '../llvm/ir.ts';
import {
  ADDRESS_SPACE,
  I8,
  I32,
  intType,
  type PointerType,
  pointerType,
  type Type,
  vectorType,
} from '../llvm/types.ts';
import { binaryWith, castAddressSpace, resize } from './arithmetic.ts';
import { splat } from './composites.ts';
import type { Emitter } from './emitter.ts';
import { fillLoop, moveLoop } from './helper-loops.ts';
import type { Val } from './legal-types.ts';
import { type Access, accessAt, load, memoryOperands, store } from './memory.ts';

/** Calls a function that is not in the user's module. */
export type CallHelper = (helper: LlvmFunction, args: Val[]) => void;

/** More accesses than this are left to a loop. */
const MAX_UNROLLED_ACCESSES = 32;

const spaceOf = (pointer: Val): number => (pointer.type as PointerType).addressSpace;

/** The widest accesses that cover `size` bytes, or null if they are too many or the size is not a constant. */
function unrolledAccesses(size: number | undefined, alignment: number): { offset: number; type: Type }[] | null {
  if (size === undefined) return null;
  const accesses = [];
  for (let offset = 0, bytes = Math.min(alignment, 16); offset < size; offset += bytes) {
    while (bytes > size - offset) bytes /= 2;
    accesses.push({ offset, type: bytes > 4 ? vectorType(I32, bytes / 4) : intType(8 * bytes) });
    if (accesses.length > MAX_UNROLLED_ACCESSES) return null;
  }
  return accesses;
}

/** A value of `type` whose every byte is `byte`. */
function repeated(e: Emitter, byte: Val, type: Type): Val {
  const known = e.known(byte);
  if (known !== undefined) return e.constant(type, known * 0x0101_0101);
  const word = binaryWith(e, 'mul', resize(e, byte, I32), 0x0101_0101);
  return type.kind === 'vector' ? splat(e, type, word) : resize(e, word, type);
}

function fill(e: Emitter, target: Access, byte: Val, size: Val, callHelper: CallHelper): void {
  const { sizeType } = e.module;
  const known = e.known(size);
  const accesses = unrolledAccesses(known, target.alignment);
  if (accesses) {
    for (const { offset, type } of accesses) store(e, accessAt(e, target, offset), repeated(e, byte, type));
  } else if (known !== undefined && known % 4 === 0 && target.alignment >= 4) {
    callHelper(fillLoop(spaceOf(target.pointer), I32, sizeType), [
      target.pointer,
      repeated(e, byte, I32),
      e.constant(sizeType, known / 4),
    ]);
  } else {
    callHelper(fillLoop(spaceOf(target.pointer), I8, sizeType), [target.pointer, byte, resize(e, size, sizeType)]);
  }
}

function copy(e: Emitter, target: Access, source: Access, size: Val): void {
  if (e.known(size) === 0) return;
  e.statement(Op.CopyMemorySized, [
    ...e.canonical(target.pointer),
    ...e.canonical(source.pointer),
    size.ids[0],
    ...memoryOperands(target),
  ]);
}

function move(e: Emitter, target: Access, source: Access, size: Val, callHelper: CallHelper): void {
  const { sizeType } = e.module;
  const spaces = [spaceOf(target.pointer), spaceOf(source.pointer)];
  const mayOverlap =
    spaces[0] === spaces[1] || (spaces.includes(ADDRESS_SPACE.generic) && spaces[1] !== ADDRESS_SPACE.constant);
  const accesses = unrolledAccesses(e.known(size), target.alignment);
  if (!mayOverlap) {
    copy(e, target, source, size);
  } else if (accesses) {
    const values = accesses.map(({ offset, type }) => load(e, accessAt(e, source, offset), type));
    for (const [i, { offset }] of accesses.entries()) store(e, accessAt(e, target, offset), values[i]);
  } else {
    const common = pointerType(spaces[0] === spaces[1] ? spaces[0] : ADDRESS_SPACE.generic);
    const pointers = [target, source].map(({ pointer }) => castAddressSpace(e, pointer, common));
    callHelper(moveLoop(common.addressSpace, sizeType), [...pointers, resize(e, size, sizeType)]);
  }
}

/** Returns whether `name` is one of these intrinsics. */
export function translateMemoryIntrinsic(
  e: Emitter,
  name: string,
  call: Instruction,
  args: Val[],
  callHelper: CallHelper,
): boolean {
  const kind = /^llvm\.mem(cpy|set|move)\./.exec(name)?.[1];
  if (!kind) return false;
  const [to, from, size, isVolatile] = args;
  const access = (pointer: Val): Access => ({
    pointer,
    alignment: call.alignment,
    isVolatile: e.known(isVolatile) === 1,
  });
  if (kind === 'set') fill(e, access(to), from, size, callHelper);
  else if (kind === 'cpy') copy(e, access(to), access(from), size);
  else move(e, access(to), access(from), size, callHelper);
  return true;
}
