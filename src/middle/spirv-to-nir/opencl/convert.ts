/** Conversions between numbers, with every rounding mode and with saturation. */

import { conversionOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import type { Rounding } from '../../../support/float16.ts';
import { exactly, mapComponents } from './expansion.ts';
import { FORMATS, isNan, resizeFloat, topBit } from './float-bits.ts';

export type NumberKind = 'float' | 'int' | 'uint';

export interface Conversion {
  from: NumberKind;
  to: NumberKind;
  bitSize: number;
  /** By default, toward zero for an integer result and to nearest even for a float. */
  rounding?: Rounding;
  saturate?: boolean;
}

/** Indexed by SPIR-V's FPRoundingMode. */
export const ROUNDINGS: readonly Rounding[] = ['rte', 'rtz', 'rtp', 'rtn'];

const ROUNDING_OPS = { rte: 'fround_even', rtp: 'fceil', rtn: 'ffloor' } as const;

function rangeOf(kind: NumberKind, bitSize: number): { min: bigint; max: bigint } {
  const half = topBit(bitSize);
  return kind === 'int' ? { min: -half, max: half - 1n } : { min: 0n, max: 2n * half - 1n };
}

function integerToInteger(b: Builder, x: Instr, { from, to, bitSize, saturate }: Conversion): Instr {
  const [source, target] = [rangeOf(from, x.bitSize), rangeOf(to, bitSize)];
  let value = x;
  if (saturate && source.min < target.min) value = b.alu('imax', value, target.min);
  if (saturate && source.max > target.max) value = b.alu(from === 'int' ? 'imin' : 'umin', value, target.max);
  return from === 'int' ? b.i2i(value, bitSize) : b.u2u(value, bitSize);
}

function floatToInteger(b: Builder, x: Instr, { to, bitSize, rounding = 'rtz', saturate }: Conversion): Instr {
  const truncate = (value: Instr): Instr => b.alu(conversionOp('float', to, bitSize), value);
  const wide = x.bitSize === 16 ? resizeFloat(b, x, 32) : x;
  const whole = rounding === 'rtz' ? wide : b.alu(ROUNDING_OPS[rounding], wide);
  if (!saturate) return truncate(whole);

  const { min, max } = rangeOf(to, bitSize);
  // fmax turns NaN into the lower bound, which is right for an unsigned result.
  const raised = b.alu('fmax', whole, Number(min));
  const clamped =
    bitSize <= FORMATS[wide.bitSize].precision
      ? truncate(b.alu('fmin', raised, Number(max)))
      : b.alu('bcsel', b.alu('fge', whole, Number(max + 1n)), max, truncate(raised));
  return to === 'int' ? b.alu('bcsel', isNan(b, wide), 0, clamped) : clamped;
}

/** Rounds toward zero, then steps away from it if the mode asks for that. */
function directedFloatToHalf(b: Builder, x: Instr, rounding: Rounding): Instr {
  const truncated = b.alu('f2f16_rtz', x);
  if (rounding === 'rtz') return truncated;
  const back = resizeFloat(b, truncated, 32);
  const isShort = rounding === 'rtp' ? b.alu('flt', back, x) : b.alu('flt', x, back);
  return b.alu('iadd', truncated, b.alu('b2i16', isShort));
}

/** Rounds to nearest, then steps to the neighbour if that went the wrong way. Steps cross zero's and infinity's edges. */
function floatToFloat(b: Builder, x: Instr, bitSize: number, rounding: Rounding): Instr {
  if (rounding !== 'rte' && x.bitSize === 32 && bitSize === 16) return directedFloatToHalf(b, x, rounding);
  const nearest = resizeFloat(b, x, bitSize);
  if (rounding === 'rte' || bitSize >= x.bitSize) return nearest;
  const back = resizeFloat(b, nearest, x.bitSize);
  if (rounding === 'rtz') {
    const isOver = b.alu('flt', b.alu('fabs', x), b.alu('fabs', back));
    return b.alu('bcsel', isOver, b.alu('iadd', nearest, -1), nearest);
  }
  const isWrong = rounding === 'rtp' ? b.alu('flt', back, x) : b.alu('flt', x, back);
  const upward = b.alu('ior', b.alu('ishr', nearest, bitSize - 1), 1);
  return b.alu('bcsel', isWrong, b.alu(rounding === 'rtp' ? 'iadd' : 'isub', nearest, upward), nearest);
}

/** Converts the magnitude's leading bits, which is exact, and steps away from zero if the rest asks for it. */
function directedIntegerToFloat(b: Builder, x: Instr, isSigned: boolean, bitSize: number, rounding: Rounding): Instr {
  const isNegative = isSigned ? b.alu('ilt', x, 0) : b.bool(false);
  const magnitude = isSigned ? b.alu('iabs', x) : x;
  const excess = b.alu('imax', b.alu('iadd', b.alu('ufind_msb', magnitude), 1 - FORMATS[bitSize].precision), 0);
  const kept = b.alu('ishl', b.alu('ushr', magnitude, excess), excess);
  let result = b.alu(conversionOp('uint', 'float', bitSize), kept);
  if (rounding !== 'rtz') {
    const isAway = rounding === 'rtn' ? isNegative : b.alu('inot', isNegative);
    result = b.alu('bcsel', b.alu('iand', isAway, b.alu('ine', kept, magnitude)), b.alu('iadd', result, 1), result);
  }
  return isSigned ? b.alu('bcsel', isNegative, b.alu('fneg', result), result) : result;
}

/** Rounds to the nearest float that converts back, and steps to its neighbour if that went the wrong way. */
function directedDwordToFloat(b: Builder, x: Instr, from: NumberKind, rounding: Rounding): Instr {
  const largest = Number(rangeOf(from, 32).max + 1n) * (1 - 2 ** -FORMATS[32].precision);
  const near = b.alu('fmin', b.alu(conversionOp(from, 'float', 32), x), largest);
  const back = b.alu(conversionOp('float', from, 32), near);
  if (from === 'int' && rounding !== 'rtz') {
    const isWrong = rounding === 'rtp' ? b.alu('ilt', back, x) : b.alu('ilt', x, back);
    const upward = b.alu('ior', b.alu('ishr', x, 31), 1);
    return b.alu('bcsel', isWrong, b.alu(rounding === 'rtp' ? 'iadd' : 'isub', near, upward), near);
  }
  const [wanted, got] = [x, back].map((value) => (from === 'int' ? b.alu('iabs', value) : value));
  if (rounding === 'rtp') return b.alu('iadd', near, b.alu('b2i32', b.alu('ult', got, wanted)));
  return b.alu('isub', near, b.alu('b2i32', b.alu('ult', wanted, got)));
}

function integerToFloat(b: Builder, x: Instr, conversion: Conversion): Instr {
  const { from, bitSize, rounding = 'rte' } = conversion;
  // Two roundings do no harm here: an integer that a float cannot hold is far beyond the largest half.
  if (bitSize === 16) return floatToFloat(b, integerToFloat(b, x, { ...conversion, bitSize: 32 }), 16, rounding);
  if (rounding === 'rte' || x.bitSize <= FORMATS[bitSize].precision)
    return b.alu(conversionOp(from, 'float', bitSize), x);
  if (x.bitSize === 32) return directedDwordToFloat(b, x, from, rounding);
  return directedIntegerToFloat(b, x, from === 'int', bitSize, rounding);
}

function convertScalar(b: Builder, x: Instr, conversion: Conversion): Instr {
  const { from, to, bitSize, rounding = 'rte' } = conversion;
  if (to !== 'float') return from === 'float' ? floatToInteger(b, x, conversion) : integerToInteger(b, x, conversion);
  return from === 'float' ? floatToFloat(b, x, bitSize, rounding) : integerToFloat(b, x, conversion);
}

export function convert(b: Builder, value: Instr, conversion: Conversion): Instr {
  return exactly(b, () => mapComponents(b, [value], (_, x) => convertScalar(b, x, conversion)));
}
