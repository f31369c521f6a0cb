import type { Geometry } from '../launch/geometry.ts';
import type { Handle } from './opencl/functions.ts';
import { check } from './opencl/status.ts';
import type { BuiltKernel } from './programs.ts';
import type { Session } from './session.ts';

const PROFILING_INFO = { start: 0x1282, end: 0x1283 };

/** Runs a kernel whose arguments are set, and returns the nanoseconds that the device took. */
export async function enqueue(
  { cl, queue, info }: Session,
  { name, handle }: BuiltKernel,
  { dimensions, offset, global }: Geometry,
  local: number[] | null,
): Promise<number> {
  const action = `run ${name} on ${info.name}`;
  const events: (Handle | null)[] = [null];
  check(await cl.EnqueueNDRangeKernel.later(queue, handle, dimensions, offset, global, local, 0, null, events), action);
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
