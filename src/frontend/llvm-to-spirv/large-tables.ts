/**
 * SPIR-V takes an instruction for each different value of a table. A large one is therefore written as 16-bit units, of
 * which there are few. Pointers are cast at each access, so only its bytes matter.
 */

import { Op } from '../../spirv/op.ts';
import type { Value } from '../llvm/ir.ts';
import { arrayType, intType, isComposite, memberOffset, sizeOf, structType, type Type } from '../llvm/types.ts';
import type { ModuleBuilder } from './module-builder.ts';

/** One SPIR-V instruction holds at most 65,535 words. */
export const MAX_MEMBERS = 32_768;
export const LARGE_TABLE_BYTES: number = 1 << 18;

/** Returns false at what is not known as bytes: an address, or a vector of odd integers. */
function writeValue(view: DataView, value: Value, offset: number): boolean {
  const { type } = value;
  if (value.kind === 'composite' && value.integers) {
    const { buffer, byteOffset, byteLength } = value.integers;
    new Uint8Array(view.buffer).set(new Uint8Array(buffer, byteOffset, byteLength), offset);
    return true;
  }
  if (value.kind === 'composite' && isComposite(type)) {
    return value.members.every((member, i) => writeValue(view, member, offset + memberOffset(type, i)));
  }
  if (value.kind !== 'bits') return value.kind === 'zero' || value.kind === 'undef';
  const bits = 'bits' in type ? type.bits : 0;
  if (bits === 8) view.setUint8(offset, Number(value.bits));
  else if (bits === 16) view.setUint16(offset, Number(value.bits), true);
  else if (bits === 32) view.setUint32(offset, Number(value.bits), true);
  else if (bits === 64) view.setBigUint64(offset, value.bits, true);
  else return false;
  return true;
}

/** Zeros take no room in SPIR-V, so a table that is mostly those stays as it is. */
function spelledBytes(value: Value): number {
  if (value.kind === 'composite' && value.integers) return value.integers.byteLength;
  if (value.kind === 'composite') return value.members.reduce((sum, member) => sum + spelledBytes(member), 0);
  return value.kind === 'bits' ? sizeOf(value.type) : 0;
}

/** The type and the id of a constant with the bytes of `value`, if that is a large table of plain data. */
export function declareLargeTable(builder: ModuleBuilder, value: Value): { type: Type; id: number } | undefined {
  const size = sizeOf(value.type);
  if (size < LARGE_TABLE_BYTES || spelledBytes(value) < size / 4) return undefined;
  const view = new DataView(new ArrayBuffer(size));
  if (!writeValue(view, value, 0)) return undefined;

  const unitBytes = size % 2 === 0 ? 2 : 1;
  const unit = intType(8 * unitBytes);
  const unitTypeId = builder.type(unit);
  const unitIds = new Uint32Array(2 ** unit.bits);
  const idAt = (offset: number): number => {
    const bits = unitBytes === 2 ? view.getUint16(offset, true) : view.getUint8(offset);
    unitIds[bits] ||= builder.declareNew(Op.Constant, unitTypeId, [bits]);
    return unitIds[bits];
  };
  const [types, ids]: [Type[], number[]] = [[], []];
  for (let offset = 0; offset < size; ) {
    const members = new Array<number>(Math.min(MAX_MEMBERS, (size - offset) / unitBytes));
    for (let i = 0; i < members.length; i++, offset += unitBytes) members[i] = idAt(offset);
    types.push(arrayType(unit, members.length));
    ids.push(builder.declareNew(Op.ConstantComposite, builder.type(types.at(-1)!), members));
  }
  const type = structType(types, true);
  return { type, id: builder.declareNew(Op.ConstantComposite, builder.type(type), ids) };
}
