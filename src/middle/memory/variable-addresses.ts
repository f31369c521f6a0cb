/** Finds the values that are the address of a known variable plus an offset. */

import type { Instr, Variable } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

/** `offset`, plus some multiple of `stride`; a stride of 0 makes it exact. */
export interface Progression {
  readonly offset: number;
  readonly stride: number;
}

export interface VariableAddress extends Progression {
  readonly variable: Variable;
}

const ANYTHING: Progression = { offset: 0, stride: 1 };
const MAX_DEPTH = 6;
/** Larger numbers are no offsets into a variable, and their products would lose precision. */
const MAX_MAGNITUDE = 2 ** 40;

const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b));

/** The largest power of two that divides `n`, as far as an alignment needs it. */
export const powerOfTwoIn = (n: number): number => gcd(n, 65_536);

function checked(offset: number, stride: number): Progression {
  return Math.abs(offset) < MAX_MAGNITUDE && stride < MAX_MAGNITUDE ? { offset, stride } : ANYTHING;
}

const sum = (a: Progression, b: Progression): Progression => checked(a.offset + b.offset, gcd(a.stride, b.stride));
const scaled = ({ offset, stride }: Progression, by: number): Progression =>
  checked(offset * by, Math.abs(stride * by));

function progressionOf(value: Instr, depth = 0): Progression {
  if (value.isConst) return checked(Number(value.signedValue), 0);
  if (depth === MAX_DEPTH) return ANYTHING;
  const [a, b] = value.srcs;
  const of = (src: Instr): Progression => progressionOf(src, depth + 1);
  switch (value.op) {
    case 'iadd':
      return sum(of(a), of(b));
    case 'isub':
      return sum(of(a), scaled(of(b), -1));
    case 'imul':
      return b.isConst ? scaled(of(a), Number(b.signedValue)) : ANYTHING;
    case 'ishl':
      return b.isConst ? scaled(of(a), 2 ** (b.low % value.bitSize)) : ANYTHING;
    case 'iand':
      return b.isConst ? { offset: 0, stride: powerOfTwoIn(b.low) } : ANYTHING;
    case 'u2u64':
    case 'i2i64': {
      // The narrow value may have wrapped, which keeps only its low bits.
      const { offset, stride } = of(a);
      return { offset, stride: gcd(powerOfTwoIn(stride), 2 ** a.bitSize) };
    }
    default:
      return ANYTHING;
  }
}

export function analyzeVariableAddresses(fn: NirFunction): Map<Instr, VariableAddress> {
  const addresses = new Map<Instr, VariableAddress>();
  forEachInstr(fn.body, (instr) => {
    const { op, srcs } = instr;
    if (op === 'deref_var') addresses.set(instr, { variable: instr.attrs.variable!, offset: 0, stride: 0 });
    if (instr.bitSize !== 64 || (op !== 'iadd' && op !== 'isub' && op !== 'deref_cast')) return;
    const [first, second] = [addresses.get(srcs[0]), addresses.get(srcs[1])];
    const base = op === 'iadd' ? (first ?? second) : first;
    if (!base || (first && second)) return;
    if (op === 'deref_cast') {
      // A pointer that was made from an integer may have left its variable.
      if (instr.attrs.mode !== 'mem_generic' || base.stride === 0) addresses.set(instr, base);
      return;
    }
    const step = scaled(progressionOf(srcs[first ? 1 : 0]), op === 'isub' ? -1 : 1);
    addresses.set(instr, { variable: base.variable, ...sum(base, step) });
  });
  return addresses;
}
