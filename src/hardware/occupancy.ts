/** How many of a kernel's threads fit on a subslice at once, by the rules that Intel's runtime counts work-groups with. */

import type { Binary } from '../kernel/binary.ts';
import type { Target } from './targets.ts';

export interface Occupancy {
  /** Those of whole work-groups, and the most that the hardware has. */
  readonly threads: number;
  readonly maxThreads: number;
  readonly limitedBy: 'nothing' | 'work-group size' | 'shared memory' | 'barriers';
  /** The required one, or else the one that is assumed. */
  readonly groupSize: number;
}

const BARRIERS_PER_SUBSLICE = 32;
const ASSUMED_GROUP_SIZE = 256;

/** The buffers of `local` arguments are not counted, as only a launch knows them. */
export function occupancyOf(
  { groupSize: [x, y, z], simd, sharedBytes, usesBarrier }: Binary,
  target: Target,
): Occupancy {
  const { threadsPerSubslice: maxThreads, sharedKibSteps, maxSharedBytes } = target;
  const groupSize = x * y * z || ASSUMED_GROUP_SIZE;
  const groupThreads = Math.ceil(groupSize / simd);
  const allocatedBytes = sharedBytes && 1024 * sharedKibSteps.find((kib) => 1024 * kib >= sharedBytes)!;
  const limits: [Occupancy['limitedBy'], groups: number][] = [
    ['work-group size', Math.floor(maxThreads / groupThreads)],
    ['shared memory', Math.floor(maxSharedBytes / allocatedBytes)],
    ['barriers', usesBarrier ? BARRIERS_PER_SUBSLICE : Infinity],
  ];
  const [limit, groups] = limits.reduce((least, each) => (each[1] < least[1] ? each : least));
  const threads = groups * groupThreads;
  return { threads, maxThreads, limitedBy: threads === maxThreads ? 'nothing' : limit, groupSize };
}
