/** 64-bit integer operations on 32-bit halves. */

import type { AluOp } from '../../nir/alu-ops.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';

export type Pair = [low: Instr, high: Instr];

export const add = (b: Builder, x: Pair, y: Pair): Pair => [
  b.alu('iadd', x[0], y[0]),
  b.alu('iadd', b.alu('iadd', x[1], y[1]), b.alu('uadd_carry', x[0], y[0])),
];

export const subtract = (b: Builder, x: Pair, y: Pair): Pair => [
  b.alu('isub', x[0], y[0]),
  b.alu('isub', b.alu('isub', x[1], y[1]), b.alu('usub_borrow', x[0], y[0])),
];

export const negate = (b: Builder, x: Pair): Pair => subtract(b, [b.int(0), b.int(0)], x);

export const select = (b: Builder, condition: Instr, x: Pair, y: Pair): Pair => [
  b.alu('bcsel', condition, x[0], y[0]),
  b.alu('bcsel', condition, x[1], y[1]),
];

/** Whether the high half only repeats the sign of the low one. */
function isSignExtended([low, high]: Pair): boolean {
  if (low.isConst && high.isConst) return (low.low | 0) >> 31 === (high.low | 0);
  return high.op === 'ishr' && high.srcs[0] === low && high.srcs[1].isConst && high.srcs[1].low === 31;
}

const isZero = (value: Instr): boolean => value.isConst && value.low === 0;
const widen = (b: Builder, x: Instr): Pair => [x, b.int(0)];
const product = (b: Builder, x: Instr, y: Instr): Pair => [b.alu('imul', x, y), b.alu('umul_high', x, y)];

export function multiply(b: Builder, x: Pair, y: Pair): Pair {
  if (isSignExtended(x) && isSignExtended(y)) return [b.alu('imul', x[0], y[0]), b.alu('imul_high', x[0], y[0])];
  const [low, high] = product(b, x[0], y[0]);
  return [low, b.alu('iadd', b.alu('iadd', high, b.alu('imul', x[0], y[1])), b.alu('imul', x[1], y[0]))];
}

/** The upper 64 bits of the unsigned product. No partial sum here can overflow. */
export function multiplyHigh(b: Builder, x: Pair, y: Pair): Pair {
  const first = add(b, product(b, x[1], y[0]), widen(b, b.alu('umul_high', x[0], y[0])));
  const second = add(b, product(b, x[0], y[1]), widen(b, first[0]));
  return add(b, add(b, product(b, x[1], y[1]), widen(b, first[1])), widen(b, second[1]));
}

/** The bits that a shift by `count` moves from `value` into the other half. 32-bit shifts take their count modulo 32. */
function spill(b: Builder, opposite: 'ishl' | 'ushr', value: Instr, count: Instr): Instr {
  if (count.isConst) return count.low & 31 ? b.alu(opposite, value, 32 - (count.low & 31)) : b.int(0);
  return b.alu(opposite, b.alu(opposite, value, 1), b.alu('inot', count));
}

const crossesHalves = (b: Builder, count: Instr): Instr => b.alu('ine', b.alu('iand', count, 32), 0);

export function shiftLeft(b: Builder, x: Pair, count: Instr): Pair {
  const low = b.alu('ishl', x[0], count);
  const high =
    isSignExtended(x) && count.isConst && count.low > 0 && count.low < 32
      ? b.alu('ishr', x[0], 32 - count.low)
      : b.alu('ior', b.alu('ishl', x[1], count), spill(b, 'ushr', x[0], count));
  return select(b, crossesHalves(b, count), [b.int(0), low], [low, high]);
}

export function shiftRight(b: Builder, shift: 'ishr' | 'ushr', x: Pair, count: Instr): Pair {
  const high = b.alu(shift, x[1], count);
  const low = b.alu('ior', b.alu('ushr', x[0], count), spill(b, 'ishl', x[1], count));
  const fill = shift === 'ishr' ? b.alu('ishr', x[1], 31) : b.int(0);
  return select(b, crossesHalves(b, count), [high, fill], [low, high]);
}

export function rotateLeft(b: Builder, x: Pair, count: Instr): Pair {
  const [low, high] = select(b, crossesHalves(b, count), [x[1], x[0]], x);
  const funnel = (upper: Instr, lower: Instr): Instr =>
    b.alu('ior', b.alu('ishl', upper, count), spill(b, 'ushr', lower, count));
  return [funnel(low, high), funnel(high, low)];
}

export function equal(b: Builder, op: 'ieq' | 'ine', x: Pair, y: Pair): Instr {
  if (isSignExtended(x) && isSignExtended(y)) return b.alu(op, x[0], y[0]);
  if (y.every(isZero)) return b.alu(op, b.alu('ior', x[0], x[1]), 0);
  return b.alu(op === 'ieq' ? 'iand' : 'ior', b.alu(op, x[0], y[0]), b.alu(op, x[1], y[1]));
}

export function order(b: Builder, op: 'ilt' | 'ult' | 'ige' | 'uge', x: Pair, y: Pair): Instr {
  if (isSignExtended(x) && isSignExtended(y)) return b.alu(op, x[0], y[0]);
  if (isZero(y[0])) return b.alu(op, x[1], y[1]);
  const [less, atLeast]: AluOp[] = op === 'ilt' || op === 'ige' ? ['ilt', 'ige'] : ['ult', 'uge'];
  if (op === less)
    return b.alu('ior', b.alu(less, x[1], y[1]), b.alu('iand', b.alu('ieq', x[1], y[1]), b.alu('ult', x[0], y[0])));
  return b.alu('iand', b.alu(atLeast, x[1], y[1]), b.alu('ior', b.alu('ine', x[1], y[1]), b.alu('uge', x[0], y[0])));
}

/** Rounded to nearest even, once: the bits that do not fit in 32 are folded into the lowest one that does. */
export function unsignedToFloat(b: Builder, x: Pair): Instr {
  const leadingZeros = b.alu('uclz', x[1]);
  const [rest, top] = shiftLeft(b, x, leadingZeros);
  const scale = b.alu('ishl', b.alu('isub', 127 + 32, leadingZeros), 23);
  return b.alu('fmul', b.alu('u2f32', b.alu('ior', top, b.alu('umin', rest, 1))), scale);
}

export function signedToFloat(b: Builder, x: Pair): Instr {
  if (isSignExtended(x)) return b.alu('i2f32', x[0]);
  const magnitude = unsignedToFloat(b, select(b, b.alu('ilt', x[1], 0), negate(b, x), x));
  return b.alu('ior', magnitude, b.alu('iand', x[1], 0x80000000));
}

/** For values in range. Every step is exact. */
export function floatToUnsigned(b: Builder, x: Instr): Pair {
  const high = b.alu('ftrunc', b.alu('fmul', x, 2 ** -32));
  return [b.alu('f2u32', b.alu('ffma', high, -(2 ** 32), x)), b.alu('f2u32', high)];
}

export function floatToSigned(b: Builder, x: Instr): Pair {
  const magnitude = floatToUnsigned(b, b.alu('fabs', x));
  return select(b, b.alu('flt', x, 0), negate(b, magnitude), magnitude);
}
