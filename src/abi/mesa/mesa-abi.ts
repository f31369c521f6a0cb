/** Mesa's launch ABI as the compiler sees it: push data with a fixed layout, and no local ids. */

import type { LaunchAbi, SystemValue, ThreadSetup } from '../../backend/launch-abi.ts';
import { loadPayload } from '../../backend/lower/load-payload.ts';
import { loadedDwords, pushedDwords, threadIndexInHeader } from '../../backend/select/payload-registers.ts';
import { PUSH, pushDwords } from './push-layout.ts';
import { refuseRuntimeFeatures } from './refusals.ts';

const FIELDS: Record<SystemValue, { offset: number; bitSize: number }> = {
  groupCount: { offset: PUSH.groupCounts, bitSize: 32 },
  localSize: { offset: PUSH.localSize, bitSize: 16 },
  workDim: { offset: PUSH.workDim, bitSize: 16 },
  globalOffset: { offset: PUSH.globalOffset, bitSize: 32 },
};

export const MESA_ABI: LaunchAbi<null> = {
  runtimePasses: { refuseRuntimeFeatures },
  allowsRaggedGroups: false,
  allowsLargeFile: false,
  hasNarrowIds: false,
  setUpThreads: ({ info }, _, target, simd): ThreadSetup<null> => ({
    // Mesa 24.1 does not know `bfn`, so its tools would refuse the program.
    target: { ...target, hasBfn: false },
    simd,
    givesLocalIds: false,
    givesThreadIndex: true,
    mayTileLocalIds: false,
    loadSystemValue(b, value, axis) {
      const { offset, bitSize } = FIELDS[value];
      return b.u2u(loadPayload(b, offset + (axis * bitSize) / 8, bitSize), 32);
    },
    loadArgument: (b, offset) => loadPayload(b, PUSH.args + offset),
    startThread(at, { dwords, threadIndex }) {
      if (!target.pushesRegisters) {
        return { uniforms: loadedDwords(at, dwords, false), localIds: [], threadIndex: threadIndexInHeader };
      }
      const index = pushDwords(info.argsSize);
      const uniforms = pushedDwords(at, 1, threadIndex ? [...dwords, index] : dwords);
      return { uniforms, localIds: [], threadIndex: () => uniforms[index] };
    },
    describePayload: () => null,
  }),
};
