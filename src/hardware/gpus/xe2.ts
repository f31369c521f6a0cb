import { XE2_ENCODING } from '../isa/encoding/xe2.ts';
import { XE2_LATENCIES } from '../latencies.ts';
import { XE2_LOAD_STORE_CACHE } from '../memory-port.ts';
import { registerFile } from '../register-file.ts';
import { DG2 } from './gfx125.ts';
import type { Gpu } from './gpu.ts';

/** Lunar Lake and Battlemage. The errata that concern compute code are the same on both. */
export const XE2: Gpu = {
  ...DG2,
  ...registerFile(64, 128, 4),
  verx10: 200,
  encoding: XE2_ENCODING,
  simdWidths: [16, 32],
  port: XE2_LOAD_STORE_CACHE,
  latencies: XE2_LATENCIES,
  endTakesToken: true,
  barrierBits: 0x100,
  pipes: ['float', 'int', 'long', 'math'],
  hasInt64: true,
  hasDoubles: true,
  hasByteCrossbar: false,
  hasVectorFloats: false,
  threadIdMask: 0x77,
  maxThreadsPerGroup: 64,
  threadsPerSubslice: 64,
  largeFile: { grfCount: 256, maxNarrowGroupSize: 512, threadsPerSubslice: 32, tokenCount: 32 },
  maxSharedBytes: 128 * 1024,
  sharedKibSteps: [1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128],
  hasBfloatDenormalMode: true,
  errata: {
    ...DG2.errata,
    endWaitsForPrevious: false,
    fenceUncachedBeforeEnd: false,
    fetchesPastEnd: false,
    waitAfterIndirectRead: false,
    productsKeepSecondSource: true,
    indirectSourceNeedsOnePass: true,
    whileCannotFollowBranch: true,
    fullProductReadsStale: false,
    branchesLeaveFactorStale: false,
    largeFileNeedsFlushAtEnd: false,
    emptyFlushNarrowsFence: false,
    drainBeforeSharedFence: false,
  },
};
