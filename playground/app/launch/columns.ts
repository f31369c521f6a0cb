/** A value of any OpenCL C type as columns of numbers, which is how the page takes and shows them. */

import type { ValueLayout } from 'unplugin-clc';
import { packHalves, unpackHalves } from 'unplugin-clc/sim';

export type Scalar = Extract<ValueLayout, { kind: 'scalar' }>['scalar'];
export type Value = number | bigint;

/** The scalars of one field: one, or those of a vector or an array. */
export interface Column {
  /** Such as `.light.at`; empty for a value that is no struct. */
  path: string;
  scalar: Scalar;
  offsets: number[];
}

/** One element of a buffer, or a pixel. */
export interface Element {
  bytes: number;
  columns: Column[];
}

// biome-ignore format: a table
const ACCESSORS = {
  char: 'Int8', uchar: 'Uint8', short: 'Int16', ushort: 'Uint16', int: 'Int32', uint: 'Uint32',
  long: 'BigInt64', ulong: 'BigUint64', half: 'Uint16', float: 'Float32', double: 'Float64',
} as const;

export const bitsOf = (scalar: Scalar): number => Number(ACCESSORS[scalar].replace(/\D+/, ''));
export const isFloat = (scalar: Scalar): boolean => ['half', 'float', 'double'].includes(scalar);

export function read(view: DataView, at: number, scalar: Scalar): Value {
  const value = view[`get${ACCESSORS[scalar]}`](at, true);
  return scalar === 'half' ? unpackHalves(Uint16Array.of(Number(value)))[0] : value;
}

export function write(view: DataView, at: number, scalar: Scalar, value: Value): void {
  if (scalar === 'long' || scalar === 'ulong') view.setBigUint64(at, BigInt(value), true);
  else view[`set${ACCESSORS[scalar]}`](at, scalar === 'half' ? packHalves([Number(value)])[0] : Number(value), true);
}

export function vectorOf(scalar: Scalar, length: number): Element {
  const step = bitsOf(scalar) / 8;
  return { bytes: length * step, columns: [{ path: '', scalar, offsets: Array.from({ length }, (_, i) => i * step) }] };
}

function columnsOf(layout: ValueLayout): Column[] {
  switch (layout.kind) {
    case 'scalar':
      return vectorOf(layout.scalar, 1).columns;
    case 'vector':
      return vectorOf(layout.scalar, layout.length).columns;
    case 'opaque':
      return vectorOf('uchar', layout.size).columns;
    case 'array': {
      const starts = Array.from({ length: layout.length }, (_, i) => i * layout.element.size);
      return columnsOf(layout.element).map((column) => moved(column, '', starts));
    }
    default: // A union is given as its first field, as in C.
      return layout.fields
        .slice(0, layout.kind === 'union' ? 1 : undefined)
        .flatMap(({ name, offset, layout }) => columnsOf(layout).map((column) => moved(column, `.${name}`, [offset])));
  }
}

function moved({ path, scalar, offsets }: Column, name: string, starts: number[]): Column {
  return { path: name + path, scalar, offsets: starts.flatMap((start) => offsets.map((offset) => start + offset)) };
}

/** A buffer whose elements the kernel does not describe is taken as `uint`s. */
export function elementOf(layout: ValueLayout): Element {
  return layout.size > 0 ? { bytes: layout.size, columns: columnsOf(layout) } : vectorOf('uint', 1);
}

/** Every scalar of an element, in the order of its columns. */
export function scalarsOf({ columns }: Element): { scalar: Scalar; offset: number }[] {
  return columns.flatMap(({ scalar, offsets }) => offsets.map((offset) => ({ scalar, offset })));
}

/** A lone 32-bit integer is the usual way to keep a whole RGBA pixel. */
export function holdsPackedPixel(element: Element): boolean {
  return element.bytes === 4 && /^u?int$/.test(element.columns[0]?.scalar);
}
