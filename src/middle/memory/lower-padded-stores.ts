/**
 * Clang stores a 3-vector as a 4-vector whose last element is undefined. Mesa's compiler leaves that element's memory
 * alone, and code written for it keeps other data there, so such a store is cut to three elements.
 */

import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';

export function lowerPaddedStores(fn: NirFunction): boolean {
  return rewrite(fn, (b, store) => {
    if (store.op !== 'store_deref') return undefined;
    const { op, components, srcs } = store.srcs[1];
    if (op !== 'vec' || components !== 4 || srcs[3].op !== 'undef') return undefined;
    store.srcs[1] = b.vec(srcs.slice(0, 3));
    return store;
  });
}
