/** The formats of floats, and operations on their bits that suit every width. */

import { conversionOp } from '../../../nir/alu-ops.ts';
import type { Builder, Operand } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';

/** By width: the significant bits, the hidden one included, and the exponent of the least normal number. */
export const FORMATS: Record<number, { precision: number; minExponent: number }> = {
  16: { precision: 11, minExponent: -14 },
  32: { precision: 24, minExponent: -126 },
  64: { precision: 53, minExponent: -1022 },
};

export const topBit = (bitSize: number): bigint => 1n << BigInt(bitSize - 1);

export const signBitOf = (b: Builder, x: Instr): Instr => b.alu('iand', x, topBit(x.bitSize));

export const isNan = (b: Builder, x: Instr): Instr => b.alu('fneu', x, x);

export const isInfinite = (b: Builder, x: Instr): Instr => b.alu('feq', b.alu('fabs', x), Number.POSITIVE_INFINITY);

export function copySign(b: Builder, magnitude: Operand, sign: Instr): Instr {
  if (typeof magnitude === 'number') return b.alu('ior', b.float(magnitude, sign.bitSize), signBitOf(b, sign));
  return b.alu('bitfield_select', topBit(sign.bitSize), sign, magnitude);
}

/** To nearest even. */
export function resizeFloat(b: Builder, x: Instr, bitSize: number): Instr {
  return x.bitSize === bitSize ? x : b.alu(conversionOp('float', 'float', bitSize), x);
}
