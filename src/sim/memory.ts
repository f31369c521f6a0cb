import type { Allocation, GpuMemory } from '../launch/walker.ts';
import { hex, outOfBounds, SimulationError } from './errors.ts';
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
  /** For `QuickAccess`: the dwords of its address, and how far `dwords` reaches. That is 0 if its bytes are unaligned or watched. */
  readonly startLow: number;
  readonly startHigh: number;
  readonly quickSize: number;
  readonly dwords: Int32Array;
  private readonly onStore: Allocation['onStore'];

  constructor(name: string, bytes: Uint8Array, start = 0, isWritable = true, onStore?: Allocation['onStore']) {
    this.name = name;
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.size = bytes.byteLength;
    this.isWritable = isWritable;
    this.onStore = onStore;
    this.start = start;
    this.startLow = start | 0;
    this.startHigh = Math.floor(start / 2 ** 32) | 0;
    this.quickSize = bytes.byteOffset % 4 || onStore ? 0 : Math.min(this.size, 2 ** 30) | 0;
    this.dwords = new Int32Array(bytes.buffer, bytes.byteOffset - (bytes.byteOffset % 4), this.quickSize >> 2);
  }

  private overrun(verb: string, offset: number, length: number): SimulationError {
    return outOfBounds(`it ${verb} ${length} bytes at offset ${offset} of ${this.name}, which has ${this.size} bytes`);
  }

  load(offset: number, length: number): number {
    if (offset < 0 || offset + length > this.size) throw this.overrun('reads', offset, length);
    if (length === 4) return this.view.getInt32(offset, true);
    return length === 2 ? this.view.getUint16(offset, true) : this.bytes[offset];
  }

  slice(offset: number, length: number): Uint8Array {
    if (offset < 0 || offset + length > this.size) throw this.overrun('reads', offset, length);
    return this.bytes.subarray(offset, offset + length);
  }

  /** A dword that reaches past the end. The excess reads as junk. */
  loadOverhang(offset: number): number {
    return this.bytes.subarray(offset, offset + 4).reduceRight((dword, byte) => (dword << 8) | byte, scramble(offset));
  }

  store(offset: number, length: number, value: number): void {
    if (offset < 0 || offset + length > this.size) throw this.overrun('writes', offset, length);
    if (!this.isWritable) throw new SimulationError(`it writes to ${this.name}, which is read-only`);
    if (length === 4) this.view.setInt32(offset, value, true);
    else if (length === 2) this.view.setUint16(offset, value, true);
    else this.bytes[offset] = value;
    this.onStore?.(offset);
  }
}

/** The 48-bit address space. */
export class GlobalMemory {
  private readonly memory: GpuMemory;
  private readonly regions: Region[] = [];

  constructor(memory: GpuMemory) {
    this.memory = memory;
  }

  /** Among those that have been used. */
  knownRegionAt(address: number): Region | undefined {
    const { regions } = this;
    for (let i = 0; i < regions.length; i++) {
      const offset = address - regions[i].start;
      if (offset >= 0 && offset < regions[i].size) return regions[i];
    }
    return undefined;
  }

  /** The region that an address lies in, or was meant to. */
  regionAt(address: number): Region {
    const { regions } = this;
    const known = this.knownRegionAt(address);
    if (known) return known;
    const allocation = this.memory.find(address);
    if (!allocation) throw outOfBounds(`no buffer is at address ${hex(address)}`);
    const { name, bytes, start, isReadOnly, onStore } = allocation;
    const region = new Region(name, bytes, start, !isReadOnly, onStore);
    if (!regions.some((each) => each.start === start)) regions.push(region);
    return region;
  }

  read(address: number, length: number): Uint8Array {
    const region = this.regionAt(address);
    return region.slice(address - region.start, length);
  }
}

/** The top 16 bits of a pointer may repeat bit 47, and must otherwise be zero. */
export const isCanonical = (high: number): boolean => high >>> 16 === 0 || high >> 15 === -1;

/** Joins the dwords of a pointer. */
export function addressOf(low: number, high: number): number {
  if (isCanonical(high)) return (high & 0xffff) * 2 ** 32 + (low >>> 0);
  const address = hex(high >>> 0) + (low >>> 0).toString(16).padStart(8, '0');
  throw outOfBounds(`no buffer is at address ${address}`);
}
