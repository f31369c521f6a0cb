/** The maths and common functions: a few NIR operations where those suffice, otherwise a library call. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { fastQuotient, quotient } from './divide.ts';
import { componentwise, type Expansion, mapComponents, op, type Scalar } from './expansion.ts';
import { copySign, FORMATS, isInfinite, isNan, resizeFloat, signBitOf, topBit } from './float-bits.ts';
import { callScalar, callVector, libraryName } from './library-call.ts';

/** Functions that the library has under their own names. */
const LIBRARY_FUNCTIONS = `
  acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi erf erfc exp exp10 expm1 fmod
  hypot ldexp lgamma log log10 log1p log2 logb pow pown powr remainder rootn sin sinh sinpi tan tanh tanpi tgamma`;

function library(name: string): Expansion {
  return (b, args) => callVector(b, name, args);
}

/** A function that the hardware has to OpenCL's precision, for floats and so for halves. */
function hardware(name: string, scalar: Scalar): Expansion {
  const throughFloat: Scalar = (b, x) => resizeFloat(b, scalar(b, resizeFloat(b, x, 32)), x.bitSize);
  return (b, args) => (args[0].bitSize === 64 ? callVector(b, name, args) : mapComponents(b, args, throughFloat));
}

/** The greatest float below 1. */
const almostOne = (x: Instr): number => 1 - 2 ** -FORMATS[x.bitSize].precision;

function pickByMagnitude(tie: 'fmax' | 'fmin'): Scalar {
  return (b, x, y) => {
    const [sizeX, sizeY] = [b.alu('fabs', x), b.alu('fabs', y)];
    const [ifSmaller, ifLarger] = tie === 'fmax' ? [y, x] : [x, y];
    const otherwise = b.alu('bcsel', b.alu('flt', sizeY, sizeX), ifLarger, b.alu(tie, x, y));
    return b.alu('bcsel', b.alu('flt', sizeX, sizeY), ifSmaller, otherwise);
  };
}

function nextAfter(b: Builder, x: Instr, y: Instr): Instr {
  const isInward = b.alu('ixor', b.alu('flt', x, y), b.alu('flt', 0, x));
  const stepped = b.alu('iadd', x, b.alu('bcsel', isInward, b.int(-1, x.bitSize), 1));
  const moved = b.alu('bcsel', b.alu('feq', x, 0), b.alu('ior', signBitOf(b, y), 1), stepped);
  const unlessNan = b.alu('bcsel', b.alu('ior', b.alu('feq', x, y), isNan(b, y)), y, moved);
  return b.alu('bcsel', isNan(b, x), x, unlessNan);
}

function quietNan(b: Builder, code: Instr): Instr {
  const quietBit = 1n << BigInt(FORMATS[code.bitSize].precision - 2);
  return b.alu('ior', b.alu('iand', code, quietBit - 1n), topBit(code.bitSize) - quietBit);
}

function fractionAboveFloor(b: Builder, x: Instr): Instr {
  const fraction = b.alu('fsub', x, b.alu('ffloor', x));
  const below = b.alu('bcsel', b.alu('fge', fraction, 1), b.float(almostOne(x), x.bitSize), fraction);
  return b.alu('bcsel', b.alu('ior', isInfinite(b, x), b.alu('feq', x, 0)), signBitOf(b, x), below);
}

function signedFraction(b: Builder, x: Instr): Instr {
  return copySign(b, b.alu('bcsel', isInfinite(b, x), 0, b.alu('fsub', x, b.alu('ftrunc', x))), x);
}

function smoothStep(b: Builder, from: Instr, to: Instr, x: Instr): Instr {
  const t = b.alu('fsat', quotient(b, b.alu('fsub', x, from), b.alu('fsub', to, from)));
  return b.alu('fmul', b.alu('fmul', t, t), b.alu('ffma', t, -2, 3));
}

/** ±1 by the sign of x, or `otherwise` for zero and NaN. */
export function unitOr(b: Builder, x: Instr, otherwise: Instr): Instr {
  return b.alu('bcsel', b.alu('flt', 0, b.alu('fabs', x)), copySign(b, 1, x), otherwise);
}

const isFiniteFloat: Scalar = (b, x) => b.alu('flt', b.alu('fabs', x), Number.POSITIVE_INFINITY);

function nativeExp(log2OfBase: number): Scalar {
  return (b, x) => b.alu('fexp2', b.alu('fmul', x, log2OfBase));
}

function nativeLog(logOfTwo: number): Scalar {
  return (b, x) => b.alu('fmul', b.alu('flog2', x), logOfTwo);
}

const SCALARS: Record<string, Scalar> = {
  ceil: op('fceil'),
  floor: op('ffloor'),
  trunc: op('ftrunc'),
  rint: op('fround_even'),
  round: (b, x) => b.alu('ftrunc', b.alu('fadd', x, copySign(b, almostOne(x) / 2, x))),
  fabs: op('fabs'),
  copysign: copySign,
  fma: op('ffma'),
  mad: op('ffma'),
  fmax: op('fmax'),
  fmin: op('fmin'),
  maxmag: pickByMagnitude('fmax'),
  minmag: pickByMagnitude('fmin'),
  fdim: (b, x, y) => b.alu('bcsel', b.alu('fge', y, x), 0, b.alu('fsub', x, y)),
  nan: quietNan,
  nextafter: nextAfter,
  ilogb: (b, x) => callScalar(b, 'ilogb', [x], 32),
  // Only a float's root may be inexact.
  sqrt: (b, x) => (x.bitSize === 16 ? callScalar(b, 'rounded_sqrt', [x]) : b.alu('fsqrt', x)),

  fmax_common: op('fmax'),
  fmin_common: op('fmin'),
  fclamp: (b, x, low, high) => b.alu('fmin', b.alu('fmax', x, low), high),
  degrees: (b, x) => b.alu('fmul', x, 180 / Math.PI),
  radians: (b, x) => b.alu('fmul', x, Math.PI / 180),
  mix: (b, x, y, share) => b.alu('ffma', b.alu('fsub', y, x), share, x),
  step: (b, edge, x) => b.alu('bcsel', b.alu('flt', x, edge), 0, b.float(1, x.bitSize)),
  smoothstep: smoothStep,
  sign: (b, x) => unitOr(b, x, b.alu('bcsel', isNan(b, x), 0, x)),

  // Core instructions rather than OpenCL.std, with 1-bit results.
  isnan: isNan,
  isinf: isInfinite,
  isfinite: isFiniteFloat,
  isnormal: (b, x) =>
    b.alu('iand', isFiniteFloat(b, x), b.alu('fge', b.alu('fabs', x), 2 ** FORMATS[x.bitSize].minExponent)),
  signbit: (b, x) => b.alu('ilt', x, 0),
};

const NATIVE: Record<string, Expansion> = componentwise({
  sin: op('fsin'),
  cos: op('fcos'),
  tan: (b, x) => fastQuotient(b, b.alu('fsin', x), b.alu('fcos', x)),
  exp: nativeExp(Math.LOG2E),
  exp2: op('fexp2'),
  exp10: nativeExp(Math.log2(10)),
  log: nativeLog(Math.LN2),
  log2: op('flog2'),
  log10: nativeLog(Math.log10(2)),
  powr: (b, x, y) => b.alu('fexp2', b.alu('fmul', b.alu('flog2', x), y)),
  divide: fastQuotient,
  recip: op('frcp'),
  sqrt: op('fsqrt'),
  rsqrt: op('frsq'),
});

/** The hardware bounds only the absolute error of these, and `half_` functions promise a relative one. */
const IMPRECISE_NATIVES = ['sin', 'cos', 'tan', 'log', 'log2', 'log10', 'powr'];

/** A function that stores a second result through its last operand. */
function storing(build: (b: Builder, args: Instr[]) => [result: Instr, stored: Instr]): Expansion {
  return (b, args, { memory }) => {
    const [result, stored] = build(b, args.slice(0, -1));
    memory.store(args[args.length - 1], stored, stored.bitSize / 8);
    return result;
  };
}

function storingInteger(name: string, integerName: string): Expansion {
  const integer: Scalar = (b, ...args) => callScalar(b, integerName, args, 32);
  return storing((b, args) => [callVector(b, name, args), mapComponents(b, args, integer)]);
}

function sineAndCosine(b: Builder, [x]: Instr[]): [Instr, Instr] {
  if (x.bitSize === 64) return [callVector(b, 'sin', [x]), callVector(b, 'cos', [x])];
  const pairs = b
    .channels(x)
    .map((angle) => b.callForValue(libraryName('sincos', 32), [resizeFloat(b, angle, 32)], 32, 2));
  const gather = (part: number): Instr => b.vec(pairs.map((pair) => resizeFloat(b, b.channel(pair, part), x.bitSize)));
  return [gather(0), gather(1)];
}

export const MATHS: Record<string, Expansion> = {
  ...componentwise(SCALARS),
  ...Object.fromEntries(
    LIBRARY_FUNCTIONS.trim()
      .split(/\s+/)
      .map((name) => [name, library(name)]),
  ),
  ...Object.fromEntries(
    Object.entries(NATIVE).flatMap(([name, native]) => [
      [`native_${name}`, native],
      [`half_${name}`, IMPRECISE_NATIVES.includes(name) ? library(name) : native],
    ]),
  ),
  exp2: hardware('exp2', op('fexp2')),
  rsqrt: hardware('rsqrt', op('frsq')),
  fract: storing((b, args) => [mapComponents(b, args, fractionAboveFloor), mapComponents(b, args, op('ffloor'))]),
  modf: storing((b, args) => [mapComponents(b, args, signedFraction), mapComponents(b, args, op('ftrunc'))]),
  sincos: storing(sineAndCosine),
  frexp: storingInteger('frexp', 'frexp_exponent'),
  remquo: storingInteger('remainder', 'remquo_quotient'),
  lgamma_r: storingInteger('lgamma', 'lgamma_sign'),
};
