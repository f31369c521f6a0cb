import type { ArgsOf, PackedArgsOf } from '../kernel/typed-kernel.ts';
import { type Target, targetFor } from '../target/targets.ts';
import { LaunchError } from './errors.ts';
import { geometryOf, type Sizes } from './geometry.ts';
import { AddressMap } from './memory.ts';
import { loadProgram } from './program.ts';
import { buildPushData, type LaunchableKernel, type PositionalArg, type PushData } from './push-data.ts';
import { type RunOptions, Scheduler, type Statistics } from './scheduler.ts';

export interface Launch<Args = Record<string, unknown>> extends Sizes, RunOptions {
  args: Args | readonly PositionalArg[];
}

function targetOf(kernel: LaunchableKernel): Target {
  if (!kernel?.progData || !ArrayBuffer.isView(kernel.code)) {
    throw new LaunchError('the first argument must be a kernel with machine code (emit must include isa)');
  }
  return targetFor(kernel.platform);
}

/** Runs a kernel's machine code, and updates its buffers in place. */
export function dispatch<K extends LaunchableKernel>(kernel: K, launch: Launch<NoInfer<ArgsOf<K>>>): Statistics {
  const target = targetOf(kernel);
  const geometry = geometryOf(kernel.progData, launch, target);
  const memory = new AddressMap();
  const program = loadProgram(kernel, geometry.programOffset, target, memory);
  const push = buildPushData(kernel, launch.args, geometry, target, memory);
  return new Scheduler(program, kernel.progData, geometry, push, memory, launch).run();
}

/** Builds the push data for a launch on a real GPU. Each buffer is given as its GPU address. */
export function packArgs<K extends LaunchableKernel>(
  kernel: K,
  launch: Sizes & { args: NoInfer<PackedArgsOf<K>> },
): PushData {
  const target = targetOf(kernel);
  return buildPushData(kernel, launch.args, geometryOf(kernel.progData, launch, target), target);
}
