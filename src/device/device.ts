import type { ArgsOf } from '../kernel/typed-kernel.ts';
import { type BufferCheck, checkArguments, checkTypedArray, type PositionalArg } from '../launch/arguments.ts';
import { checkReach } from '../launch/check-reach.ts';
import type { Executable } from '../launch/executable.ts';
import { geometryOf, itemCount } from '../launch/geometry.ts';
import { checkOptions, type Launch } from '../launch/launch.ts';
import { chooseProgram } from '../launch/prepare-launch.ts';
import { BoundArguments, type BufferArgument, type DeviceArgument } from './bound-arguments.ts';
import { type Code, chooseCode, type DeviceKernel } from './choose-code.ts';
import { type DeviceBuffer, ResidentBuffer } from './device-buffer.ts';
import { enqueue } from './enqueue.ts';
import type { DeviceInfo } from './find-devices.ts';
import { checkSharedMemory, localSize, type Range } from './limits.ts';
import { Program, Programs } from './programs.ts';
import type { Session } from './session.ts';

type OrOnDevice<Value> = Value | DeviceBuffer<Extract<Value, ArrayBufferView>>;

/** Like `ArgsOf`, and each buffer may be one that is on the device. */
export type DeviceArgsOf<K> = K extends { readonly '~types'?: { args: infer Args; buffers: infer Buffers } }
  ? '~types' extends keyof K
    ? { [Name in keyof Args]: Name extends Buffers ? OrOnDevice<Args[Name]> : Args[Name] }
    : ArgsOf<K>
  : ArgsOf<K>;

/** The simulator's launch. Its options for running, such as `seed`, mean nothing here. */
export type DeviceLaunch<Args = Record<string, unknown>> = Launch<
  Args | readonly (PositionalArg | { buffer: DeviceBuffer })[]
>;

export interface DeviceRun {
  /** Our machine code, or what the device's driver made of the source. */
  ran: Code['ran'];
  /** The kernel's time by the device's clock, without the build and the copies. */
  nanoseconds: number;
}

interface CheckedLaunch {
  name: string;
  code: Code;
  executable: Executable;
  args: DeviceArgument[];
  range: Range;
}

/** An open OpenCL device. Its launches, reads and writes happen in the order of their calls. */
export class Device {
  readonly #session: Session;
  readonly #programs: Programs;
  readonly info: DeviceInfo;

  constructor(session: Session) {
    this.#session = session;
    this.#programs = new Programs(session);
    this.info = { ...session.info };
  }

  /** Copies `array` to the device, where it stays between launches. */
  buffer<View extends ArrayBufferView>(array: View): DeviceBuffer<View> {
    return new ResidentBuffer(this.#session, array);
  }

  /** Runs a kernel, and updates its typed arrays and images in place. Leave those alone until it has. */
  async dispatch<K extends DeviceKernel>(
    kernel: K,
    launch: DeviceLaunch<NoInfer<DeviceArgsOf<K>>>,
  ): Promise<DeviceRun> {
    const session = this.#session;
    session.checkOpen();
    const { code, executable } = chooseCode(kernel, session.info);
    checkOptions(launch);
    const range = { ...geometryOf(launch, executable), isLocalOurs: !launch.local && !executable.requiredLocal };
    const args = checkArguments(executable.args, launch.args, this.#checkBuffer);
    if (code.ran === 'zebin') {
      // For its refusal of a group with too many threads, which not every version of the runtime makes.
      chooseProgram(executable, range.local);
      checkReach(executable, args);
    }
    const checked = { name: kernel.name, code, executable, args, range };
    const { state } = launch;
    return { ran: code.ran, nanoseconds: await session.inTurn(() => this.#buildAndRun(checked, state)) };
  }

  /** Waits for the work that has been asked for, and releases everything. */
  close(): Promise<void> {
    return this.#session.close();
  }

  readonly #checkBuffer: BufferCheck<BufferArgument> = (value, name, arrays) => {
    if (!(value instanceof ResidentBuffer)) return checkTypedArray(value, name, arrays);
    checkTypedArray(value.example, name, arrays);
    return { memory: value.memoryIn(this.#session, `argument ${name}`), byteLength: value.byteLength };
  };

  /** Program-scope variables live in the built program. As on the simulator, they last only with a `state`. */
  async #buildAndRun(launch: CheckedLaunch, state: object | undefined): Promise<number> {
    const { name, code, executable } = launch;
    if (!executable.data.variables) return this.#run(launch, await this.#programs.shared(code, name));
    if (state) return this.#run(launch, await this.#programs.ofState(state, code, name));
    const program = await Program.build(this.#session, code, name);
    return this.#run(launch, program).finally(program.release);
  }

  async #run({ name, executable, args, range }: CheckedLaunch, program: Program): Promise<number> {
    const kernel = program.kernel(name);
    const local = localSize(this.#session, kernel, range);
    checkSharedMemory(this.#session, kernel, args, executable.localArguments.alignments);
    if (itemCount(range.global) === 0) return 0;
    const bound = new BoundArguments(this.#session);
    try {
      for (const [i, arg] of args.entries()) await bound.set(kernel.handle, i, arg, executable.args[i]);
      const nanoseconds = await enqueue(this.#session, kernel, range, local);
      await bound.readBack();
      return nanoseconds;
    } finally {
      bound.release();
    }
  }
}
