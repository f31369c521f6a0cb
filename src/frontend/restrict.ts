/**
 * LLVM takes `restrict` to rule out other work-items too, and would carry a loaded value across a barrier. So it sees
 * the keyword only in source whose work-items cannot signal to one another.
 */

export const WITHOUT_RESTRICT: string = ['restrict', '__restrict', '__restrict__']
  .map((keyword) => `#define ${keyword}`)
  .join('\n');

const MAY_SIGNAL = /barrier|fence|atom|__sync|volatile|_group_(?!id|size|local_id)/;

/** `source` is a whole program, with nothing left to include or to paste. */
export const canHonourRestrict = (source: string): boolean => source.includes('restrict') && !MAY_SIGNAL.test(source);
