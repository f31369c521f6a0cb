/** Spells out 32- and 64-bit operations that the hardware lacks in terms of simpler ones of the same width. */

import type { AluOp } from '../../nir/alu-ops.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { rewriteSimplified } from '../opt/simplifier.ts';

type Expansions = Partial<Record<AluOp, (b: Builder, x: Instr, y: Instr, z: Instr) => Instr>>;

const halfSum = (b: Builder, shift: AluOp, x: Instr, y: Instr): Instr =>
  b.alu('iadd', b.alu('iand', x, y), b.alu(shift, b.alu('ixor', x, y), 1));
const roundedHalfSum = (b: Builder, shift: AluOp, x: Instr, y: Instr): Instr =>
  b.alu('isub', b.alu('ior', x, y), b.alu(shift, b.alu('ixor', x, y), 1));
const distance = (b: Builder, less: AluOp, x: Instr, y: Instr): Instr =>
  b.alu('bcsel', b.alu(less, x, y), b.alu('isub', y, x), b.alu('isub', x, y));

/** `result`, or the limit on the side of `x` where the sign bit of `overflow` is set. */
function saturate(b: Builder, x: Instr, result: Instr, overflow: Instr): Instr {
  const limit = b.alu('ixor', b.alu('ishr', x, x.bitSize - 1), (1n << BigInt(x.bitSize - 1)) - 1n);
  return b.alu('bcsel', b.alu('ilt', overflow, 0), limit, result);
}

function extract(b: Builder, shift: AluOp, bits: number, x: Instr, index: Instr): Instr {
  const left = b.alu('isub', x.bitSize - bits, b.alu('imul', b.u2u(index, 32), bits));
  return b.alu(shift, b.alu('ishl', x, left), x.bitSize - bits);
}

const AT_ANY_WIDTH: Expansions = {
  iadd3: (b, x, y, z) => b.alu('iadd', b.alu('iadd', x, y), z),
  ihadd: (b, x, y) => halfSum(b, 'ishr', x, y),
  uhadd: (b, x, y) => halfSum(b, 'ushr', x, y),
  uabs_isub: (b, x, y) => distance(b, 'ilt', x, y),
  uabs_usub: (b, x, y) => distance(b, 'ult', x, y),
  imul_2x32_64: (b, x, y) => b.alu('pack_64_2x32_split', b.alu('imul', x, y), b.alu('imul_high', x, y)),
  umul_2x32_64: (b, x, y) => b.alu('pack_64_2x32_split', b.alu('imul', x, y), b.alu('umul_high', x, y)),
  isub_sat(b, x, y) {
    const difference = b.alu('isub', x, y);
    return saturate(b, x, difference, b.alu('iand', b.alu('ixor', x, y), b.alu('ixor', x, difference)));
  },
};

const AT_64_BITS: Expansions = {
  irhadd: (b, x, y) => roundedHalfSum(b, 'ishr', x, y),
  urhadd: (b, x, y) => roundedHalfSum(b, 'ushr', x, y),
  iabs: (b, x) => b.alu('bcsel', b.alu('ilt', x, 0), b.alu('ineg', x), x),
  uadd_carry: (b, x, y) => b.alu('b2i64', b.alu('ult', b.alu('iadd', x, y), x)),
  usub_borrow: (b, x, y) => b.alu('b2i64', b.alu('ult', x, y)),
  uadd_sat: (b, x, y) => b.alu('bcsel', b.alu('ult', b.alu('iadd', x, y), x), -1, b.alu('iadd', x, y)),
  usub_sat: (b, x, y) => b.alu('bcsel', b.alu('ult', x, y), 0, b.alu('isub', x, y)),
  iadd_sat(b, x, y) {
    const sum = b.alu('iadd', x, y);
    return saturate(b, x, sum, b.alu('iand', b.alu('ixor', x, sum), b.alu('ixor', y, sum)));
  },
  imul_high(b, x, y) {
    const ifNegative = (value: Instr, other: Instr): Instr => b.alu('iand', b.alu('ishr', value, 63), other);
    return b.alu('isub', b.alu('isub', b.alu('umul_high', x, y), ifNegative(x, y)), ifNegative(y, x));
  },
  extract_u8: (b, x, index) => extract(b, 'ushr', 8, x, index),
  extract_i8: (b, x, index) => extract(b, 'ishr', 8, x, index),
  extract_u16: (b, x, index) => extract(b, 'ushr', 16, x, index),
  extract_i16: (b, x, index) => extract(b, 'ishr', 16, x, index),
};

/** Runs after `lowerNarrowIntegers` and `lowerDivision`. */
export function lowerCompoundAlu(fn: NirFunction, shader: Shader): boolean {
  return rewriteSimplified(fn, shader, (b, { op, srcs, bitSize }) => {
    const expand = AT_ANY_WIDTH[op as AluOp] ?? (bitSize === 64 ? AT_64_BITS[op as AluOp] : undefined);
    return expand?.(b, srcs[0], srcs[1], srcs[2]);
  });
}
