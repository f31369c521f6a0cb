import { badInput } from '../support/errors.ts';

export type Platform = 'tgl' | 'rkl' | 'dg1' | 'adl' | 'sg1' | 'rpl' | 'dg2' | 'mtl' | 'arl';

/** Hardware faults that code must avoid, each with Intel's number for its workaround. */
export interface Errata {
  /**
   * Wa_1407528679. Two fused EUs share an instruction pointer, so a thread may run a block that none of its lanes
   * entered. Masked instructions do nothing there, but NoMask ones take effect.
   */
  readonly runsDisabledBlocks: boolean;
  /** Wa_14010017096. A thread that used the accumulator must clear it before it ends. */
  readonly clearAccumulatorBeforeEnd: boolean;
  /** Wa_14013672992. The message that ends the thread must wait for the instruction before it. */
  readonly endWaitsForPrevious: boolean;
  /** Wa_22013689345. Uncached stores, and atomics without a result, need a fence before the thread ends. */
  readonly fenceBeforeEnd: boolean;
  /** Wa_14012437816. A fence that flushes nothing is narrowed to the local scope. */
  readonly emptyFlushNarrowsFence: boolean;
  /** Wa_14014063774. Every outstanding load must return before a shared-memory fence. */
  readonly drainBeforeSharedFence: boolean;
}

/** What a GPU can do. Code asks for a capability by name; only this table knows which GPU has it. */
export interface Target {
  readonly platform: Platform;
  /** The graphics version times ten. It names the instruction encoding and the default symbol prefix. */
  readonly verx10: 120 | 125;
  /** Memory goes through load/store-cache messages; otherwise through the data ports. */
  readonly hasLsc: boolean;
  /** Push data arrives in registers from r1 on; otherwise the code loads it itself. */
  readonly pushesRegisters: boolean;
  /** A barrier message counts the group's threads; otherwise it names a barrier that the hardware assigned. */
  readonly countsBarrierThreads: boolean;
  /** Integer and float instructions run in separate pipes, which a scoreboard distance must name. */
  readonly hasSplitPipes: boolean;
  readonly hasAdd3: boolean;
  /** `bfn`: any Boolean function of three operands. */
  readonly hasBfn: boolean;
  /** Atomic addition of floats in global memory. No GPU here has it in shared memory. */
  readonly hasGlobalFloatAtomicAdd: boolean;
  readonly maxThreadsPerGroup: number;
  readonly maxSharedBytes: number;
  /** For each thread. On Gfx12.5 it is the pitch of a surface, which has 18 bits. */
  readonly maxScratchBytes: number;
  readonly errata: Errata;
}

const GFX12: Omit<Target, 'platform'> = {
  verx10: 120,
  hasLsc: false,
  pushesRegisters: true,
  countsBarrierThreads: false,
  hasSplitPipes: false,
  hasAdd3: false,
  hasBfn: false,
  hasGlobalFloatAtomicAdd: false,
  maxThreadsPerGroup: 64,
  maxSharedBytes: 64 * 1024,
  maxScratchBytes: 2048 * 1024,
  errata: {
    runsDisabledBlocks: true,
    clearAccumulatorBeforeEnd: true,
    endWaitsForPrevious: true,
    fenceBeforeEnd: false,
    emptyFlushNarrowsFence: false,
    drainBeforeSharedFence: false,
  },
};

const DG2: Omit<Target, 'platform'> = {
  verx10: 125,
  hasLsc: true,
  pushesRegisters: false,
  countsBarrierThreads: true,
  hasSplitPipes: true,
  hasAdd3: true,
  hasBfn: true,
  hasGlobalFloatAtomicAdd: true,
  maxThreadsPerGroup: 112,
  maxSharedBytes: 64 * 1024,
  maxScratchBytes: 256 * 1024,
  errata: {
    runsDisabledBlocks: false,
    clearAccumulatorBeforeEnd: false,
    endWaitsForPrevious: true,
    fenceBeforeEnd: true,
    emptyFlushNarrowsFence: true,
    drainBeforeSharedFence: true,
  },
};

const TARGETS: Record<Platform, Target> = {
  tgl: { ...GFX12, platform: 'tgl' },
  rkl: { ...GFX12, platform: 'rkl' },
  dg1: { ...GFX12, platform: 'dg1' },
  adl: { ...GFX12, platform: 'adl' },
  sg1: { ...GFX12, platform: 'sg1' },
  rpl: { ...GFX12, platform: 'rpl' },
  dg2: { ...DG2, platform: 'dg2' },
  mtl: {
    ...DG2,
    platform: 'mtl',
    errata: { ...DG2.errata, endWaitsForPrevious: false, fenceBeforeEnd: false, emptyFlushNarrowsFence: false },
  },
  // The first steppings of Arrow Lake U have both of the fence faults that Meteor Lake lacks.
  arl: { ...DG2, platform: 'arl', errata: { ...DG2.errata, endWaitsForPrevious: false } },
};

export function checkScratch(bytesPerThread: number, { platform, maxScratchBytes }: Target): void {
  if (bytesPerThread <= maxScratchBytes) return;
  throw badInput(
    `scratch limit exceeded: ${bytesPerThread} bytes per thread, and the most is ${maxScratchBytes} on ${platform}`,
  );
}

export const PLATFORMS: readonly Platform[] = Object.keys(TARGETS) as Platform[];

export function targetFor(platform: string): Target {
  const name = PLATFORMS.find((known) => known === String(platform).toLowerCase());
  if (!name) throw badInput(`unknown platform '${platform}'; choose one of ${PLATFORMS.join(', ')}`);
  return TARGETS[name];
}
