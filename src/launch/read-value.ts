/** Reads JavaScript values from memory that OpenCL C has laid out. */

import type { ScalarName, ValueLayout } from '../kernel/kernel.ts';
import { halfToNumber } from '../support/float16.ts';
import { SCALARS } from './values.ts';

const READERS: Record<ScalarName, (view: DataView, at: number) => number | bigint> = {
  char: (view, at) => view.getInt8(at),
  uchar: (view, at) => view.getUint8(at),
  short: (view, at) => view.getInt16(at, true),
  ushort: (view, at) => view.getUint16(at, true),
  int: (view, at) => view.getInt32(at, true),
  uint: (view, at) => view.getUint32(at, true),
  long: (view, at) => view.getBigInt64(at, true),
  ulong: (view, at) => view.getBigUint64(at, true),
  half: (view, at) => halfToNumber(view.getUint16(at, true)),
  float: (view, at) => view.getFloat32(at, true),
  double: (view, at) => view.getFloat64(at, true),
};

export function readElements(view: DataView, at: number, element: ValueLayout, length: number): unknown[] {
  return Array.from({ length }, (_, i) => readValue(view, at + i * element.size, element));
}

function readValue(view: DataView, at: number, layout: ValueLayout): unknown {
  switch (layout.kind) {
    case 'scalar':
      return READERS[layout.scalar](view, at);
    case 'vector': {
      const { scalar, length } = layout;
      return readElements(view, at, { kind: 'scalar', scalar, size: SCALARS[scalar].size }, length);
    }
    case 'array':
      return readElements(view, at, layout.element, layout.length);
    case 'opaque':
      return new Uint8Array(view.buffer, view.byteOffset + at, layout.size).slice();
    default:
      return Object.fromEntries(
        layout.fields.map((field) => [field.name, readValue(view, at + field.offset, field.layout)]),
      );
  }
}
