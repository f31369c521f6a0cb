import { badInput, type CompileError } from '../../../../src/support/errors.ts';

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
