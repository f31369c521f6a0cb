/** Turns the commands that launch a kernel into the simulator's walkers. */

import type { Target } from '../../src/hardware/targets.ts';
import { localIds, WALK_ORDERS } from '../../src/launch/local-ids.ts';
import type { Scratch, Walker } from '../../src/launch/walker.ts';
import { addressIn, aligned, bit, bits } from './fields.ts';
import { GpuFault } from './gpu-fault.ts';
import type { GpuMemory } from './gpu-memory.ts';
import type { HardwareContext } from './hardware-context.ts';

export type WalkerDecoder = (
  command: Uint32Array,
  context: HardwareContext,
  memory: GpuMemory,
  target: Target,
) => { walker: Walker; postSync?: Uint32Array };

const DESCRIPTOR_DWORDS = 8;
const POST_SYNC_DWORDS = 5;
const INLINE_DATA_DWORDS = 8;

/** For each value of the Shared Local Memory Size field. Those after 64 are Xe2's. */
const SHARED_KILOBYTES = [0, 1, 2, 4, 8, 16, 32, 64, 24, 48, 96, 128];

const sharedBytesOf = (code: number): number => 1024 * SHARED_KILOBYTES[code];

/** What every generation's INTERFACE_DESCRIPTOR_DATA has in the same place. */
function codeAndHeaps(descriptor: Uint32Array, context: HardwareContext, memory: GpuMemory) {
  const { instruction, surface, dynamic, bindlessSurface } = context.bases;
  return {
    code: memory.readToEnd(instruction + aligned(descriptor[0], 64)),
    entry: 0,
    heaps: {
      bindingTable: (context.bindingTablePool || surface) + 32 * bits(descriptor[4], 20, 5),
      surfaceStates: surface,
      bindlessSurfaceStates: bindlessSurface,
      samplerTable: dynamic + aligned(descriptor[3], 32),
      dynamicState: dynamic,
    },
  };
}

function indirectDataOf(command: Uint32Array, base: number, memory: GpuMemory): Walker['indirectData'] {
  const offset = aligned(command[3], 64);
  return { offset, bytes: memory.read(base + offset, bits(command[2], 16, 0)) };
}

const NO_SCRATCH: Scratch = { bytesPerThread: 0, bytes: new Uint8Array(0), pointer: 0 };

function scratchAtOffset(context: HardwareContext, threads: number, memory: GpuMemory): Scratch {
  const { scratchPointer: pointer, scratchBytesPerThread: bytesPerThread } = context;
  if (!pointer) return NO_SCRATCH;
  return { pointer, bytesPerThread, bytes: memory.read(context.bases.general + pointer, threads * bytesPerThread) };
}

function scratchInSurface(context: HardwareContext, threads: number, memory: GpuMemory): Scratch {
  const pointer = context.scratchPointer;
  if (!pointer) return NO_SCRATCH;
  const state = memory.readDwords(context.bases.surface + 64 * bits(pointer, 31, 10), 16);
  const bytesPerThread = bits(state[3], 17, 0) + 1;
  return { pointer, bytesPerThread, bytes: memory.read(addressIn(state, 8), threads * bytesPerThread) };
}

/** GPGPU_WALKER */
export const decodeGpgpuWalker: WalkerDecoder = (command, context, memory, { grfBytes }) => {
  const descriptors = context.bases.dynamic + context.interfaceDescriptors;
  const descriptor = memory.readDwords(descriptors + 4 * DESCRIPTOR_DWORDS * bits(command[1], 5, 0), DESCRIPTOR_DWORDS);
  const threadsPerGroup = bits(command[4], 5, 0) + 1;
  const indirectData = indirectDataOf(command, context.bases.indirect, memory);
  const sharedByThreads = indirectData.bytes.subarray(0, grfBytes * bits(descriptor[7], 7, 0));
  const ownBytes = grfBytes * bits(descriptor[5], 31, 16);
  const walker = {
    ...codeAndHeaps(descriptor, context, memory),
    simd: 8 << bits(command[4], 31, 30),
    threadsPerGroup,
    lastThreadMask: command[13],
    firstGroup: [command[5], command[8], command[11]],
    endGroup: [command[7], command[10], command[12]],
    sharedBytes: sharedBytesOf(bits(descriptor[6], 20, 16)),
    hasBarrier: bit(descriptor[6], 21),
    indirectData,
    scratch: scratchAtOffset(context, threadsPerGroup, memory),
    // In memory the cross-thread data comes first, and in the registers the thread's own.
    threadRegisters(thread: number): Uint8Array {
      const start = sharedByThreads.length + thread * ownBytes;
      return Buffer.concat([indirectData.bytes.subarray(start, start + ownBytes), sharedByThreads]);
    },
  };
  return { walker };
};

/** The local ids that the hardware makes, where the runtime asks it to. */
function generatedIds(command: Uint32Array, simd: number, grfBytes: number, thread: number): Uint8Array {
  if (!bit(command[4], 29)) return new Uint8Array(0);
  if (bits(command[4], 21, 19) !== 0) throw new GpuFault('local ids in tiles are not modelled');
  const local = [0, 10, 20].map((low) => bits(command[6], low + 9, low) + 1);
  const axes = 32 - Math.clz32(bits(command[4], 28, 26));
  return localIds({ local, simd, axes, walkOrder: WALK_ORDERS[bits(command[4], 24, 22)], grfBytes }, thread);
}

/** COMPUTE_WALKER. It ends with the descriptor, the post-sync operation and the inline data. */
export const decodeComputeWalker: WalkerDecoder = (command, context, memory, { grfBytes }) => {
  const inlineData = command.slice(-INLINE_DATA_DWORDS);
  const postSync = command.slice(0, -INLINE_DATA_DWORDS).slice(-POST_SYNC_DWORDS);
  const descriptor = command.slice(0, -INLINE_DATA_DWORDS - POST_SYNC_DWORDS).slice(-DESCRIPTOR_DWORDS);
  const simd = 8 << bits(command[4], 31, 30);
  const threadsPerGroup = bits(descriptor[5], 9, 0);
  const inlineBytes = new Uint8Array(bit(command[4], 25) ? inlineData.buffer : new ArrayBuffer(0));
  const walker = {
    ...codeAndHeaps(descriptor, context, memory),
    simd,
    threadsPerGroup,
    lastThreadMask: command[5],
    firstGroup: [...command.subarray(10, 13)],
    endGroup: [...command.subarray(7, 10)],
    sharedBytes: sharedBytesOf(bits(descriptor[5], 20, 16)),
    hasBarrier: bits(descriptor[5], 30, 28) > 0,
    indirectData: indirectDataOf(command, context.bases.general, memory),
    scratch: scratchInSurface(context, threadsPerGroup, memory),
    threadRegisters: (thread: number) => Buffer.concat([generatedIds(command, simd, grfBytes, thread), inlineBytes]),
  };
  return { walker, postSync };
};
