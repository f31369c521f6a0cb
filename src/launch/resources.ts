/** Puts the buffers and images of a launch in GPU memory, and describes them in state heaps as a driver does. */

import { encodeSampler, SAMPLER_STATE_BYTES } from '../hardware/surfaces/sampler-state.ts';
import { encodeSurface, SURFACE_STATE_BYTES, type Surface } from '../hardware/surfaces/surface-state.ts';
import { alignUp } from '../support/align-up.ts';
import type { AddressSpace } from './address-space.ts';
import type { Argument } from './arguments.ts';
import type { Executable, Resource } from './executable.ts';
import { type ImageStorage, storeImage } from './image-storage.ts';
import type { Placement } from './payload.ts';
import type { Allocation, Heaps } from './walker.ts';

const BINDING_TABLE_ENTRIES = 256;
/** A message's header can only point to a sampler that is aligned to this. */
const SAMPLER_HANDLE_ALIGNMENT = 32;

export class Resources implements Placement {
  private readonly executable: Executable;
  private readonly memory: AddressSpace;
  private readonly allocations = new Map<Resource, Allocation>();
  /** In the order of their states. The first is that of whatever has no memory. */
  private readonly surfaces = new Map<Resource | undefined, Surface>([[undefined, { kind: 'null' }]]);
  private readonly images: ImageStorage[] = [];
  private readonly args: readonly Argument[];

  constructor(executable: Executable, memory: AddressSpace, args: readonly Argument[]) {
    this.executable = executable;
    this.memory = memory;
    this.args = args;
    for (const [i, arg] of args.entries()) {
      if (arg.kind === 'buffer' && arg.buffer) this.addBuffer(i, memory.add(`argument ${arg.name}`, arg.buffer));
      if (arg.kind !== 'image') continue;
      const storage = storeImage(arg.image);
      const { start } = memory.add(`argument ${arg.name}`, storage.bytes, arg.image.access === 'readOnly');
      this.images.push(storage);
      this.surfaces.set(i, { ...storage.surface, address: start });
    }
  }

  addBuffer(resource: Resource, allocation: Allocation): void {
    const sizeBytes = Math.max(alignUp(allocation.bytes.length, 4), 4);
    this.allocations.set(resource, allocation);
    this.surfaces.set(resource, { kind: 'buffer', address: allocation.start, sizeBytes });
  }

  addressOf(resource: Resource): bigint {
    return BigInt(this.allocations.get(resource)?.start ?? 0);
  }

  /** The offset of its state. Without ExBSO, an extended descriptor holds that six bits higher. */
  surfaceHandleOf(resource: Resource): number {
    return this.stateOffsetOf(resource) << (this.executable.target.port.hasExBso ? 0 : 6);
  }

  /** The handles' own copies of the samplers follow the table. */
  samplerHandleOf(index: number): number {
    return (this.executable.samplers.length + index) * SAMPLER_HANDLE_ALIGNMENT;
  }

  /** Call it once every buffer has been added. */
  buildHeaps(): Heaps {
    const states = new Uint8Array(this.surfaces.size * SURFACE_STATE_BYTES);
    for (const [resource, surface] of this.surfaces) states.set(encodeSurface(surface), this.stateOffsetOf(resource));
    const table = new DataView(new ArrayBuffer(4 * BINDING_TABLE_ENTRIES));
    this.executable.bindings.forEach((resource, i) => void table.setUint32(4 * i, this.stateOffsetOf(resource), true));
    const surfaceStates = this.memory.add('the surface states', states, true).start;
    const dynamicState = this.memory.add('the sampler states', this.buildSamplerStates(), true).start;
    return {
      bindingTable: this.memory.add('the binding table', new Uint8Array(table.buffer), true).start,
      surfaceStates,
      bindlessSurfaceStates: surfaceStates,
      samplerTable: dynamicState,
      dynamicState,
    };
  }

  copyImagesBack(): void {
    for (const image of this.images) image.copyBack();
  }

  private stateOffsetOf(resource: Resource | undefined): number {
    return Math.max([...this.surfaces.keys()].indexOf(resource), 0) * SURFACE_STATE_BYTES;
  }

  private buildSamplerStates(): Uint8Array {
    const { samplers } = this.executable;
    // All ones is no valid sampler.
    const bytes = new Uint8Array(this.samplerHandleOf(samplers.length)).fill(0xff);
    for (const [index, source] of samplers.entries()) {
      const arg = typeof source === 'number' ? this.args[source] : undefined;
      const sampler = arg?.kind === 'sampler' ? arg.sampler : source;
      if (typeof sampler !== 'object') continue;
      for (const at of [index * SAMPLER_STATE_BYTES, this.samplerHandleOf(index)])
        bytes.set(encodeSampler(sampler), at);
    }
    return bytes;
  }
}
