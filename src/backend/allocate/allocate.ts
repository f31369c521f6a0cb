import { InternalError } from '../../support/errors.ts';
import { analyzeLiveness, type Liveness, peakPressure } from '../analyze/analyze-liveness.ts';
import type { Program } from '../ir/ir.ts';
import { assignRegisters } from './assign-registers.ts';
import { spill } from './spill.ts';
import { splitAggregates } from './split-aggregates.ts';

/** Aggregates that live longer than this many instructions are split: first the old ones, then all but the newest. */
const SPLIT_AGES = [64, 12];
const MAX_SPILL_ROUNDS = 6;

/** The most GRFs in use at once, or null if the registers do not fit. */
function tryAssigning(program: Program, liveness: Liveness): number | null {
  const { grfCount, grfDwords } = program.target;
  const peak = peakPressure(program, liveness);
  if (peak > grfCount * grfDwords) return null;
  const fits = assignRegisters(program, liveness, 'rotate') || assignRegisters(program, liveness, 'pack');
  return fits ? Math.ceil(peak / grfDwords) : null;
}

/** Whether the registers fit as they are. */
export const canAssign = (program: Program): boolean => tryAssigning(program, analyzeLiveness(program)) !== null;

/**
 * Gives every register an address. Returns the most GRFs in use at once, or null if it would take spills and they are
 * not allowed.
 */
export function allocate(program: Program, allowSpills: boolean, spillAll: boolean): number | null {
  const { grfCount, grfDwords } = program.target;
  let liveness = analyzeLiveness(program);
  let grfs = spillAll ? null : tryAssigning(program, liveness);
  for (const age of SPLIT_AGES) {
    if (grfs !== null || !splitAggregates(program, liveness, age)) continue;
    liveness = analyzeLiveness(program);
    grfs = spillAll ? null : tryAssigning(program, liveness);
  }
  if (grfs !== null || (!allowSpills && !spillAll)) return grfs;

  // Room for the operands and addresses of spill code. It doubles if gaps between registers use it up.
  let marginDwords = 3 * (program.simd + grfDwords);
  for (let round = 0; round < MAX_SPILL_ROUNDS; round++, marginDwords *= 2) {
    spill(program, liveness, spillAll ? 0 : grfCount * grfDwords - marginDwords);
    liveness = analyzeLiveness(program);
    grfs = tryAssigning(program, liveness);
    if (grfs !== null) return grfs;
    if (splitAggregates(program, liveness, 0)) liveness = analyzeLiveness(program);
  }
  throw new InternalError(`no assignment of registers fits at SIMD${program.simd}`);
}
