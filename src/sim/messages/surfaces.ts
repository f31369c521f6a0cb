/** Looks up what a message names: a surface by its index or its handle, and a sampler. */

import type { SurfaceRef } from '../../hardware/messages/message.ts';
import { decodeSampler, SAMPLER_STATE_BYTES } from '../../hardware/surfaces/sampler-state.ts';
import { decodeSurface, SURFACE_STATE_BYTES } from '../../hardware/surfaces/surface-state.ts';
import type { Sampler } from '../../kernel/image.ts';
import type { Heaps } from '../../launch/walker.ts';
import { hex, outOfBounds, SimulationError } from '../errors.ts';
import { type GlobalMemory, Region } from '../memory.ts';
import { Pixels } from './pixels.ts';

/** Like the hardware, it keeps the states that it has read until the walker ends. */
export class Surfaces {
  private readonly memory: GlobalMemory;
  private readonly heaps: Heaps;
  private readonly bound: (Region | Pixels | undefined)[] = [];
  private readonly bindless = new Map<number, Region | Pixels>();
  private readonly samplers = new Map<number, Sampler>();

  constructor(memory: GlobalMemory, heaps: Heaps) {
    this.memory = memory;
    this.heaps = heaps;
  }

  /** `handle` is the offset of a bindless surface's state. */
  buffer(surface: SurfaceRef, handle: number): Region {
    const found = this.find(surface, handle);
    if (found instanceof Region) return found;
    throw new SimulationError(`it takes ${found.name} for a buffer, which is an image`);
  }

  /** Among those that have been used. */
  knownBuffer(surface: SurfaceRef, handle: number): Region | undefined {
    const found = surface === 'bindless' ? this.bindless.get(handle) : this.bound[surface];
    return found instanceof Region ? found : undefined;
  }

  image(surface: SurfaceRef, handle: number): Pixels {
    const found = this.find(surface, handle);
    if (found instanceof Pixels) return found;
    throw new SimulationError(`it takes ${found.name} for an image, which is a buffer`);
  }

  /** `tableOffset` is that of a message's header, if it has one. */
  sampler(index: number, tableOffset: number | undefined): Sampler {
    const { samplerTable, dynamicState } = this.heaps;
    const address =
      (tableOffset === undefined ? samplerTable : dynamicState + tableOffset) + index * SAMPLER_STATE_BYTES;
    const sampler = this.samplers.get(address) ?? decodeSampler(this.memory.read(address, SAMPLER_STATE_BYTES));
    if (!sampler) throw new SimulationError(`no sampler is at address ${hex(address)}`);
    this.samplers.set(address, sampler);
    return sampler;
  }

  private find(surface: SurfaceRef, handle: number): Region | Pixels {
    if (surface !== 'bindless') {
      this.bound[surface] ??= this.load(this.stateAddressOf(surface));
      return this.bound[surface];
    }
    const found = this.bindless.get(handle) ?? this.load(this.heaps.bindlessSurfaceStates + handle);
    this.bindless.set(handle, found);
    return found;
  }

  private stateAddressOf(index: number): number {
    const address = this.heaps.bindingTable + 4 * index;
    const table = this.memory.regionAt(address);
    return this.heaps.surfaceStates + ((table.load(address - table.start, 4) & -SURFACE_STATE_BYTES) >>> 0);
  }

  private load(stateAddress: number): Region | Pixels {
    const surface = decodeSurface(this.memory.read(stateAddress, SURFACE_STATE_BYTES));
    if (typeof surface === 'string') throw new SimulationError(`${surface} is not modelled`);
    if (surface.kind === 'null') throw outOfBounds('it uses a null pointer, or a surface that is not bound');
    const { name, bytes, start, isWritable } = this.memory.regionAt(surface.address);
    const from = surface.address - start;
    if (surface.kind === 'image') return new Pixels(new Region(name, bytes.subarray(from), 0, isWritable), surface);
    return new Region(name, bytes.subarray(from, from + surface.sizeBytes), 0, isWritable);
  }
}
