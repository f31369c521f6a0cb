/** What NIR takes for granted of whatever runs it. A GPU or an ABI that is added must keep within this. */

/** The sizes that source may ask for. A ballot fits in one dword. */
export const SUBGROUP_SIZES: readonly number[] = [8, 16, 32];
export const MIN_SUBGROUP_SIZE: number = Math.min(...SUBGROUP_SIZES);
export const MAX_SUBGROUP_SIZE: number = Math.max(...SUBGROUP_SIZES);

/** In one work-group. */
export const MAX_SUBGROUPS = 128;
