import { type AnyKernel, executableOf } from '../abi/executable-of.ts';
import type { ArgsOf } from '../kernel/typed-kernel.ts';
import { LaunchError } from '../launch/errors.ts';
import { checkOptions, type Launch } from '../launch/launch.ts';
import { prepareLaunch } from '../launch/prepare-launch.ts';
import { runChecked } from './check/run-checked.ts';
import { debugInfoOf } from './debug-info.ts';
import { type Profile, Profiler } from './profiler.ts';
import { type Counts, runWalkers } from './scheduler.ts';

export interface Statistics extends Counts {
  /** The width of the program that ran. */
  simd: number;
  /** What the kernel printed. */
  output: string;
  /** Present if the launch asks for it. */
  profile?: Profile;
}

/** Runs a kernel's machine code, and updates its buffers and images in place. */
export function dispatch<K extends AnyKernel>(kernel: K, launch: Launch<NoInfer<ArgsOf<K>>>): Statistics {
  const executable = executableOf(kernel, launch?.platform);
  checkOptions(launch);
  const debug = debugInfoOf(kernel, executable.target.platform);
  const { simd, memory, walkers, finish } = prepareLaunch(executable, launch, launch?.state ?? {});
  const needsDebug = (['check', 'profile'] as const).find((option) => launch[option]);
  if (needsDebug && !debug) {
    throw new LaunchError(
      `${needsDebug} needs a kernel compiled with debug (?debug on an import, --debug on the command line)`,
    );
  }
  if (debug && launch.check) runChecked(debug.checked, executable, launch);
  const profiler = debug && launch.profile ? new Profiler(debug.lines) : undefined;
  const counts = runWalkers(executable.target, walkers, memory, launch, { lines: debug?.lines, profiler });
  return { simd, ...counts, output: finish(), ...(profiler && { profile: profiler.finish() }) };
}
