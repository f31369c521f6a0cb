/** The driver's objects for the arguments of one launch: made, set, read back and released. */

import type { Sampler } from '../kernel/image.ts';
import type { Argument, DeclaredArg } from '../launch/arguments.ts';
import { LaunchError } from '../launch/errors.ts';
import type { CheckedImage } from '../launch/images.ts';
import { BLOCKING, COPY_OF_HOST } from './device-buffer.ts';
import { ACCESS_FLAGS, imageFormat, imageRegion, imageShape, samplerModes } from './image-description.ts';
import { create, createLater, type Handle } from './opencl/functions.ts';
import { check } from './opencl/status.ts';
import type { Release, Session } from './session.ts';

/** A buffer is the caller's bytes, or memory that is on the device already. */
export type BufferArgument = Uint8Array | { memory: Handle | null; byteLength: number };
export type DeviceArgument = Argument<BufferArgument>;

const COPY_HOST_PTR = 0x20;

/** Some of the caller's bytes, on the device. */
interface Copy {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly memory: Handle;
  /** An image's size along each axis. */
  readonly region?: number[];
  mayChange: boolean;
}

const isSameView = (a: Uint8Array, b: Uint8Array): boolean =>
  a.buffer === b.buffer && a.byteOffset === b.byteOffset && a.length === b.length;

const overlap = (a: Uint8Array, b: Uint8Array): boolean =>
  a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.length && b.byteOffset < a.byteOffset + a.length;

export class BoundArguments {
  readonly #session: Session;
  readonly #copies: Copy[] = [];
  readonly #releases: Release[] = [];

  constructor(session: Session) {
    this.#session = session;
  }

  async set(kernel: Handle, index: number, arg: DeviceArgument, declared: DeclaredArg): Promise<void> {
    const set = (size: number, value: ArrayBufferView | null): void =>
      check(this.#session.cl.SetKernelArg(kernel, index, size, value), `set the argument ${arg.name}`);
    const setHandle = (handle: Handle | null): void => set(8, BigUint64Array.of(handle ?? 0n));
    if (arg.kind === 'value') {
      // A driver wants the padding too.
      const padded = Buffer.concat([arg.bytes], Math.max(arg.bytes.length, declared.layout?.size ?? 0));
      set(padded.length, padded);
    } else if (arg.kind === 'local') set(Math.max(arg.sizeBytes, 1), null);
    else if (arg.kind === 'sampler') setHandle(this.#sampler(arg.sampler, arg.name));
    else if (arg.kind === 'image') setHandle(await this.#image(arg.image, arg.name));
    else if (!ArrayBuffer.isView(arg.buffer)) setHandle(arg.buffer?.memory ?? null);
    else setHandle(await this.#buffer(arg.buffer, arg.name, declared.addressSpace !== 'constant'));
  }

  /** Updates the caller's arrays. */
  async readBack(): Promise<void> {
    const changing = this.#copies.filter(({ mayChange }) => mayChange);
    const overlapped = (copy: Copy) => changing.find((other) => other !== copy && overlap(copy.bytes, other.bytes));
    // Each has a copy of its own on the device, so overlapping arrays serve only for reading.
    for (const copy of changing.filter(overlapped)) {
      const result = Buffer.alloc(copy.bytes.length);
      await this.#read(copy, result);
      if (result.equals(copy.bytes)) continue;
      const names = `${copy.name} and ${overlapped(copy)!.name}`;
      throw new LaunchError(
        `arguments ${names} overlap, and the kernel wrote to ${copy.name}; give each its own array`,
      );
    }
    for (const copy of changing) if (!overlapped(copy)) await this.#read(copy, copy.bytes);
  }

  release(): void {
    for (const release of this.#releases.reverse()) release();
  }

  async #read({ name, memory, region }: Copy, target: Uint8Array): Promise<void> {
    const { cl, queue } = this.#session;
    const status = await (region
      ? cl.EnqueueReadImage.later(queue, memory, BLOCKING, [0, 0, 0], region, 0, 0, target, 0, null, null)
      : cl.EnqueueReadBuffer.later(queue, memory, BLOCKING, 0, target.length, target, 0, null, null));
    check(status, `read the argument ${name} back`);
  }

  async #memory(kind: 'CreateBuffer' | 'CreateImage', name: string, ...args: unknown[]): Promise<Handle> {
    const { cl, context } = this.#session;
    const memory = await createLater(cl[kind], `copy the argument ${name} to the device`, context, ...args);
    this.#releases.push(() => cl.ReleaseMemObject(memory));
    return memory;
  }

  /** The same bytes get the same buffer, so that the kernel sees one pointer. */
  async #buffer(bytes: Uint8Array, name: string, mayChange: boolean): Promise<Handle | null> {
    if (bytes.length === 0) return null;
    const known = this.#copies.find((copy) => !copy.region && isSameView(copy.bytes, bytes));
    if (known) {
      known.mayChange ||= mayChange;
      return known.memory;
    }
    const memory = await this.#memory('CreateBuffer', name, COPY_OF_HOST, bytes.length, bytes);
    this.#copies.push({ name, bytes, memory, mayChange });
    return memory;
  }

  async #image(image: CheckedImage, name: string): Promise<Handle> {
    const { kind, access, bytes } = image;
    if (bytes.length === 0) throw new LaunchError(`the pixels of argument ${name} were transferred before the launch`);
    const mayChange = access !== 'readOnly';
    const format = imageFormat(this.#session, image, name);
    const buffer = kind === '1dBuffer' ? await this.#buffer(bytes, name, mayChange) : null;
    const shape = imageShape(image, buffer);
    if (buffer) return this.#memory('CreateImage', name, ACCESS_FLAGS[access], format, shape, null);
    const memory = await this.#memory('CreateImage', name, ACCESS_FLAGS[access] | COPY_HOST_PTR, format, shape, bytes);
    this.#copies.push({ name, bytes, memory, region: imageRegion(image), mayChange });
    return memory;
  }

  #sampler(sampler: Sampler, name: string): Handle {
    const { cl, context } = this.#session;
    const handle = create(cl.CreateSampler, `make the sampler ${name}`, context, ...samplerModes(sampler));
    this.#releases.push(() => cl.ReleaseSampler(handle));
    return handle;
  }
}
