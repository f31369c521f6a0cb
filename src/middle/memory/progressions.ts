/** Which values an integer can take, as an arithmetic progression. */

import { FLAG, type Instr } from '../../nir/instr.ts';

/** `offset`, plus some multiple of `stride`; a stride of 0 makes it exact. */
export interface Progression {
  readonly offset: number;
  readonly stride: number;
  /** A bound on the magnitude, before any wrapping. */
  readonly reach: number;
}

const ANYTHING: Progression = { offset: 0, stride: 1, reach: 2 ** 63 };
const MAX_DEPTH = 6;
/** Larger numbers are no offsets into a variable, and their products would lose precision. */
const MAX_MAGNITUDE = 2 ** 40;

const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b));

/** The largest power of two that divides `n`, as far as an alignment needs it. */
export const powerOfTwoIn = (n: number): number => gcd(n, 65_536);

function checked(offset: number, stride: number, reach: number): Progression {
  return Math.abs(offset) < MAX_MAGNITUDE && stride < MAX_MAGNITUDE ? { offset, stride, reach } : ANYTHING;
}

export const exactly = (value: number): Progression => checked(value, 0, Math.abs(value));

export const sum = (a: Progression, b: Progression): Progression =>
  checked(a.offset + b.offset, gcd(a.stride, b.stride), a.reach + b.reach);

export const scaled = ({ offset, stride, reach }: Progression, by: number): Progression =>
  checked(offset * by, Math.abs(stride * by), reach * Math.abs(by));

/** What is left when the result is taken modulo 2^64. Three times some number is then any number at all. */
export function wrapped(progression: Progression): Progression {
  const { offset, stride, reach } = progression;
  return reach < 2 ** 62 ? progression : { offset, stride: powerOfTwoIn(stride), reach: ANYTHING.reach };
}

function arithmetic({ op, srcs: [a, b], bitSize }: Instr, of: (src: Instr) => Progression): Progression {
  switch (op) {
    case 'iadd':
      return sum(of(a), of(b));
    case 'isub':
      return sum(of(a), scaled(of(b), -1));
    case 'imul':
      return b.isConst ? scaled(of(a), Number(b.signedValue)) : ANYTHING;
    case 'ishl':
      return b.isConst ? scaled(of(a), 2 ** (b.low % bitSize)) : ANYTHING;
    case 'iand':
      return b.isConst ? { offset: 0, stride: powerOfTwoIn(b.low), reach: Number(b.value) } : ANYTHING;
    case 'u2u64':
    case 'i2i64': {
      // The narrow value may have wrapped, which keeps only its low bits.
      const { offset, stride } = of(a);
      return { offset, stride: gcd(powerOfTwoIn(stride), 2 ** a.bitSize), reach: 2 ** a.bitSize };
    }
    default:
      return ANYTHING;
  }
}

export function progressionOf(value: Instr, depth = 0): Progression {
  if (value.isConst) return exactly(Number(value.signedValue));
  if (depth === MAX_DEPTH) return ANYTHING;
  const result = arithmetic(value, (src) => progressionOf(src, depth + 1));
  return value.flags & FLAG.noSignedWrap ? result : wrapped(result);
}
