/** Finds the values that are the address of a known variable plus an offset. */

import type { Instr, Variable } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { exactly, type Progression, progressionOf, scaled, sum, wrapped } from './progressions.ts';

export interface VariableAddress extends Progression {
  readonly variable: Variable;
  /** It has been an integer, whose arithmetic may wrap, or lead to another object. */
  readonly viaInteger: boolean;
}

function moved({ variable, viaInteger, ...start }: VariableAddress, step: Progression): VariableAddress {
  const end = sum(start, step);
  return { variable, viaInteger, ...(viaInteger ? wrapped(end) : end) };
}

export function analyzeVariableAddresses(fn: NirFunction): Map<Instr, VariableAddress> {
  const addresses = new Map<Instr, VariableAddress>();
  forEachInstr(fn.body, (instr) => {
    const { op, srcs, attrs } = instr;
    if (op === 'deref_var') addresses.set(instr, { variable: attrs.variable!, viaInteger: false, ...exactly(0) });
    if (instr.bitSize !== 64 || (op !== 'iadd' && op !== 'isub' && op !== 'deref_cast')) return;
    const [first, second] = [addresses.get(srcs[0]), addresses.get(srcs[1])];
    const base = op === 'iadd' ? (first ?? second) : first;
    if (!base || (first && second)) return;
    if (op === 'deref_cast') addresses.set(instr, attrs.mode === 'mem_generic' ? { ...base, viaInteger: true } : base);
    else addresses.set(instr, moved(base, scaled(progressionOf(srcs[first ? 1 : 0]), op === 'isub' ? -1 : 1)));
  });
  return addresses;
}

/** The variables whose address is used for more than finding where to load or store. */
export function findEscapes(fn: NirFunction, addresses: Map<Instr, VariableAddress>): Set<Variable> {
  const escaped = new Set<Variable>();
  forEachInstr(fn.body, (instr) => {
    const { op, srcs } = instr;
    for (let i = op === 'load_deref' || op === 'store_deref' ? 1 : 0; i < srcs.length; i++) {
      const address = srcs[i].bitSize === 64 && addresses.get(srcs[i]);
      if (address && !addresses.has(instr)) escaped.add(address.variable);
    }
  });
  return escaped;
}
