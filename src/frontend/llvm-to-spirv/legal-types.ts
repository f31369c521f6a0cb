/**
 * How LLVM's types fit SPIR-V's. A value of a type that SPIR-V lacks is carried as several parts: an aggregate or an
 * odd vector as its members, and an odd integer as limbs, low first, whose unused high bits are zero.
 */

import {
  arrayType,
  I8,
  I32,
  I64,
  type IntType,
  isComposite,
  memberTypes,
  sizeOf,
  type Type,
  VOID,
} from '../llvm/types.ts';

/** A value in translation: one SPIR-V id for each part of its type. */
export interface Val {
  readonly type: Type;
  readonly ids: number[];
}

export const single = (type: Type, id: number): Val => ({ type, ids: [id] });

const INTEGER_WIDTHS = new Set([1, 8, 16, 32, 64]);
const VECTOR_LENGTHS = new Set([2, 3, 4, 8, 16]);

/** Whether one SPIR-V id holds a value of this type. */
export function isLegal(type: Type): boolean {
  switch (type.kind) {
    case 'int':
      return INTEGER_WIDTHS.has(type.bits);
    case 'vector':
      return VECTOR_LENGTHS.has(type.length) && 'bits' in type.element && isLegal(type.element);
    default:
      return !isComposite(type);
  }
}

export function isBoolean(type: Type): boolean {
  return (type.kind === 'vector' ? type.element : type).key === 'i1';
}

export const limbType = (type: IntType): IntType => (type.bits <= 32 ? I32 : I64);

export function partsOf(type: Type): Type[] {
  if (isLegal(type)) return type === VOID ? [] : [type];
  if (isComposite(type)) return memberTypes(type).flatMap(partsOf);
  const limb = limbType(type as IntType);
  return Array(Math.ceil((type as IntType).bits / limb.bits)).fill(limb);
}

/** Whether SPIR-V has a type with the same layout in memory. */
export function isStorable(type: Type): boolean {
  if (type.kind === 'array') return type.length > 0 && isStorable(type.element);
  if (type.kind === 'struct') return type.fields.length > 0 && type.fields.every(isStorable);
  return isLegal(type) && !isBoolean(type);
}

/** The type of a variable that holds a `type`. Pointers are cast at each access, so only the size has to be right. */
export function storageType(type: Type): Type {
  return isStorable(type) ? type : arrayType(I8, Math.max(sizeOf(type), 1));
}
