/** Holds a launch to what one device can take. Drivers answer these faults vaguely, or by ending the process. */

import type { Argument } from '../launch/arguments.ts';
import { LaunchError } from '../launch/errors.ts';
import { type Geometry, itemCount } from '../launch/geometry.ts';
import { asNumber } from './opencl/functions.ts';
import type { BuiltKernel } from './programs.ts';
import type { Session } from './session.ts';

const DEVICE_INFO = { maxItemSizes: 0x1005, localBytes: 0x1023 };

export interface Range extends Geometry {
  /** Neither the launch nor the kernel gave `local`. */
  isLocalOurs: boolean;
}

/** The simulator's choice where the device can take it, so that the two agree. Null leaves it to the driver. */
export function localSize(session: Session, kernel: BuiltKernel, { local, isLocalOurs }: Range): number[] | null {
  const answer = session.ask(DEVICE_INFO.maxItemSizes);
  const most = local.map((_, axis) => asNumber(answer.subarray(8 * axis, 8 * axis + 8)));
  if (itemCount(local) <= kernel.maxGroupSize && local.every((size, axis) => size <= most[axis])) return local;
  if (isLocalOurs) return null;
  const limit = `at most ${kernel.maxGroupSize} items in a group of this kernel, and [${most}] along the axes`;
  throw new LaunchError(`local is [${local}], but ${session.info.name} takes ${limit}`);
}

export function checkSharedMemory(session: Session, kernel: BuiltKernel, args: readonly Argument<unknown>[]): void {
  const needed = args.reduce((sum, arg) => sum + (arg.kind === 'local' ? arg.sizeBytes : 0), kernel.sharedBytes);
  const most = asNumber(session.ask(DEVICE_INFO.localBytes));
  if (needed <= most) return;
  throw new LaunchError(`the launch needs ${needed} bytes of shared memory, and ${session.info.name} has ${most}`);
}
