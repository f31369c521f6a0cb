import { type AnyKernel, executableOf } from '../abi/executable-of.ts';
import type { ArgsOf } from '../kernel/typed-kernel.ts';
import type { PositionalArg } from '../launch/arguments.ts';
import { LaunchError } from '../launch/errors.ts';
import type { Sizes } from '../launch/geometry.ts';
import type { ProgramState } from '../launch/load-segments.ts';
import { prepareLaunch } from '../launch/prepare-launch.ts';
import { classOf } from '../launch/values.ts';
import { RUN_OPTIONS, type RunOptions, resolveRunOptions } from './run-options.ts';
import { type Counts, runWalker } from './scheduler.ts';

export interface Launch<Args = Record<string, unknown>> extends Sizes, RunOptions {
  args: Args | readonly PositionalArg[];
  /** An object of the caller's, `{}` at first. Launches that share it share program-scope variables. */
  state?: ProgramState | undefined;
  /** Which code to run, of a kernel for several platforms. The first by default. */
  platform?: string | undefined;
}

export interface Statistics extends Counts {
  /** The width of the program that ran. */
  simd: number;
  /** What the kernel printed. */
  output: string;
}

const KEYS: readonly string[] = ['global', 'local', 'offset', 'args', 'state', 'platform', ...RUN_OPTIONS];

function checkOptions(launch: Launch<unknown>): void {
  const unknown = Object.keys(launch).find((key) => !KEYS.includes(key));
  if (unknown !== undefined)
    throw new LaunchError(`unknown launch option ${unknown}; the options are ${KEYS.join(', ')}`);
  if (classOf(launch.state ?? {}) !== 'Object' || !Object.isExtensible(launch.state ?? {})) {
    throw new LaunchError('state must be an object that the launch may write to, {} at first');
  }
  resolveRunOptions(launch);
}

/** Runs a kernel's machine code, and updates its buffers and images in place. */
export function dispatch<K extends AnyKernel>(kernel: K, launch: Launch<NoInfer<ArgsOf<K>>>): Statistics {
  const executable = executableOf(kernel, launch?.platform);
  if (classOf(launch) === 'Object') checkOptions(launch);
  const { simd, memory, walkers, finish } = prepareLaunch(executable, launch, launch?.state ?? {});
  const total: Counts = { threads: 0, instructions: 0, sends: 0, slots: 0 };
  for (const walker of walkers) {
    const counts = runWalker(executable.target, walker, memory, launch);
    for (const key of Object.keys(total) as (keyof Counts)[]) total[key] += counts[key];
  }
  return { simd, ...total, output: finish() };
}
