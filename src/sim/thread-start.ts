/** What the hardware's dispatcher gives a new thread. */

import type { Target } from '../hardware/targets.ts';
import type { Walker } from '../launch/walker.ts';
import { Region } from './memory.ts';
import { RegisterCopy } from './register-copy.ts';
import { CR0_DWORD, I32, PLACE } from './registers.ts';
import type { Thread } from './thread.ts';

const BARRIER_ID = 0x15;

export function barrierDwordOf({ hasBarrier, threadsPerGroup }: Walker, target: Target): number | undefined {
  if (!hasBarrier) return undefined;
  return target.countsBarrierThreads ? (threadsPerGroup * 0x0101_0000) | target.barrierBits : BARRIER_ID << 24;
}

/** Its start is what `r0.5` holds. With a surface, the hardware finds each thread's part itself. */
export function scratchOf({ scratch }: Walker, index: number, target: Target): Region {
  const start = index * scratch.bytesPerThread;
  const bytes = scratch.bytes.subarray(start, start + scratch.bytesPerThread);
  return new Region('scratch', bytes, scratch.pointer + (target.port.hasScratchSurface ? 0 : start));
}

/** The place of a thread on the chip, as `sr0.0` has it: the bits of `index`, spread over those of `mask`. */
function hardwareThreadId(index: number, mask: number): number {
  let id = 0;
  for (let rest = index, free = mask; rest > 0; rest >>= 1, free &= free - 1) if (rest & 1) id |= free & -free;
  return id;
}

/** Whatever has no meaning is junk. */
export function initialRegisters(walker: Walker, { index, dispatchMask, scratch, group }: Thread): RegisterCopy {
  const { grfBytes } = group.target;
  const payload = walker.threadRegisters(index);
  const bytes = RegisterCopy.junk();
  const dwords = new Int32Array(bytes.buffer);
  const setBits = (dword: number, mask: number, bits: number): void => {
    dwords[dword] = (dwords[dword] & ~mask) | bits;
  };
  if (group.target.pushesRegisters) {
    setBits(2, 0x7f00_0000, BARRIER_ID << 24);
  } else {
    setBits(0, ~63, walker.indirectData.offset);
    setBits(2, 0xff00_00ff, (group.threadCount << 24) | index);
  }
  setBits(3, 15, Math.max(Math.ceil(Math.log2(scratch.size / 1024)), 0));
  setBits(3, ~31, walker.heaps.samplerTable - walker.heaps.dynamicState);
  // The low bits tell apart all threads that run at once.
  dwords[5] = scratch.start | index;
  bytes.set(payload, grfBytes);
  dwords[CR0_DWORD] = 0;
  setBits(PLACE.state / 4, 0x1ffff, hardwareThreadId(index, group.target.threadIdMask));
  setBits(PLACE.message / 4, 0xff, 0);
  dwords.fill(dispatchMask, PLACE.state / 4 + 2, PLACE.state / 4 + 4);
  return new RegisterCopy(group.target, bytes, grfBytes + payload.length);
}

export function setGroupId(groupId: readonly number[]): void {
  I32[1] = groupId[0];
  I32[6] = groupId[1];
  I32[7] = groupId[2];
}
