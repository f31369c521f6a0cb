import { LaunchError } from '../launch/errors.ts';
import { bytesOf, classOf } from '../launch/values.ts';
import { create, type Handle } from './opencl/functions.ts';
import { check } from './opencl/status.ts';
import type { Release, Session } from './session.ts';

/** Memory that stays on a device between launches. Its calls take their turn among the launches. */
export interface DeviceBuffer<View extends ArrayBufferView = ArrayBufferView> {
  readonly byteLength: number;
  /** Returns a new array with all of it, or fills `target` from the element `start` on. */
  read(target?: View, start?: number): Promise<View>;
  /** Replaces the elements from `start` on. */
  write(source: View, start?: number): Promise<void>;
  /** Frees the memory now, without waiting for `close` or for the garbage collector. */
  release(): Promise<void>;
}

/** CL_MEM_READ_WRITE and CL_MEM_COPY_HOST_PTR */
export const COPY_OF_HOST = 0x21;
export const BLOCKING = 1;

type ViewClass<View> = { new (buffer: ArrayBuffer): View; BYTES_PER_ELEMENT?: number };

export class ResidentBuffer<View extends ArrayBufferView> implements DeviceBuffer<View> {
  readonly byteLength: number;
  /** An array without elements, of the class that it was made from. */
  readonly example: View;
  readonly #class: ViewClass<View>;
  readonly #session: Session;
  /** OpenCL has no empty buffer. */
  readonly #memory: Handle | null;
  readonly #release: Release;
  #isReleased = false;

  constructor(session: Session, array: View) {
    if (!ArrayBuffer.isView(array)) throw new LaunchError(`a buffer is made from a typed array, not ${classOf(array)}`);
    session.checkOpen();
    const { cl, context } = session;
    const bytes = bytesOf(array);
    const action = `make a buffer of ${bytes.length} bytes`;
    this.byteLength = bytes.length;
    this.#class = globalThis[classOf(array) as 'DataView'] as unknown as ViewClass<View>;
    this.example = new this.#class(new ArrayBuffer(0));
    this.#session = session;
    this.#memory = bytes.length ? create(cl.CreateBuffer, action, context, COPY_OF_HOST, bytes.length, bytes) : null;
    this.#release = releaseOf(session, this.#memory);
    session.keep(this.#release, this);
  }

  /** `name` is the buffer's in an error. */
  memoryIn(session: Session, name: string): Handle | null {
    if (session !== this.#session) throw new LaunchError(`${name} was made by another open device`);
    if (this.#isReleased) throw new LaunchError(`${name} has been released`);
    return this.#memory;
  }

  async read(target: View = new this.#class(new ArrayBuffer(this.byteLength)), start = 0): Promise<View> {
    await this.#transfer('read', target, start);
    return target;
  }

  write(source: View, start = 0): Promise<void> {
    return this.#transfer('write', source, start);
  }

  release(): Promise<void> {
    this.#isReleased = true;
    return this.#session.releaseInTurn(this.#release);
  }

  async #transfer(verb: 'read' | 'write', array: View, start: number): Promise<void> {
    const session = this.#session;
    const memory = this.memoryIn(session, 'the buffer');
    if (classOf(array) !== classOf(this.example)) {
      throw new LaunchError(`this buffer's ${verb} takes a ${classOf(this.example)}, not ${classOf(array)}`);
    }
    const offset = start * (this.#class.BYTES_PER_ELEMENT ?? 1);
    if (!Number.isInteger(start) || start < 0 || offset + array.byteLength > this.byteLength) {
      const range = `${array.byteLength} bytes from element ${start}`;
      throw new LaunchError(`cannot ${verb} ${range} of a buffer that has ${this.byteLength} bytes`);
    }
    const enqueue = verb === 'read' ? session.cl.EnqueueReadBuffer : session.cl.EnqueueWriteBuffer;
    await session.inTurn(async () => {
      const bytes = bytesOf(array);
      if (bytes.length === 0) return;
      const status = await enqueue.later(session.queue, memory, BLOCKING, offset, bytes.length, bytes, 0, null, null);
      check(status, `${verb} a buffer`);
    });
  }
}

/** Apart from the class, since a closure that can reach the buffer would keep it from being collected. */
function releaseOf({ cl }: Session, memory: Handle | null): Release {
  return () => memory && cl.ReleaseMemObject(memory);
}
