import type { Allocation, GpuMemory } from './walker.ts';

/** OpenCL aligns a buffer for its largest type, `long16`. */
export const BUFFER_ALIGNMENT = 128;

/** No power of two, or an index that has wrapped around would lead into another buffer. */
const WINDOW = 62 * 2 ** 32;
const FIRST_WINDOW = 64;

/**
 * Gives buffers their addresses. Each has a window to itself and lies across the 4 GiB line in its middle, so that
 * address arithmetic that drops a carry goes out of bounds.
 */
export class AddressSpace implements GpuMemory {
  private readonly allocations: Allocation[] = [];

  /** The same bytes get the same allocation. */
  add(name: string, bytes: Uint8Array, isReadOnly = false, alignment: number = BUFFER_ALIGNMENT): Allocation {
    const known = this.allocations.find(
      ({ bytes: other, isReadOnly: otherIsReadOnly }) =>
        other.buffer === bytes.buffer &&
        other.byteOffset === bytes.byteOffset &&
        other.length === bytes.length &&
        otherIsReadOnly === isReadOnly,
    );
    if (known) return known;
    const below = Math.max(Math.floor(bytes.length / 2 / alignment), 1) * alignment;
    const start = (FIRST_WINDOW + this.allocations.length + 0.5) * WINDOW - below;
    const allocation = { name, start, bytes, isReadOnly };
    this.allocations.push(allocation);
    return allocation;
  }

  find(address: number): Allocation | undefined {
    return this.allocations[Math.floor(address / WINDOW) - FIRST_WINDOW];
  }
}
