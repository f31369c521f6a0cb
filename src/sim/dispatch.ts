import { type AnyKernel, executableOf } from '../abi/executable-of.ts';
import type { ArgsOf } from '../kernel/typed-kernel.ts';
import { checkOptions, type Launch } from '../launch/launch.ts';
import { prepareLaunch } from '../launch/prepare-launch.ts';
import { type Counts, runWalkers } from './scheduler.ts';

export interface Statistics extends Counts {
  /** The width of the program that ran. */
  simd: number;
  /** What the kernel printed. */
  output: string;
}

/** Runs a kernel's machine code, and updates its buffers and images in place. */
export function dispatch<K extends AnyKernel>(kernel: K, launch: Launch<NoInfer<ArgsOf<K>>>): Statistics {
  const executable = executableOf(kernel, launch?.platform);
  checkOptions(launch);
  const { simd, memory, walkers, finish } = prepareLaunch(executable, launch, launch?.state ?? {});
  return { simd, ...runWalkers(executable.target, walkers, memory, launch), output: finish() };
}
