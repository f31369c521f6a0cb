import type { SimdWidth } from '../kernel/abi.ts';
import { badInput } from '../support/errors.ts';
import type { Encoding } from './isa/encoding/encoding.ts';
import { GFX12_ENCODING, GFX125_ENCODING } from './isa/encoding/gfx12.ts';
import { XE2_ENCODING } from './isa/encoding/xe2.ts';
import type { ExecutionPipe } from './isa/swsb.ts';
import { DATA_PORT_LATENCIES, type Latencies, LSC_LATENCIES } from './latencies.ts';
import { DATA_PORTS, LOAD_STORE_CACHE, type MemoryPort, XE2_LOAD_STORE_CACHE } from './memory-port.ts';
import { type RegisterFile, registerFile } from './register-file.ts';

export type Platform = 'tgl' | 'rkl' | 'dg1' | 'adl' | 'sg1' | 'rpl' | 'dg2' | 'mtl' | 'arl' | 'lnl' | 'bmg';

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
  /** Wa_22013689345. Stores that are not written back, and atomics without a result, need a fence before the end. */
  readonly fenceUncachedBeforeEnd: boolean;
  /** Wa_1807084924. Every write to memory needs a fence before the thread ends. */
  readonly fenceWritesBeforeEnd: boolean;
  /** Wa_16013338947. The instruction after the end of the thread is still decoded, and must be legal. */
  readonly fetchesPastEnd: boolean;
  /** Wa_14018126777. A register that two sources share is read once, whole, so a write to any byte of it conflicts. */
  readonly sharedSourceIsReadOnce: boolean;
  /** Wa_16012061344. The buffers that save reading a register again go stale when two fused threads part. */
  readonly readBuffersGoStale: boolean;
  /** Also Wa_16012061344. Those buffers need an indirect read to finish before the next instruction starts. */
  readonly waitAfterIndirectRead: boolean;
  /** A write of `a0` may overtake the instruction that still reads it. IGC calls this `hasA0WARHWissue`. */
  readonly waitBeforeAddressWrite: boolean;
  /** Only reads of a flag are interlocked: a write may overtake another pipe's read or write. */
  readonly flagWritesRace: boolean;
  /** A scalar byte cannot be converted to a float. IGC calls this `noScalarByteToFloat`. */
  readonly noScalarByteToFloat: boolean;
  /** Wa_14010595310. The lanes of a message must agree on the upper half of their 64-bit address. */
  readonly lanesShareUpperAddress: boolean;
  /** Wa_18035690555. A product reads a stale second source if the one before it read that register another way. */
  readonly productsKeepSecondSource: boolean;
  /** Wa_13010473643. An instruction that reads a region at one indirect address cannot write two registers. */
  readonly indirectSourceNeedsOnePass: boolean;
  /** HSD 22020521218. A `while` directly after another branch may be mispredicted. */
  readonly whileCannotFollowBranch: boolean;
  /** Wa_14012437816. A fence that flushes nothing is narrowed to the local scope. */
  readonly emptyFlushNarrowsFence: boolean;
  /** Wa_14014063774. Every outstanding load must return before a shared-memory fence. */
  readonly drainBeforeSharedFence: boolean;
}

/** What a GPU can do. Code asks for a capability by name; only this table knows which GPU has it. */
export interface Target extends RegisterFile {
  readonly platform: Platform;
  /** The graphics version times ten. It names the default symbol prefix. */
  readonly verx10: 120 | 125 | 200;
  readonly encoding: Encoding;
  /** The lanes that a thread may have, narrowest first. */
  readonly simdWidths: readonly SimdWidth[];
  /** Messages to memory have the descriptors of the load/store cache; otherwise those of the data ports. */
  readonly hasLsc: boolean;
  readonly port: MemoryPort;
  readonly latencies: Latencies;
  /** The scoreboard's tokens. */
  readonly tokenCount: number;
  /** Even the message that ends the thread takes one. */
  readonly endTakesToken: boolean;
  /** Push data arrives in registers from r1 on; otherwise the code loads it itself. */
  readonly pushesRegisters: boolean;
  /** A barrier message counts the group's threads; otherwise it names a barrier that the hardware assigned. */
  readonly countsBarrierThreads: boolean;
  /** What else a barrier message holds: on Xe2, that only threads which have not ended count. */
  readonly barrierBits: number;
  /** Integer and float instructions run in separate pipes, which a scoreboard distance must name. */
  readonly hasSplitPipes: boolean;
  /** What the offset of a three-source destination in its register must be a multiple of. */
  readonly ternaryDstAlignBytes: number;
  /** A load can be told to pass the L1 cache by. Otherwise only an atomic is sure to. */
  readonly hasUncachedLoads: boolean;
  /** The in-order pipes. Without one of its own, math runs out of order and takes a token. */
  readonly pipes: readonly ExecutionPipe[];
  /** 64-bit integers can be moved, added and shifted. */
  readonly hasInt64: boolean;
  /** Doubles run in the `long` pipe, or without one slowly, out of order, in the math unit. */
  readonly hasDoubles: boolean;
  /** Otherwise an integer narrower than a dword can be packed only from certain strides and offsets. */
  readonly hasByteCrossbar: boolean;
  /** `vf`: an immediate of four small floats. */
  readonly hasVectorFloats: boolean;
  readonly hasAdd3: boolean;
  /** `bfn`: any Boolean function of three operands. */
  readonly hasBfn: boolean;
  /** Atomic addition of floats in global memory. No GPU here has it in shared memory. */
  readonly hasGlobalFloatAtomicAdd: boolean;
  /** The bits of `sr0.0` that tell threads apart. A group's threads all lie in one subslice, which `msg0` names. */
  readonly threadIdMask: number;
  readonly maxThreadsPerGroup: number;
  readonly maxSharedBytes: number;
  /** For each thread. On Gfx12.5 it is the pitch of a surface, which has 18 bits. */
  readonly maxScratchBytes: number;
  readonly errata: Errata;
}

const GFX12: Omit<Target, 'platform'> = {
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
  hasGlobalFloatAtomicAdd: false,
  threadIdMask: 0x1ffb7,
  maxThreadsPerGroup: 64,
  maxSharedBytes: 64 * 1024,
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
    emptyFlushNarrowsFence: false,
    drainBeforeSharedFence: false,
  },
};

const DG2: Omit<Target, 'platform'> = {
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
  hasAdd3: true,
  hasBfn: true,
  hasGlobalFloatAtomicAdd: true,
  threadIdMask: 0x1ffb7,
  maxThreadsPerGroup: 112,
  maxSharedBytes: 64 * 1024,
  maxScratchBytes: 256 * 1024,
  errata: {
    runsDisabledBlocks: false,
    clearAccumulatorBeforeEnd: false,
    endWaitsForPrevious: true,
    fenceUncachedBeforeEnd: true,
    fenceWritesBeforeEnd: false,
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
    emptyFlushNarrowsFence: true,
    drainBeforeSharedFence: true,
  },
};

/** The other Gfx12 parts had this fault only in steppings that Intel's compiler does not build for by default. */
const DG1: Omit<Target, 'platform'> = { ...GFX12, errata: { ...GFX12.errata, lanesShareUpperAddress: true } };

const XE2: Omit<Target, 'platform'> = {
  ...DG2,
  ...registerFile(64, 128, 4),
  verx10: 200,
  encoding: XE2_ENCODING,
  simdWidths: [16, 32],
  port: XE2_LOAD_STORE_CACHE,
  endTakesToken: true,
  barrierBits: 0x100,
  pipes: ['float', 'int', 'long', 'math'],
  hasInt64: true,
  hasDoubles: true,
  hasByteCrossbar: false,
  hasVectorFloats: false,
  threadIdMask: 0x77,
  maxThreadsPerGroup: 64,
  maxSharedBytes: 128 * 1024,
  errata: {
    ...DG2.errata,
    endWaitsForPrevious: false,
    fenceUncachedBeforeEnd: false,
    fetchesPastEnd: false,
    waitAfterIndirectRead: false,
    productsKeepSecondSource: true,
    indirectSourceNeedsOnePass: true,
    whileCannotFollowBranch: true,
    emptyFlushNarrowsFence: false,
    drainBeforeSharedFence: false,
  },
};

const TARGETS: Record<Platform, Target> = {
  tgl: { ...GFX12, platform: 'tgl' },
  rkl: { ...GFX12, platform: 'rkl' },
  dg1: { ...DG1, platform: 'dg1' },
  adl: { ...GFX12, platform: 'adl' },
  sg1: { ...DG1, platform: 'sg1' },
  rpl: { ...GFX12, platform: 'rpl' },
  dg2: { ...DG2, platform: 'dg2' },
  mtl: {
    ...DG2,
    platform: 'mtl',
    hasDoubles: true,
    errata: { ...DG2.errata, endWaitsForPrevious: false, fenceUncachedBeforeEnd: false, emptyFlushNarrowsFence: false },
  },
  // The first steppings of Arrow Lake U have both of the fence faults that Meteor Lake lacks.
  arl: { ...DG2, platform: 'arl', hasDoubles: true, errata: { ...DG2.errata, endWaitsForPrevious: false } },
  lnl: { ...XE2, platform: 'lnl' },
  bmg: { ...XE2, platform: 'bmg' },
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
