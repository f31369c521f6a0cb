import { GFX125_ENCODING } from '../isa/encoding/gfx12.ts';
import { LSC_LATENCIES } from '../latencies.ts';
import { LOAD_STORE_CACHE } from '../memory-port.ts';
import { registerFile } from '../register-file.ts';
import type { Gpu } from './gpu.ts';

export const DG2: Gpu = {
  ...registerFile(32, 128, 2),
  verx10: 125,
  encoding: GFX125_ENCODING,
  simdWidths: [8, 16, 32],
  hasLsc: true,
  port: LOAD_STORE_CACHE,
  latencies: LSC_LATENCIES,
  tokenCount: 16,
  endTakesToken: false,
  pushesRegisters: false,
  countsBarrierThreads: true,
  barrierBits: 0,
  hasSplitPipes: true,
  ternaryDstAlignBytes: 2,
  hasUncachedLoads: true,
  pipes: ['float', 'int'],
  hasInt64: false,
  hasDoubles: false,
  hasByteCrossbar: true,
  hasVectorFloats: true,
  hasIntegerDivision: false,
  hasAdd3: true,
  hasBfn: true,
  hasMatrixUnit: true,
  hasBfloatDenormalMode: false,
  hasGlobalFloatAtomicAdd: true,
  threadIdMask: 0x1ffb7,
  maxThreadsPerGroup: 112,
  threadsPerSubslice: 128,
  maxNarrowGroupSize: 1024,
  largeFile: { grfCount: 256, maxNarrowGroupSize: 512, threadsPerSubslice: 64, tokenCount: 16 },
  maxSharedBytes: 64 * 1024,
  sharedKibSteps: [1, 2, 4, 8, 16, 32, 64],
  maxScratchBytes: 256 * 1024,
  errata: {
    runsDisabledBlocks: false,
    clearAccumulatorBeforeEnd: false,
    endWaitsForPrevious: true,
    fenceUncachedBeforeEnd: true,
    fenceWritesBeforeEnd: false,
    fenceSharedBeforeEnd: true,
    fetchesPastEnd: true,
    sharedSourceIsReadOnce: false,
    readBuffersGoStale: false,
    waitAfterIndirectRead: true,
    waitBeforeAddressWrite: true,
    flagWritesRace: true,
    noScalarByteToFloat: true,
    lanesShareUpperAddress: false,
    productsKeepSecondSource: false,
    indirectSourceNeedsOnePass: false,
    whileCannotFollowBranch: false,
    fullProductReadsStale: true,
    branchesLeaveFactorStale: true,
    largeFileNeedsFlushAtEnd: true,
    emptyFlushNarrowsFence: true,
    drainBeforeSharedFence: true,
  },
};

export const MTL: Gpu = {
  ...DG2,
  hasDoubles: true,
  hasMatrixUnit: false,
  largeFile: null,
  errata: { ...DG2.errata, endWaitsForPrevious: false, fenceUncachedBeforeEnd: false, emptyFlushNarrowsFence: false },
};

/** The first steppings of Arrow Lake U have both of the fence faults that Meteor Lake lacks. */
export const ARL: Gpu = { ...MTL, errata: { ...DG2.errata, endWaitsForPrevious: false } };
