import { GFX12_ENCODING } from '../isa/encoding/gfx12.ts';
import { DATA_PORT_LATENCIES } from '../latencies.ts';
import { DATA_PORTS } from '../memory-port.ts';
import { registerFile } from '../register-file.ts';
import type { Gpu } from './gpu.ts';

export const GFX12: Gpu = {
  ...registerFile(32, 128, 2),
  verx10: 120,
  encoding: GFX12_ENCODING,
  simdWidths: [8, 16, 32],
  hasLsc: false,
  port: DATA_PORTS,
  latencies: DATA_PORT_LATENCIES,
  tokenCount: 16,
  endTakesToken: false,
  pushesRegisters: true,
  countsBarrierThreads: false,
  barrierBits: 0,
  hasSplitPipes: false,
  ternaryDstAlignBytes: 8,
  hasUncachedLoads: false,
  pipes: ['float'],
  hasInt64: false,
  hasDoubles: false,
  hasByteCrossbar: true,
  hasVectorFloats: true,
  hasAdd3: false,
  hasBfn: false,
  hasMatrixUnit: false,
  hasGlobalFloatAtomicAdd: false,
  threadIdMask: 0x1ffb7,
  maxThreadsPerGroup: 64,
  threadsPerSubslice: 112,
  maxNarrowGroupSize: 1024,
  largeFile: null,
  maxSharedBytes: 64 * 1024,
  sharedKibSteps: [1, 2, 4, 8, 16, 32, 64],
  maxScratchBytes: 2048 * 1024,
  errata: {
    runsDisabledBlocks: true,
    clearAccumulatorBeforeEnd: true,
    endWaitsForPrevious: true,
    fenceUncachedBeforeEnd: false,
    fenceWritesBeforeEnd: true,
    fetchesPastEnd: true,
    sharedSourceIsReadOnce: true,
    readBuffersGoStale: true,
    waitAfterIndirectRead: true,
    waitBeforeAddressWrite: false,
    flagWritesRace: false,
    noScalarByteToFloat: false,
    lanesShareUpperAddress: false,
    productsKeepSecondSource: false,
    indirectSourceNeedsOnePass: false,
    whileCannotFollowBranch: false,
    fullProductReadsStale: false,
    emptyFlushNarrowsFence: false,
    drainBeforeSharedFence: false,
  },
};

/** The other Gfx12 parts had this fault only in steppings that Intel's compiler does not build for by default. */
export const DG1: Gpu = { ...GFX12, errata: { ...GFX12.errata, lanesShareUpperAddress: true } };
