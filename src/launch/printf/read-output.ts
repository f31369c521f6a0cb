/**
 * Turns `printf`'s buffer into text. Its first dword is the offset of the next record. A record is the address of a
 * format, and for each conversion a tag and a value, padded to dwords.
 */

import type { GpuMemory } from '../walker.ts';
import { CONVERSION, formatValue, type Printable } from './format-value.ts';

/** As much as Intel's runtime provides. */
const OUTPUT_BYTES = 4 * 2 ** 20;
/** Intel's compiler writes this in place of the first record that does not fit. */
const END_MARK = 0xffff_ffffn;
const STRING_TAG = 5;

type Element = readonly [bytes: number, read: (view: DataView, at: number) => Printable];

const CHAR: Element = [1, (view, at) => BigInt(view.getInt8(at))];
const SHORT: Element = [2, (view, at) => BigInt(view.getInt16(at, true))];
const INT: Element = [4, (view, at) => BigInt(view.getInt32(at, true))];
const LONG: Element = [8, (view, at) => view.getBigInt64(at, true)];
const FLOAT: Element = [4, (view, at) => view.getFloat32(at, true)];
const DOUBLE: Element = [8, (view, at) => view.getFloat64(at, true)];

/** By tag. 5 and 7 are the addresses of a string and of anything else. */
const SCALARS = [undefined, CHAR, SHORT, INT, FLOAT, LONG, LONG, LONG, DOUBLE];
const VECTORS = [...SCALARS.map(() => undefined), CHAR, SHORT, INT, LONG, FLOAT, DOUBLE];

export function newOutputBuffer(): Uint8Array {
  const bytes = new Uint8Array(OUTPUT_BYTES);
  bytes[0] = 4;
  return bytes;
}

/** Strings are handled as bytes, one a character, since widths and precisions count bytes. */
function stringAt(memory: GpuMemory, address: bigint): string | undefined {
  const at = Number(BigInt.asUintN(48, address));
  const allocation = memory.find(at);
  if (!allocation || at < allocation.start) return undefined;
  const bytes = allocation.bytes.subarray(at - allocation.start);
  const end = bytes.indexOf(0);
  return end < 0 ? undefined : Array.from(bytes.subarray(0, end), (byte) => String.fromCharCode(byte)).join('');
}

class RecordReader {
  private readonly view: DataView;
  private readonly memory: GpuMemory;
  private at = 4;
  /** Set at the first thing that is not a whole, sound record. */
  private hasEnded = false;

  constructor(bytes: Uint8Array, memory: GpuMemory) {
    const length = Math.min(new DataView(bytes.buffer).getUint32(0, true), bytes.length);
    this.view = new DataView(bytes.buffer, 0, length);
    this.memory = memory;
  }

  next(): string | undefined {
    const [address = END_MARK] = this.read(LONG, 1) as bigint[];
    const format = address === END_MARK ? undefined : stringAt(this.memory, address);
    const text = format?.replace(CONVERSION, (conversion) => (conversion === '%%' ? '%' : this.convert(conversion)));
    return this.hasEnded ? undefined : text;
  }

  /** The elements of a vector are packed, and the padding that each would need follows them all. */
  private read([bytes, read]: Element, count: number): Printable[] {
    const start = this.at;
    this.at += count * Math.max(bytes, 4);
    this.hasEnded ||= count < 1 || this.at > this.view.byteLength;
    return this.hasEnded ? [] : Array.from({ length: count }, (_, i) => read(this.view, start + i * bytes));
  }

  private convert(conversion: string): string {
    const tag = Number(this.read(INT, 1)[0]);
    const element = SCALARS[tag] ?? VECTORS[tag];
    this.hasEnded ||= !element;
    if (!element) return '';
    const values = this.read(element, VECTORS[tag] ? Number(this.read(INT, 1)[0]) : 1);
    const isString = tag === STRING_TAG || (conversion.endsWith('s') && element === LONG);
    const resolve = (value: Printable) => (isString ? (stringAt(this.memory, value as bigint) ?? '(null)') : value);
    return values.map((value) => formatValue(conversion, resolve(value))).join(',');
  }
}

export function readOutput(bytes: Uint8Array, memory: GpuMemory): string {
  const reader = new RecordReader(bytes, memory);
  let text = '';
  for (let record = reader.next(); record !== undefined; record = reader.next()) text += record;
  return new TextDecoder().decode(Uint8Array.from(text, (character) => character.charCodeAt(0)));
}
