import { type AnyKernel, executableOf } from '../abi/executable-of.ts';
import type { ArgsOf } from '../kernel/typed-kernel.ts';
import { checkOptions, type Launch } from '../launch/launch.ts';
import { prepareLaunch } from '../launch/prepare-launch.ts';
import { type Counts, runWalker } from './scheduler.ts';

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
  const total: Counts = { threads: 0, instructions: 0, sends: 0, slots: 0, cycles: 0 };
  for (const walker of walkers) {
    const counts = runWalker(executable.target, walker, memory, launch);
    for (const key of Object.keys(total) as (keyof Counts)[]) total[key] += counts[key];
  }
  return { simd, ...total, output: finish() };
}
