/** What NIR takes for granted of whatever runs it. A GPU or an ABI that is added must keep within this. */

/** Bits 63:62 of a pointer say where it points. Global pointers have 00 or 11. */
export const POINTER_TAG = { local: 1, private: 2 } as const;

/** The sizes that source may ask for. A ballot fits in one dword. */
export const SUBGROUP_SIZES: readonly number[] = [8, 16, 32];
export const MIN_SUBGROUP_SIZE: number = Math.min(...SUBGROUP_SIZES);
export const MAX_SUBGROUP_SIZE: number = Math.max(...SUBGROUP_SIZES);

/** In one work-group. */
export const MAX_SUBGROUPS = 128;
