/** Addresses, loads and stores. */

import { MemoryAccess } from '../../spirv/enums.ts';
import { Op } from '../../spirv/op.ts';
import { unsupported } from '../../support/errors.ts';
import {
  bitsOf,
  I8,
  type IntType,
  intType,
  isComposite,
  memberOffset,
  memberType,
  memberTypes,
  type PointerType,
  type SequenceType,
  type StructType,
  scalarBitsOf,
  sizeOf,
  type Type,
} from '../llvm/types.ts';
import { binary, binaryWith, bitcast, bitField, concatenate, resize } from './arithmetic.ts';
import { compose, membersOf } from './composites.ts';
import type { Emitter } from './emitter.ts';
import { isBoolean, isLegal, isStorable, single, type Val } from './legal-types.ts';

export interface Access {
  readonly pointer: Val;
  readonly alignment: number;
  readonly isVolatile: boolean;
}

export function memoryOperands({ alignment, isVolatile }: Access): number[] {
  return [MemoryAccess.Aligned | (isVolatile ? MemoryAccess.Volatile : 0), alignment];
}

function accessChain(e: Emitter, opcode: number, base: Val, from: Type, to: Type, indices: number[]): Val {
  const typeId = e.module.pointerTo((base.type as PointerType).addressSpace, to);
  return single(base.type, e.withTypeId(opcode, typeId, [e.pointer(base, from), ...indices]));
}

/** The part of an access that starts `offset` bytes in. */
export function accessAt(e: Emitter, access: Access, offset: number): Access {
  if (offset === 0) return access;
  const pointer = accessChain(
    e,
    Op.InBoundsPtrAccessChain,
    access.pointer,
    I8,
    I8,
    e.constant(e.module.sizeType, offset).ids,
  );
  return { ...access, pointer, alignment: Math.min(access.alignment, offset & -offset) };
}

/** `getelementptr`: the first index steps over whole `elementType`s, and the rest go into one. */
export function elementAddress(e: Emitter, elementType: Type, base: Val, indices: Val[], inBounds: boolean): Val {
  if ([base, ...indices].some((operand) => operand.type.kind === 'vector')) throw unsupported('vectors of addresses');
  if (indices.length === 0) return base;
  const opcode = inBounds ? Op.InBoundsPtrAccessChain : Op.PtrAccessChain;
  const types = [elementType];
  for (const index of indices.slice(1))
    types.push(memberType(types.at(-1) as StructType | SequenceType, e.known(index) ?? 0));
  const isField = (i: number) => i > 0 && types[i - 1].kind === 'struct';

  if (isStorable(elementType)) {
    const ids = indices.map((index, i) => (isField(i) ? index : resize(e, index, e.module.sizeType, true)).ids[0]);
    return accessChain(e, opcode, base, elementType, types.at(-1)!, ids);
  }
  const offsets = indices.map((index, i) =>
    isField(i)
      ? e.constant(e.module.sizeType, memberOffset(types[i - 1] as StructType, e.known(index)!))
      : binaryWith(e, 'mul', resize(e, index, e.module.sizeType, true), sizeOf(types[i])),
  );
  return accessChain(e, opcode, base, I8, I8, offsets.reduce((sum, offset) => binary(e, 'add', sum, offset)).ids);
}

/** Whether memory holds the value as one string of bits, and not member by member. */
function isBitString(type: Type): boolean {
  return !isComposite(type) || (type.kind === 'vector' && scalarBitsOf(type) !== 8 * sizeOf(type.element));
}

/** Splits the bytes of an odd integer into legal ones, largest first. */
function integerPieces(type: Type): { offset: number; type: IntType }[] {
  const size = Math.ceil(bitsOf(type) / 8);
  const pieces = [];
  for (let offset = 0, bytes = 8; offset < size; offset += bytes) {
    while (bytes > size - offset) bytes /= 2;
    pieces.push({ offset, type: intType(8 * bytes) });
  }
  return pieces;
}

export function load(e: Emitter, access: Access, type: Type): Val {
  if (isLegal(type) && !isBoolean(type))
    return e.value(Op.Load, type, e.pointer(access.pointer, type), ...memoryOperands(access));
  if (isComposite(type) && !isBitString(type)) {
    return compose(
      e,
      type,
      memberTypes(type).map((member, i) => load(e, accessAt(e, access, memberOffset(type, i)), member)),
    );
  }
  const pieces = integerPieces(type).map((piece) => load(e, accessAt(e, access, piece.offset), piece.type));
  return bitcast(e, concatenate(e, pieces, intType(bitsOf(type))), type);
}

export function store(e: Emitter, access: Access, value: Val): void {
  const { type } = value;
  if (isLegal(type) && !isBoolean(type)) {
    e.statement(Op.Store, [e.pointer(access.pointer, type), ...e.canonical(value), ...memoryOperands(access)]);
  } else if (isComposite(type) && !isBitString(type)) {
    for (const [i, member] of membersOf(e, value).entries())
      store(e, accessAt(e, access, memberOffset(type, i)), member);
  } else {
    const bits = bitcast(e, value, intType(bitsOf(type)));
    for (const piece of integerPieces(type)) {
      store(e, accessAt(e, access, piece.offset), bitField(e, bits, 8 * piece.offset, piece.type));
    }
  }
}
