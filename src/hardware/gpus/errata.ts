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
  /** A write to shared memory that nothing has waited for needs a fence before the end. IGC: `AddRequiredMemoryFences`. */
  readonly fenceSharedBeforeEnd: boolean;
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
  /** Wa_18023229625. On fused EUs, a `dpas` of eight rows may take a stale copy of B. One of fewer rows does not. */
  readonly fullProductReadsStale: boolean;
  /** Wa_22012856258. Where fused threads may have parted, the matrix unit's copy of B is stale until that is written. */
  readonly branchesLeaveFactorStale: boolean;
  /** Wa_14016880151. With 256 registers, a `csel` in each pipe must come just before the end of the thread. */
  readonly largeFileNeedsFlushAtEnd: boolean;
  /** Wa_14012437816. A fence that flushes nothing is narrowed to the local scope. */
  readonly emptyFlushNarrowsFence: boolean;
  /** Wa_14014063774. Every outstanding load must return before a shared-memory fence. */
  readonly drainBeforeSharedFence: boolean;
}
