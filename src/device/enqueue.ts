/** Runs a kernel whose arguments are set. */

import { LaunchError } from '../launch/errors.ts';
import { type Geometry, itemCount } from '../launch/geometry.ts';
import { asNumber, type Handle, query } from './opencl/functions.ts';
import { check } from './opencl/status.ts';
import type { Session } from './session.ts';

const DEVICE_INFO = { maxItemSizes: 0x1005, localBytes: 0x1023 };
const KERNEL_INFO = { maxGroupSize: 0x11b0, localBytes: 0x11b2 };
const PROFILING_INFO = { start: 0x1282, end: 0x1283 };

export interface Range extends Geometry {
  /** Neither the launch nor the kernel gave `local`. */
  isLocalOurs: boolean;
}

function askKernel({ cl, device }: Session, kernel: Handle, question: number): number {
  return asNumber(query(cl.GetKernelWorkGroupInfo, kernel, device, question));
}

/** The simulator's choice where the device can take it, so that the two agree. Null leaves it to the driver. */
function localSize(session: Session, kernel: Handle, { local, isLocalOurs }: Range): number[] | null {
  const mostItems = askKernel(session, kernel, KERNEL_INFO.maxGroupSize);
  const answer = session.ask(DEVICE_INFO.maxItemSizes);
  const most = local.map((_, axis) => asNumber(answer.subarray(8 * axis, 8 * axis + 8)));
  if (itemCount(local) <= mostItems && local.every((size, axis) => size <= most[axis])) return local;
  if (isLocalOurs) return null;
  const limit = `at most ${mostItems} items in a group of this kernel, and [${most}] along the axes`;
  throw new LaunchError(`local is [${local}], but ${session.info.name} takes ${limit}`);
}

/** Some drivers end the process at this. */
function checkSharedMemory(session: Session, kernel: Handle): void {
  const needed = askKernel(session, kernel, KERNEL_INFO.localBytes);
  const most = asNumber(session.ask(DEVICE_INFO.localBytes));
  if (needed <= most) return;
  throw new LaunchError(`the launch needs ${needed} bytes of shared memory, and ${session.info.name} has ${most}`);
}

/** Returns the nanoseconds that the device took. */
export async function enqueue(session: Session, kernel: Handle, name: string, range: Range): Promise<number> {
  const { cl, queue, info } = session;
  checkSharedMemory(session, kernel);
  const sizes = [range.dimensions, range.offset, range.global, localSize(session, kernel, range)];
  if (itemCount(range.global) === 0) return 0;
  const action = `run ${name} on ${info.name}`;
  const events: (Handle | null)[] = [null];
  check(await cl.EnqueueNDRangeKernel.later(queue, kernel, ...sizes, 0, null, events), action);
  try {
    check(await cl.WaitForEvents.later(1, events), action);
    const time = (question: number): bigint => {
      const answer = new BigUint64Array(1);
      check(cl.GetEventProfilingInfo(events[0], question, answer.byteLength, answer, null), `time ${name}`);
      return answer[0];
    };
    return Number(time(PROFILING_INFO.end) - time(PROFILING_INFO.start));
  } finally {
    cl.ReleaseEvent(events[0]);
  }
}
