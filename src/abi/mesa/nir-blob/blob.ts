// Mesa's `struct blob`: little-endian numbers, each aligned to its size, and zero-terminated strings.

import { badInput, type CompileError } from '../../../support/errors.ts';

export class BlobWriter {
  private bytes = new Uint8Array(4096);
  private view = new DataView(this.bytes.buffer);
  private length = 0;

  /** Appends zeros, and returns their offset. */
  reserve(size: number, align = 1): number {
    const offset = (this.length + align - 1) & -align;
    this.length = offset + size;
    if (this.length > this.bytes.length) {
      const old = this.bytes;
      this.bytes = new Uint8Array(this.length * 2);
      this.bytes.set(old);
      this.view = new DataView(this.bytes.buffer);
    }
    return offset;
  }

  /** Appends a number of 1, 2 or 4 bytes, and returns its offset. */
  uint(value: number, size = 4): number {
    const offset = this.reserve(size, size);
    this.patch(offset, value, size);
    return offset;
  }

  patch(offset: number, value: number, size = 4): void {
    if (size === 4) this.view.setUint32(offset, value, true);
    else if (size === 2) this.view.setUint16(offset, value, true);
    else this.bytes[offset] = value;
  }

  raw(data: Uint8Array): void {
    const offset = this.reserve(data.length);
    this.bytes.set(data, offset);
  }

  string(text: string): void {
    this.raw(new TextEncoder().encode(`${text}\0`));
  }

  finish(): Uint8Array {
    return this.bytes.slice(0, this.length);
  }
}

export function invalidBlob(reason: string): CompileError {
  return badInput(`invalid NIR blob: ${reason}`);
}

export class BlobReader {
  private readonly bytes: Uint8Array;
  private at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.at === this.bytes.length;
  }

  raw(size: number): Uint8Array {
    if (size > this.bytes.length - this.at) throw invalidBlob(`it is truncated at byte ${this.at}`);
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  struct(size: number): DataView {
    const { buffer, byteOffset } = this.raw(size);
    return new DataView(buffer, byteOffset, size);
  }

  uint(size = 4): number {
    this.raw(-this.at & (size - 1));
    return this.raw(size).reduceRight((high, byte) => high * 256 + byte, 0);
  }

  string(): string {
    const end = this.bytes.indexOf(0, this.at);
    return new TextDecoder().decode(this.raw(end < 0 ? Number.POSITIVE_INFINITY : end + 1 - this.at).subarray(0, -1));
  }

  /** A count, then that many items. */
  list<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.uint(); count > 0; count--) items.push(readItem());
    return items;
  }
}
