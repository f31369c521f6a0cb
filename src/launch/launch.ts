/** A launch as users write it. The simulator and a device take the same one. */

import type { PositionalArg } from './arguments.ts';
import { LaunchError } from './errors.ts';
import type { Sizes } from './geometry.ts';
import type { ProgramState } from './load-segments.ts';
import { RUN_OPTIONS, type RunOptions, resolveRunOptions } from './run-options.ts';
import { classOf } from './values.ts';

export interface Launch<Args = Record<string, unknown>> extends Sizes, RunOptions {
  args: Args | readonly PositionalArg[];
  /** An object of the caller's, `{}` at first. Launches that share it share program-scope variables. */
  state?: ProgramState | undefined;
  /** Which code to run, of a kernel for several platforms. The first by default. */
  platform?: string | undefined;
}

const KEYS: readonly string[] = ['global', 'local', 'offset', 'args', 'state', 'platform', ...RUN_OPTIONS];

export function checkOptions(launch: Launch<unknown>): void {
  if (classOf(launch) !== 'Object') return;
  const unknown = Object.keys(launch).find((key) => !KEYS.includes(key));
  if (unknown !== undefined)
    throw new LaunchError(`unknown launch option ${unknown}; the options are ${KEYS.join(', ')}`);
  if (classOf(launch.state ?? {}) !== 'Object' || !Object.isExtensible(launch.state ?? {})) {
    throw new LaunchError('state must be an object that the launch may write to, {} at first');
  }
  resolveRunOptions(launch);
}
