/** The numbers of Mesa's launch ABI. See docs/abi.md. */

/** Byte offsets into the push data. */
export const PUSH = {
  /** 3 × u32 */
  groupCounts: 0,
  /** 3 × u16 */
  localSize: 12,
  /** u16 */
  workDim: 18,
  /** 3 × u32 */
  globalOffset: 20,
  args: 32,
} as const;

export const RELOC = { constDataLow: 0, constDataHigh: 1 } as const;

/** The system values and the arguments. Where registers are pushed, the thread's index follows them. */
export const pushDwords = (argsSize: number): number => Math.ceil((PUSH.args + argsSize) / 4);
