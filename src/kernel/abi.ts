/** The launch ABI: what a driver, or the simulator, hands to a kernel. See docs/abi.md. */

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

/** Bits 63:62 of a pointer say where it points. Global pointers have 00 or 11. */
export const POINTER_TAG = { local: 1, private: 2 } as const;

export const RELOC = { constDataLow: 0, constDataHigh: 1 } as const;

/** A kernel without `reqd_work_group_size` launches at every local size up to this one. */
export const MAX_VARIABLE_GROUP_SIZE = 512;

export type SimdWidth = 8 | 16 | 32;

/** The most lanes that a thread has. */
export const MAX_SIMD = 32;
