import { LaunchError } from './errors.ts';

export interface RunOptions {
  /** Stop at overruns, data races, uninitialised values and divergent barriers. The kernel needs `debug`. */
  check?: boolean | undefined;
  /** Return the cost of each source line and instruction. The kernel needs `debug`. */
  profile?: boolean | undefined;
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
  /** Seconds after which the launch stops with an error. There is no limit by default. */
  timeout?: number | undefined;
  /** Called about ten times a second while a launch runs. It stops the launch if it throws. */
  onProgress?: ((finishedGroups: number, totalGroups: number) => void) | undefined;
  /** When to turn code into JavaScript, in place of interpreting it. The results are the same. `hot` by default. */
  generateCode?: 'hot' | 'always' | 'never' | undefined;
}

const DEFAULTS: Record<keyof RunOptions, unknown> = {
  check: false,
  profile: false,
  seed: undefined,
  maxInstructions: 50_000_000,
  inexactMath: false,
  strictBounds: false,
  timeout: Infinity,
  onProgress: undefined,
  generateCode: 'hot',
};

type Unset = 'seed' | 'onProgress';
export type ResolvedRunOptions = Pick<RunOptions, Unset> & {
  [Key in Exclude<keyof RunOptions, Unset>]: NonNullable<RunOptions[Key]>;
};

export const RUN_OPTIONS: readonly string[] = Object.keys(DEFAULTS);

export function resolveRunOptions(launch: RunOptions): ResolvedRunOptions {
  const given = Object.entries(DEFAULTS).map(([key, otherwise]) => [key, launch[key as keyof RunOptions] ?? otherwise]);
  const options: ResolvedRunOptions = Object.fromEntries(given);
  const isPositive = (value: unknown): boolean => typeof value === 'number' && value > 0;
  const [rule] =
    Object.entries({
      'check must be true or false': typeof options.check === 'boolean',
      'profile must be true or false': typeof options.profile === 'boolean',
      'seed must be an integer': Number.isInteger(options.seed ?? 0),
      'maxInstructions must be a positive number': isPositive(options.maxInstructions),
      'timeout must be a positive number of seconds': isPositive(options.timeout),
      'onProgress must be a function': options.onProgress === undefined || typeof options.onProgress === 'function',
      'generateCode must be hot, always or never': ['hot', 'always', 'never'].includes(options.generateCode),
    }).find(([, holds]) => !holds) ?? [];
  if (rule) throw new LaunchError(rule);
  return options;
}
