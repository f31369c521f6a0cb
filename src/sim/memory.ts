import type { GpuMemory } from '../launch/walker.ts';
import { hex, SimulationError } from './errors.ts';
import { scramble } from './random.ts';

/** A range of memory that an access may not leave. */
export class Region {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly size: number;
  readonly isWritable: boolean;
  /** Its address, in whatever space it lies in. */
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

  slice(offset: number, length: number): Uint8Array {
    if (offset < 0 || offset + length > this.size) throw this.outOfBounds('reads', offset, length);
    return this.bytes.subarray(offset, offset + length);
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

/** The 48-bit address space. */
export class GlobalMemory {
  private readonly memory: GpuMemory;
  private readonly regions: Region[] = [];

  constructor(memory: GpuMemory) {
    this.memory = memory;
  }

  /** The region that an address lies in, or was meant to. */
  regionAt(address: number): Region {
    const { regions } = this;
    for (let i = 0; i < regions.length; i++) {
      const offset = address - regions[i].start;
      if (offset >= 0 && offset < regions[i].size) return regions[i];
    }
    const allocation = this.memory.find(address);
    if (!allocation) throw new SimulationError(`out of bounds: no buffer is at address ${hex(address)}`);
    const { name, bytes, start, isReadOnly } = allocation;
    const region = new Region(name, bytes, start, !isReadOnly);
    if (!regions.some((known) => known.start === start)) regions.push(region);
    return region;
  }

  read(address: number, length: number): Uint8Array {
    const region = this.regionAt(address);
    return region.slice(address - region.start, length);
  }
}

/** Joins the dwords of a pointer. Its top 16 bits may repeat bit 47, and must otherwise be zero. */
export function addressOf(low: number, high: number): number {
  if (high >>> 16 === 0 || high >> 15 === -1) return (high & 0xffff) * 2 ** 32 + (low >>> 0);
  const address = hex(high >>> 0) + (low >>> 0).toString(16).padStart(8, '0');
  throw new SimulationError(`out of bounds: no buffer is at address ${address}`);
}
