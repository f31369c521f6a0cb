import { LaunchError } from './errors.ts';

export interface RunOptions {
  /**
   * Behave as unpredictably as hardware may, repeatably: shuffle groups, interleave threads, delay messages until
   * something waits for them, and run blocks with no lane enabled. A correct kernel gives the same results.
   */
  seed?: number | undefined;
  /** How many instructions one work-group may run before it counts as a runaway loop. 50 million by default. */
  maxInstructions?: number | undefined;
  /** Make the math unit's inexact results as wrong as the hardware's may be. By default they are correctly rounded. */
  inexactMath?: boolean | undefined;
  /** Also stop at a dword or block load that starts inside a buffer and ends outside it, as Mesa's code has. */
  strictBounds?: boolean | undefined;
}

export interface ResolvedRunOptions {
  seed: number | undefined;
  maxInstructions: number;
  inexactMath: boolean;
  strictBounds: boolean;
}

export const RUN_OPTIONS: readonly (keyof RunOptions)[] = ['seed', 'maxInstructions', 'inexactMath', 'strictBounds'];

export function resolveRunOptions(launch: RunOptions): ResolvedRunOptions {
  const { seed, maxInstructions = 50_000_000, inexactMath = false, strictBounds = false } = launch;
  if (seed !== undefined && !Number.isInteger(seed)) throw new LaunchError('seed must be an integer');
  if (typeof maxInstructions !== 'number' || !(maxInstructions > 0)) {
    throw new LaunchError('maxInstructions must be a positive number');
  }
  return { seed, maxInstructions, inexactMath, strictBounds };
}
