/** An open device's context and queue, the order of its work, and the release of all that is made in it. */

import { DeviceError } from './errors.ts';
import type { DeviceInfo, FoundDevice } from './find-devices.ts';
import { createLater, type Handle, type OpenCl, query } from './opencl/functions.ts';

const QUEUE_PROFILING = 2;

/** Releases some of the driver's objects. */
export type Release = () => void;

export class Session {
  readonly cl: OpenCl;
  readonly device: Handle;
  readonly info: DeviceInfo;
  readonly context: Handle;
  readonly queue: Handle;
  readonly #releases = new Set<Release>();
  readonly #forgotten = new FinalizationRegistry<Release>((release) => this.releaseInTurn(release));
  #lastTask: Promise<unknown> = Promise.resolve();
  #closed: Promise<void> | undefined;

  private constructor({ cl, id, info }: FoundDevice, context: Handle, queue: Handle) {
    this.cl = cl;
    this.device = id;
    this.info = { ...info };
    this.context = context;
    this.queue = queue;
  }

  static async open(found: FoundDevice): Promise<Session> {
    const { cl, id, info } = found;
    const action = `open ${info.name}`;
    const context = await createLater(cl.CreateContext, action, null, 1, [id], null, null);
    try {
      return new Session(
        found,
        context,
        await createLater(cl.CreateCommandQueue, action, context, id, QUEUE_PROFILING),
      );
    } catch (error) {
      cl.ReleaseContext(context);
      throw error;
    }
  }

  ask(question: number): Buffer {
    return query(this.cl.GetDeviceInfo, this.device, question);
  }

  checkOpen(): void {
    if (this.#closed) throw new DeviceError(`${this.info.name} has been closed; open it again with openDevice`);
  }

  /** Runs `task` once all that were given before it have ended, well or badly. */
  inTurn<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    this.checkOpen();
    const result = this.#lastTask.then(task);
    this.#lastTask = result.catch(() => {});
    return result;
  }

  /** Calls `release` when the session closes, or before that when `owner` is collected. */
  keep(release: Release, owner?: object): void {
    this.#releases.add(release);
    if (owner) this.#forgotten.register(owner, release, release);
  }

  async releaseInTurn(release: Release): Promise<void> {
    this.#forgotten.unregister(release);
    await (this.#closed ?? this.inTurn(() => this.#releases.delete(release) && release()));
  }

  close(): Promise<void> {
    this.#closed ??= this.inTurn(async () => {
      for (const release of this.#releases) release();
      this.#releases.clear();
      await this.cl.ReleaseCommandQueue.later(this.queue);
      await this.cl.ReleaseContext.later(this.context);
    });
    return this.#closed;
  }
}
