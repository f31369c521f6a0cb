// Mesa's `struct blob`: little-endian numbers, each aligned to its size, and zero-terminated strings.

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
