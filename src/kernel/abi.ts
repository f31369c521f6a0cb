/** What every launch ABI shares. See docs/abi.md. */

export const ABI_NAMES = ['mesa', 'zebin'] as const;
export type AbiName = (typeof ABI_NAMES)[number];

/** A kernel without `reqd_work_group_size` launches at every local size up to this one. */
export const MAX_VARIABLE_GROUP_SIZE = 512;

export type SimdWidth = 8 | 16 | 32;

/** Bits 63:62 of a pointer say where it points. Global pointers have 00 or 11. */
export const POINTER_TAG = { local: 1, private: 2 } as const;
