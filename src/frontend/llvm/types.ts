/** LLVM's types, and their layout on the spir and spir64 targets. Two types are the same when their `key`s are. */

import { alignUp } from '../../support/align-up.ts';

export type AddressBits = 32 | 64;

export interface IntType {
  readonly kind: 'int';
  readonly key: string;
  readonly bits: number;
}

export interface FloatType {
  readonly kind: 'float';
  readonly key: string;
  readonly bits: number;
}

export interface PointerType {
  readonly kind: 'pointer';
  readonly key: string;
  readonly addressSpace: number;
  readonly addressBits: AddressBits;
}

export interface SequenceType {
  readonly kind: 'vector' | 'array';
  readonly key: string;
  readonly element: Type;
  readonly length: number;
}

export interface StructType {
  readonly kind: 'struct';
  readonly key: string;
  readonly fields: Type[];
  readonly packed: boolean;
  readonly offsets: number[];
  readonly size: number;
  readonly alignment: number;
}

/** `void`, `metadata`, or a handle such as `spirv.Image`, which is as large as a pointer. The key is the name, with any parameters. */
export interface OpaqueType {
  readonly kind: 'opaque';
  readonly key: string;
  readonly addressBits: AddressBits;
}

export type Type = IntType | FloatType | PointerType | SequenceType | StructType | OpaqueType;

export const ADDRESS_SPACE = { private: 0, global: 1, constant: 2, local: 3, generic: 4 } as const;

export const intType = (bits: number): IntType => ({ kind: 'int', key: `i${bits}`, bits });
export const floatType = (bits: number): FloatType => ({ kind: 'float', key: `f${bits}`, bits });

export function opaqueType(key: string, addressBits: AddressBits = 64): OpaqueType {
  return { kind: 'opaque', key, addressBits };
}

/** `addressBits` matters only to a type that is laid out in memory, and so is no part of the key. */
export function pointerType(addressSpace: number, addressBits: AddressBits = 64): PointerType {
  return { kind: 'pointer', key: `p${addressSpace}`, addressSpace, addressBits };
}

export function vectorType(element: Type, length: number): SequenceType {
  return { kind: 'vector', key: `<${length} x ${element.key}>`, element, length };
}

export function arrayType(element: Type, length: number): SequenceType {
  return { kind: 'array', key: `[${length} x ${element.key}]`, element, length };
}

export function structType(fields: Type[], packed = false, name?: string): StructType {
  const offsets: number[] = [];
  let end = 0;
  let alignment = 1;
  for (const field of fields) {
    const fieldAlignment = packed ? 1 : alignmentOf(field);
    offsets.push(alignUp(end, fieldAlignment));
    end = offsets.at(-1)! + sizeOf(field);
    alignment = Math.max(alignment, fieldAlignment);
  }
  const key = name ?? `${packed ? 'packed' : ''}{${fields.map((field) => field.key)}}`;
  return { kind: 'struct', key, fields, packed, offsets, size: alignUp(end, alignment), alignment };
}

export const VOID: OpaqueType = opaqueType('void');
export const EVENT: OpaqueType = opaqueType('spirv.Event');
export const SAMPLER: OpaqueType = opaqueType('spirv.Sampler');
export const I1: IntType = intType(1);
export const I8: IntType = intType(8);
export const I32: IntType = intType(32);
export const I64: IntType = intType(64);

const nextPowerOfTwo = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(value, 1)));

export const scalarOf = (type: Type): Type => (type.kind === 'vector' ? type.element : type);
export const laneCount = (type: Type): number => (type.kind === 'vector' ? type.length : 1);

/** `scalar`, or a vector of it when `shape` is a vector. */
export function withScalar(shape: Type, scalar: Type): Type {
  return shape.kind === 'vector' ? vectorType(scalar, shape.length) : scalar;
}

/** The width of a scalar, or of all the lanes of a vector. */
export function bitsOf(type: Type): number {
  if (type.kind === 'vector') return type.length * bitsOf(type.element);
  if ('addressBits' in type) return type.addressBits;
  return 'bits' in type ? type.bits : 8 * sizeOf(type);
}

export const scalarBitsOf = (type: Type): number => bitsOf(scalarOf(type));

export function alignmentOf(type: Type): number {
  if (type.kind === 'struct') return type.alignment;
  if (type.kind === 'array') return alignmentOf(type.element);
  const natural = nextPowerOfTwo(Math.ceil(bitsOf(type) / 8));
  return type.kind === 'int' ? Math.min(natural, 8) : natural;
}

/** The distance in bytes between two elements of an array of this type. */
export function sizeOf(type: Type): number {
  if (type.kind === 'struct') return type.size;
  if (type.kind === 'array') return type.length * sizeOf(type.element);
  return alignUp(Math.ceil(bitsOf(type) / 8), alignmentOf(type));
}

export const isComposite = (type: Type): type is StructType | SequenceType => 'fields' in type || 'element' in type;

export const memberCount = (type: StructType | SequenceType): number =>
  type.kind === 'struct' ? type.fields.length : type.length;

export const memberType = (type: StructType | SequenceType, index: number): Type =>
  type.kind === 'struct' ? type.fields[index] : type.element;

export const memberOffset = (type: StructType | SequenceType, index: number): number =>
  type.kind === 'struct' ? type.offsets[index] : index * sizeOf(type.element);

export function memberTypes(type: StructType | SequenceType): Type[] {
  return type.kind === 'struct' ? type.fields : Array(type.length).fill(type.element);
}
