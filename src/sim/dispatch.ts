import type { ArgsOf, PackedArgsOf } from '../kernel/typed-kernel.ts';
import { geometryOf, type Sizes } from '../launch/geometry.ts';
import { checkKernel } from './check-kernel.ts';
import { AddressMap } from './memory.ts';
import { loadProgram } from './program.ts';
import { buildPushData, type LaunchableKernel, type PositionalArg, type PushData } from './push-data.ts';
import { type RunOptions, resolveRunOptions } from './run-options.ts';
import { Scheduler, type Statistics } from './scheduler.ts';

export interface Launch<Args = Record<string, unknown>> extends Sizes, RunOptions {
  args: Args | readonly PositionalArg[];
}

/** Runs a kernel's machine code, and updates its buffers in place. */
export function dispatch<K extends LaunchableKernel>(kernel: K, launch: Launch<NoInfer<ArgsOf<K>>>): Statistics {
  const target = checkKernel(kernel);
  const geometry = geometryOf(kernel.progData, launch, target);
  const options = resolveRunOptions(launch);
  const memory = new AddressMap();
  const program = loadProgram(kernel, geometry.programOffset, target, memory);
  const push = buildPushData(kernel, launch.args, geometry, target, memory);
  return new Scheduler(program, kernel.progData, geometry, push, memory, options).run();
}

/** Builds the push data for a launch on a real GPU. Each buffer is given as its GPU address. */
export function packArgs<K extends LaunchableKernel>(
  kernel: K,
  launch: Sizes & { args: NoInfer<PackedArgsOf<K>> },
): PushData {
  const target = checkKernel(kernel);
  return buildPushData(kernel, launch.args, geometryOf(kernel.progData, launch, target), target);
}
