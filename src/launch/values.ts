/** Lays JavaScript values out as OpenCL C does. */

import type { ScalarName, ValueLayout } from '../kernel/kernel.ts';
import { numberToHalf } from '../support/float16.ts';
import { LaunchError } from './errors.ts';

/** The bytes of each scalar type, and the typed arrays that hold it. */
export const SCALARS: Record<ScalarName, { size: number; arrays: string[] }> = {
  char: { size: 1, arrays: ['Int8Array'] },
  uchar: { size: 1, arrays: ['Uint8Array', 'Uint8ClampedArray'] },
  short: { size: 2, arrays: ['Int16Array'] },
  ushort: { size: 2, arrays: ['Uint16Array'] },
  int: { size: 4, arrays: ['Int32Array'] },
  uint: { size: 4, arrays: ['Uint32Array'] },
  long: { size: 8, arrays: ['BigInt64Array'] },
  ulong: { size: 8, arrays: ['BigUint64Array'] },
  half: { size: 2, arrays: ['Uint16Array', 'Float16Array'] },
  float: { size: 4, arrays: ['Float32Array'] },
  double: { size: 8, arrays: ['Float64Array'] },
};

export function bytesOf(view: ArrayBufferView): Uint8Array {
  // A buffer that has been transferred away has no bytes, and can have no new view.
  if (view.buffer.byteLength === 0) return new Uint8Array(0);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The built-in class of an object, which unlike `instanceof` holds across realms. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

export function mismatch(path: string, expected: string, value: unknown): LaunchError {
  const isPrimitive = Object(value) !== value;
  return new LaunchError(`argument ${path} must be ${expected}, not ${isPrimitive ? String(value) : classOf(value)}`);
}

/** Takes either reading of the bits, as C does: -1 is a fine `uint`, and 0xffffffff a fine `int`. */
export function writeInteger(view: DataView, at: number, size: number, value: unknown, path: string): void {
  const limit = 1n << BigInt(8 * size);
  const integer = typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value as number) : limit;
  if (integer >= limit || integer < -limit / 2n) throw mismatch(path, `an integer of ${8 * size} bits`, value);
  for (let i = 0; i < size; i++) view.setUint8(at + i, Number(BigInt.asUintN(8, integer >> BigInt(8 * i))));
}

function writeScalar(view: DataView, at: number, scalar: ScalarName, value: unknown, path: string): void {
  if (scalar !== 'half' && scalar !== 'float' && scalar !== 'double') {
    writeInteger(view, at, SCALARS[scalar].size, typeof value === 'boolean' ? Number(value) : value, path);
  } else if (typeof value !== 'number') throw mismatch(path, 'a number', value);
  else if (scalar === 'half') view.setUint16(at, numberToHalf(value), true);
  else if (scalar === 'float') view.setFloat32(at, value, true);
  else view.setFloat64(at, value, true);
}

function writeElements(view: DataView, at: number, element: ValueLayout, length: number, value: unknown, path: string) {
  const items = value as ArrayLike<unknown>;
  if (!(Array.isArray(value) || ArrayBuffer.isView(value)) || items.length !== length) {
    throw mismatch(path, `an array of ${length} elements`, value);
  }
  // As in a buffer, a Uint16Array of halves holds their bits.
  const holdsBits = element.kind === 'scalar' && element.scalar === 'half' && classOf(value) === 'Uint16Array';
  const layout: ValueLayout = holdsBits ? { kind: 'scalar', scalar: 'ushort', size: 2 } : element;
  for (let i = 0; i < length; i++) writeValue(view, at + i * element.size, layout, items[i], `${path}[${i}]`);
}

type Aggregate = Extract<ValueLayout, { fields: unknown }>;

function writeFields(view: DataView, at: number, layout: Aggregate, value: unknown, path: string) {
  const names = layout.fields.map(({ name }) => name).join(', ');
  const expected = `an object with ${layout.kind === 'union' ? 'one of ' : ''}the fields ${names}`;
  if (classOf(value) !== 'Object') throw mismatch(path, expected, value);
  const given = new Map(Object.entries(value as object));
  const unknown = [...given.keys()].find((key) => !layout.fields.some(({ name }) => name === key));
  if (unknown !== undefined) throw new LaunchError(`argument ${path} has no field ${unknown}; its fields are ${names}`);
  if (layout.kind === 'union' && given.size !== 1) throw new LaunchError(`argument ${path} must be ${expected}`);
  for (const { name, offset, layout: field } of layout.fields) {
    if (layout.kind === 'struct' || given.has(name))
      writeValue(view, at + offset, field, given.get(name), `${path}.${name}`);
  }
}

export function writeValue(view: DataView, at: number, layout: ValueLayout, value: unknown, path: string): void {
  const size = layout.kind === 'scalar' ? SCALARS[layout.scalar].size : layout.size;
  if (at < 0 || at + size > view.byteLength)
    throw new LaunchError(`the kernel's layout of ${path} overruns the argument`);
  if (layout.kind === 'scalar') {
    writeScalar(view, at, layout.scalar, value, path);
  } else if (layout.kind === 'vector') {
    const { scalar, length } = layout;
    writeElements(view, at, { kind: 'scalar', scalar, size: SCALARS[scalar].size }, length, value, path);
  } else if (layout.kind === 'array') {
    writeElements(view, at, layout.element, layout.length, value, path);
  } else if (layout.kind !== 'opaque' && !ArrayBuffer.isView(value)) {
    writeFields(view, at, layout, value, path);
  } else {
    if (!ArrayBuffer.isView(value) || bytesOf(value).length !== layout.size) {
      throw mismatch(path, `a view of ${layout.size} bytes`, value);
    }
    bytesOf(view).set(bytesOf(value), at);
  }
}
