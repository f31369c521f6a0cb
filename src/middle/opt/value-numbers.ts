/** When two instructions compute the same value. */

import type { Attrs, Instr } from '../../nir/instr.ts';

export function hashOf({ info, srcs, attrs }: Instr): number {
  let hash = info.index + (attrs.component ?? attrs.base ?? 0) * 257;
  // A sum, so that the order of commutative sources does not matter.
  for (let i = 0; i < srcs.length; i++) hash += Math.imul(srcs[i].id + 1, srcs[i].id + 0x9e3779b1) >> 4;
  return Math.imul(hash, 0x85ebca6b) >>> 7;
}

function sameAttrs(a: Attrs, b: Attrs): boolean {
  const differs = (key: string): boolean => (a[key as keyof Attrs] || 0) !== (b[key as keyof Attrs] || 0);
  return a === b || (a.surface === b.surface && !(Object.keys(a).some(differs) || Object.keys(b).some(differs)));
}

export function sameValue(a: Instr, b: Instr): boolean {
  if (a.op !== b.op || a.bitSize !== b.bitSize || a.components !== b.components) return false;
  const swapped = a.info.alu?.commutative && a.srcs[0] === b.srcs[1] && a.srcs[1] === b.srcs[0];
  for (let i = swapped ? 2 : 0; i < a.srcs.length; i++) if (a.srcs[i] !== b.srcs[i]) return false;
  return sameAttrs(a.attrs, b.attrs);
}
