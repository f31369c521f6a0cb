/** Holds a launch to what one device can take. Drivers answer these faults vaguely, or by ending the process. */

import type { Argument } from '../launch/arguments.ts';
import { LaunchError } from '../launch/errors.ts';
import { type Geometry, itemCount } from '../launch/geometry.ts';
import { alignUp } from '../support/align-up.ts';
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

/** Intel's runtime rounds the `local` arguments up to this, and only then adds the kernel's own shared memory. */
const INTEL_ARGUMENT_UNIT = 1024;

export function checkSharedMemory(
  session: Session,
  kernel: BuiltKernel,
  args: readonly Argument<unknown>[],
  alignments: readonly number[],
): void {
  const end = args.reduce(
    (at, arg, i) => (arg.kind === 'local' ? alignUp(at, alignments[i] ?? 1) + arg.sizeBytes : at),
    0,
  );
  const needed = kernel.sharedBytes + alignUp(end, session.info.platform ? INTEL_ARGUMENT_UNIT : 1);
  const most = asNumber(session.ask(DEVICE_INFO.localBytes));
  if (needed <= most) return;
  throw new LaunchError(`the launch needs ${needed} bytes of shared memory, and ${session.info.name} has ${most}`);
}
