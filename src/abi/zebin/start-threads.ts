/** How Intel's runtime brings the payload and the local ids to each thread. */

import type { Target } from '../../hardware/targets.ts';
import type { ThreadStart } from '../../launch/executable.ts';
import { itemCount } from '../../launch/geometry.ts';
import { localIdAxisBytes, localIds, WALK_ORDERS } from '../../launch/local-ids.ts';
import { concatBytes } from '../../support/concat-bytes.ts';
import type { ZeKernel } from './ze-info.ts';

export const inlineBytesOf = ({ execution_env }: ZeKernel, { pushesRegisters }: Target): number =>
  pushesRegisters ? 0 : (execution_env.inline_data_payload_size ?? 0);

export function startThreads(
  kernel: ZeKernel,
  target: Target,
  payload: Uint8Array,
  local: readonly number[],
): ThreadStart {
  const { simd_size: simd, work_group_walk_order_dimensions: requiredOrder } = kernel.execution_env;
  const { grfBytes } = target;
  const idBytes = kernel.per_thread_payload_arguments?.[0]?.size ?? 0;
  const axes = Math.min(Math.ceil(idBytes / localIdAxisBytes(simd, grfBytes)), 3);
  const orders = requiredOrder?.some(Boolean) ? [requiredOrder] : WALK_ORDERS;
  const idsOf = (thread: number, walkOrder = orders[0]) => localIds({ local, simd, axes, walkOrder, grfBytes }, thread);
  if (target.pushesRegisters) {
    // A thread always has data of its own, if only one empty register.
    const ownData = (thread: number): Uint8Array => (axes > 0 ? idsOf(thread) : new Uint8Array(grfBytes));
    return {
      skippedBytes: 0,
      registers: (thread) => concatBytes([ownData(thread), payload]),
      indirectData: new Uint8Array(0),
    };
  }

  const inlineBytes = inlineBytesOf(kernel, target);
  const [inline, inMemory] = [payload.subarray(0, inlineBytes), payload.subarray(inlineBytes)];
  // The hardware can count in any order of the axes, but only the slowest may have a size that is no power of two.
  const hardwareOrder = orders.find((order) =>
    order.every((axis, i) => i >= axes - 1 || !(local[axis] & (local[axis] - 1))),
  );
  if (hardwareOrder) {
    const skippedBytes = kernel.execution_env.offset_to_skip_per_thread_data_load ?? 0;
    return {
      skippedBytes,
      registers: (thread) => concatBytes([idsOf(thread, hardwareOrder), inline]),
      indirectData: inMemory,
    };
  }
  const ids = Array.from({ length: Math.ceil(itemCount(local) / simd) }, (_, thread) => idsOf(thread));
  return { skippedBytes: 0, registers: () => inline, indirectData: concatBytes([inMemory, ...ids]) };
}
