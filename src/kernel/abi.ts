/** What every launch ABI shares. See docs/abi.md. */

export const ABI_NAMES = ['mesa', 'zebin'] as const;
export type AbiName = (typeof ABI_NAMES)[number];

/** A kernel without `reqd_work_group_size` launches at every local size up to this one. */
export const MAX_VARIABLE_GROUP_SIZE = 512;

export type SimdWidth = 8 | 16 | 32;
