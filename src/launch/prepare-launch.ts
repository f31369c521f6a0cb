/** Does a driver's work: from a kernel and a launch to memory and walkers. */

import { maxThreadsAt } from '../hardware/targets.ts';
import { alignUp } from '../support/align-up.ts';
import { AddressSpace } from './address-space.ts';
import { type Argument, checkArguments, checkTypedArray } from './arguments.ts';
import { checkReach } from './check-reach.ts';
import { LaunchError } from './errors.ts';
import type { DataSegmentName, Executable, Program } from './executable.ts';
import { type GroupRange, geometryOf, groupRanges, itemCount, type Sizes } from './geometry.ts';
import { loadSegments, type ProgramState } from './load-segments.ts';
import { buildPayload } from './payload.ts';
import { newOutputBuffer, readOutput } from './printf/read-output.ts';
import { Resources } from './resources.ts';
import type { GpuMemory, Walker } from './walker.ts';

export interface PreparedLaunch {
  readonly simd: number;
  readonly args: readonly Argument[];
  readonly memory: GpuMemory;
  /** One for each size of work-group. */
  readonly walkers: Walker[];
  /** Call it after the walkers have run. It updates the images, and returns what the kernel printed. */
  finish(): string;
}

const INDIRECT_DATA_OFFSET = 0x1234_5640;
const INDIRECT_DATA_ALIGNMENT = 64;
const SCRATCH_POINTER = 0x4000_0000;

/** The widest program that fits the group and does not spill, or else the narrowest that fits. */
export function chooseProgram({ programs, target }: Executable, local: readonly number[]): Program {
  const groupSize = itemCount(local);
  const fitting = programs.filter(({ simd }) => groupSize <= simd * maxThreadsAt(simd, target));
  if (fitting.length === 0) throw new LaunchError(`a work-group of ${groupSize} items is too large for this kernel`);
  return fitting.findLast(({ spills }) => !spills) ?? fitting[0];
}

export function prepareLaunch(
  executable: Executable,
  launch: Sizes & { args: unknown },
  state: ProgramState,
): PreparedLaunch {
  const geometry = geometryOf(launch, executable);
  const { simd, entry } = chooseProgram(executable, geometry.local);
  const args = checkArguments(executable.args, launch.args, checkTypedArray);
  checkReach(executable, args);
  const threads = Math.ceil(itemCount(geometry.local) / simd);

  const memory = new AddressSpace();
  const { code, data } = loadSegments(executable, memory, state);
  const resources = new Resources(executable, memory, args);
  for (const [name, allocation] of Object.entries(data)) resources.addBuffer(name as DataSegmentName, allocation);
  const privateMemory = new Uint8Array(threads * executable.privateBytesPerThread);
  resources.addBuffer('privateMemory', memory.add('private memory', privateMemory));
  const prints = executable.slots.some((slot) => slot.holds === 'address' && slot.of === 'output');
  const output = prints ? newOutputBuffer() : undefined;
  if (output) resources.addBuffer('output', memory.add("printf's buffer", output));
  const heaps = resources.buildHeaps();
  const bytesPerThread = executable.scratchBytesPerThread;
  const scratch = { bytesPerThread, bytes: new Uint8Array(threads * bytesPerThread), pointer: SCRATCH_POINTER };

  const walkerFor = ({ local, first, end }: GroupRange): Walker => {
    const { bytes, sharedBytes } = buildPayload(executable, geometry, local, args, resources);
    const start = executable.startThreads(bytes, local);
    const indirectData = new Uint8Array(alignUp(start.indirectData.length, INDIRECT_DATA_ALIGNMENT));
    indirectData.set(start.indirectData);
    return {
      code,
      entry: entry + start.skippedBytes,
      simd,
      threadsPerGroup: Math.ceil(itemCount(local) / simd),
      lastThreadMask: -1 >>> (32 - (itemCount(local) % simd || simd)),
      firstGroup: first,
      endGroup: end,
      sharedBytes,
      hasBarrier: executable.hasBarrier,
      threadRegisters: start.registers,
      indirectData: { offset: INDIRECT_DATA_OFFSET, bytes: indirectData },
      scratch,
      heaps,
    };
  };
  const finish = (): string => {
    resources.copyImagesBack();
    return output ? readOutput(output, memory) : '';
  };
  return { simd, args, memory, walkers: groupRanges(geometry).map(walkerFor), finish };
}
