import { hex, SimulationError } from './errors.ts';
import { scramble } from './random.ts';

/** A range of memory that an access may not leave. */
export class Region {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly size: number;
  readonly isWritable: boolean;
  /** The low dword of its address. */
  readonly start: number;

  constructor(name: string, bytes: Uint8Array, start = 0, isWritable = true) {
    this.name = name;
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.size = bytes.byteLength;
    this.isWritable = isWritable;
    this.start = start;
  }

  private outOfBounds(verb: string, offset: number, length: number): SimulationError {
    return new SimulationError(
      `out of bounds: it ${verb} ${length} bytes at offset ${offset} of ${this.name}, which has ${this.size} bytes`,
    );
  }

  load(offset: number, length: number): number {
    if (offset < 0 || offset + length > this.size) throw this.outOfBounds('reads', offset, length);
    if (length === 4) return this.view.getInt32(offset, true);
    return length === 2 ? this.view.getUint16(offset, true) : this.bytes[offset];
  }

  /** A dword that reaches past the end. The excess reads as junk. */
  loadOverhang(offset: number): number {
    return this.bytes.subarray(offset, offset + 4).reduceRight((dword, byte) => (dword << 8) | byte, scramble(offset));
  }

  store(offset: number, length: number, value: number): void {
    if (offset < 0 || offset + length > this.size) throw this.outOfBounds('writes', offset, length);
    if (!this.isWritable) throw new SimulationError(`it writes to ${this.name}, which is read-only`);
    if (length === 4) this.view.setInt32(offset, value, true);
    else if (length === 2) this.view.setUint16(offset, value, true);
    else this.bytes[offset] = value;
  }
}

/** OpenCL aligns a buffer for its largest type, `long16`. */
export const BUFFER_ALIGNMENT = 128;

const FIRST_HIGH_DWORD = 0x7000;
const DWORD = 2 ** 32;

/**
 * The 64-bit address space. Each buffer has 8 GiB to itself and lies across the 4 GiB line in the middle, so that
 * address arithmetic that drops a carry goes out of bounds.
 */
export class AddressMap {
  private readonly regions: Region[] = [];

  /** Returns the buffer's address. The same bytes get the same address. */
  add(name: string, bytes: Uint8Array, isWritable: boolean): bigint {
    const isSame = ({ bytes: other, isWritable: otherIsWritable }: Region): boolean =>
      other.buffer === bytes.buffer &&
      other.byteOffset === bytes.byteOffset &&
      other.length === bytes.length &&
      otherIsWritable === isWritable;
    let index = this.regions.findIndex(isSame);
    if (index < 0) {
      const below = Math.max(Math.floor(bytes.length / 2 / BUFFER_ALIGNMENT), 1) * BUFFER_ALIGNMENT;
      index = this.regions.push(new Region(name, bytes, DWORD - below, isWritable)) - 1;
    }
    return (BigInt(FIRST_HIGH_DWORD + 2 * index) << 32n) + BigInt(this.regions[index].start);
  }

  regionAt(low: number, high: number): Region {
    const index = (high - FIRST_HIGH_DWORD) >> 1;
    if (index >= 0 && index < this.regions.length) return this.regions[index];
    const address = hex(high >>> 0) + (low >>> 0).toString(16).padStart(8, '0');
    throw new SimulationError(`out of bounds: no buffer is at address ${address}`);
  }

  static offsetIn(region: Region, low: number, high: number): number {
    return (high & 1) * DWORD + (low >>> 0) - region.start;
  }
}
