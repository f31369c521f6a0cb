/** Builds each program once, and makes its kernels. */

import { LaunchError } from '../launch/errors.ts';
import type { Code } from './choose-code.ts';
import { fitOptions, languageVersions } from './language-version.ts';
import { asNumber, asText, create, createLater, type Handle, query } from './opencl/functions.ts';
import { statusError } from './opencl/status.ts';
import type { Release, Session } from './session.ts';

const BUILD_LOG = 0x1183;
const KERNEL_INFO = { maxGroupSize: 0x11b0, localBytes: 0x11b2 };

export interface BuiltKernel {
  readonly name: string;
  readonly handle: Handle;
  readonly maxGroupSize: number;
  /** Without its `local` arguments. */
  readonly sharedBytes: number;
}

export class Program {
  readonly #session: Session;
  readonly #handle: Handle;
  readonly #kernels = new Map<string, BuiltKernel>();

  private constructor(session: Session, handle: Handle) {
    this.#session = session;
    this.#handle = handle;
  }

  /** `name` is of the kernel that it is wanted for. */
  static async build(session: Session, { ran, bytes, options }: Code, name: string): Promise<Program> {
    const { cl, context, device, info } = session;
    const action = `build the ${ran} of ${name} for ${info.name}`;
    const isSource = ran === 'source';
    const handle = await (isSource
      ? createLater(cl.CreateProgramWithSource, action, context, 1, [bytes], [bytes.length])
      : createLater(cl.CreateProgramWithBinary, action, context, 1, [device], [bytes.length], [bytes], null));
    // Our own compiler has given its warnings, and some drivers print theirs.
    const flags = isSource ? `${fitOptions(options, languageVersions(session))} -w` : '';
    const status = await cl.BuildProgram.later(handle, 1, [device], flags, null, null);
    if (status === 0) return new Program(session, handle);
    const log = asText(query(cl.GetProgramBuildInfo, handle, device, BUILD_LOG));
    cl.ReleaseProgram(handle);
    throw statusError(status, action, log);
  }

  kernel(name: string): BuiltKernel {
    if (!this.#kernels.has(name)) {
      const { cl, device } = this.#session;
      const handle = create(cl.CreateKernel, `make the kernel ${name}`, this.#handle, name);
      // Now, since once arguments are set some drivers count the `local` ones and some do not.
      const ask = (question: number): number => asNumber(query(cl.GetKernelWorkGroupInfo, handle, device, question));
      const limits = { maxGroupSize: ask(KERNEL_INFO.maxGroupSize), sharedBytes: ask(KERNEL_INFO.localBytes) };
      this.#kernels.set(name, { name, handle, ...limits });
    }
    return this.#kernels.get(name)!;
  }

  readonly release: Release = () => {
    for (const { handle } of this.#kernels.values()) this.#session.cl.ReleaseKernel(handle);
    this.#session.cl.ReleaseProgram(this.#handle);
  };
}

export class Programs {
  readonly #session: Session;
  readonly #byDigest = new Map<string, Program>();
  readonly #byState = new WeakMap<object, { digest: string; program: Program }>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** For code without program-scope variables. */
  async shared(code: Code, name: string): Promise<Program> {
    if (!this.#byDigest.has(code.digest)) this.#byDigest.set(code.digest, await this.#build(code, name));
    return this.#byDigest.get(code.digest)!;
  }

  /** The program that holds the variables of `state`. It goes when that object does. */
  async ofState(state: object, code: Code, name: string): Promise<Program> {
    const { digest } = code;
    if (!this.#byState.has(state)) this.#byState.set(state, { digest, program: await this.#build(code, name, state) });
    const held = this.#byState.get(state)!;
    if (held.digest === digest) return held.program;
    throw new LaunchError("state holds another program's variables; give each program its own {}");
  }

  async #build(code: Code, name: string, owner?: object): Promise<Program> {
    const program = await Program.build(this.#session, code, name);
    this.#session.keep(program.release, owner);
    return program;
  }
}
