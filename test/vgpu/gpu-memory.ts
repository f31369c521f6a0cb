/** What one batch can address: the buffers that it lists, which lie in the process that submitted it. */

import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import type { Allocation } from '../../src/launch/walker.ts';
import { GpuFault } from './gpu-fault.ts';

export interface Binding {
  /** Where the GPU sees it. */
  start: number;
  size: number;
  hostAddress: number;
}

const PAGE_BYTES = 4096;

export class GpuMemory {
  readonly #file: number;
  readonly #bindings: Binding[];

  constructor(pid: number, bindings: Binding[]) {
    // Linux lets a process at the memory of its descendants.
    this.#file = openSync(`/proc/${pid}/mem`, 'r+');
    this.#bindings = bindings;
  }

  close(): void {
    closeSync(this.#file);
  }

  bindingAt(address: number): Binding | undefined {
    return this.#bindings.find(({ start, size }) => address >= start && address < start + size);
  }

  #hostAddress(address: number, length: number): number {
    const binding = this.bindingAt(address);
    if (!binding || address + length > binding.start + binding.size) {
      throw new GpuFault(`page fault: ${length} bytes at 0x${address.toString(16)}`);
    }
    return binding.hostAddress + (address - binding.start);
  }

  read(address: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    if (length > 0) readSync(this.#file, bytes, 0, length, this.#hostAddress(address, length));
    return bytes;
  }

  /** From `address` to the end of its buffer. */
  readToEnd(address: number): Buffer {
    const binding = this.bindingAt(address);
    return this.read(address, binding ? binding.start + binding.size - address : 1);
  }

  readDwords(address: number, count: number): Uint32Array {
    return new Uint32Array(this.read(address, 4 * count).buffer);
  }

  write(address: number, data: NodeJS.ArrayBufferView): void {
    writeSync(this.#file, data, 0, data.byteLength, this.#hostAddress(address, data.byteLength));
  }
}

/** Copies of whole buffers for the simulator to work on, each made when a kernel first touches it. */
export class WorkingCopies {
  readonly #memory: GpuMemory;
  readonly #copies = new Map<Binding, Allocation & { bytes: Buffer; original: Buffer }>();

  constructor(memory: GpuMemory) {
    this.#memory = memory;
  }

  find(address: number): Allocation | undefined {
    const binding = this.#memory.bindingAt(address);
    if (!binding) return undefined;
    if (!this.#copies.has(binding)) {
      const bytes = this.#memory.read(binding.start, binding.size);
      const name = `the buffer at 0x${binding.start.toString(16)}`;
      this.#copies.set(binding, { name, start: binding.start, bytes, original: Buffer.from(bytes) });
    }
    return this.#copies.get(binding);
  }

  /** Only the bytes that changed: the pages of a buffer may also hold memory that the host is using. */
  writeBack(): void {
    for (const { start, bytes, original } of this.#copies.values()) {
      for (let page = 0; page < bytes.length; page += PAGE_BYTES) {
        const end = Math.min(page + PAGE_BYTES, bytes.length);
        if (bytes.compare(original, page, end, page, end) === 0) continue;
        for (let at = page; at < end; at++) {
          const from = at;
          while (at < end && bytes[at] !== original[at]) at++;
          if (at > from) this.#memory.write(start + from, bytes.subarray(from, at));
        }
      }
    }
  }
}
