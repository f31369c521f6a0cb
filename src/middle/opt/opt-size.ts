/**
 * Trades some speed for size in a function so large that size decides how long it takes to compile, and to fetch. A
 * generated `switch` whose cases do nearly the same shrinks tenfold.
 */

import type { NirFunction } from '../../nir/shader.ts';
import { countInstrs } from '../../nir/walk.ts';
import { flattenIfs } from './opt-flatten-ifs.ts';
import { optHoistCommon } from './opt-hoist-common.ts';

const LARGE_FUNCTION_INSTRS = 10_000;
/** Enough for a choice among four values of a few instructions each. */
const MAX_FLATTENED_COST = 16;

export function optSize(fn: NirFunction): boolean {
  if (fn.idCount < LARGE_FUNCTION_INSTRS || countInstrs(fn.body) < LARGE_FUNCTION_INSTRS) return false;
  const flattened = flattenIfs(fn, MAX_FLATTENED_COST);
  return optHoistCommon(fn) || flattened;
}
