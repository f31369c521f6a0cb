/** Removes phis that have only one value to choose. */

import { type Instr, resolve } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { applyReplacements, forEachBlock } from '../../nir/walk.ts';

function onlyValue(fn: NirFunction, phi: Instr): Instr | null {
  let only: Instr | null = null;
  let hasUndef = false;
  for (const unresolved of phi.srcs) {
    const src = resolve(unresolved);
    if (src.op === 'undef') hasUndef = true;
    else if (src !== phi && src !== only) {
      if (only) return null;
      only = src;
    }
  }
  // A value that arrives on some edges alone need not dominate the phi.
  if (hasUndef && only && !only.isConst) return null;
  return only ?? fn.undef(phi.bitSize);
}

export function optPhis(fn: NirFunction): boolean {
  let changed = false;
  for (let again = true; again; changed ||= again) {
    again = false;
    forEachBlock(fn.body, ({ phis }) => {
      for (const phi of phis) {
        if (phi.replacement) continue;
        phi.replacement = onlyValue(fn, phi);
        again ||= phi.replacement !== null;
      }
    });
  }
  if (changed) applyReplacements(fn);
  return changed;
}
