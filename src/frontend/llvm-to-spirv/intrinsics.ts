/**
 * The `llvm.*` functions that compute values. One becomes an OpenCL.std instruction where its type allows; otherwise
 * it is expanded into arithmetic, which works at every width.
 */

import { Capability, Decoration } from '../../spirv/enums.ts';
import { Op } from '../../spirv/op.ts';
import { OpenCLStd } from '../../spirv/opencl-std.ts';
import { unsupported } from '../../support/errors.ts';
import type { Instruction } from '../llvm/ir.ts';
import {
  I32,
  I64,
  type IntType,
  intType,
  scalarBitsOf,
  scalarOf,
  structType,
  type Type,
  withScalar,
} from '../llvm/types.ts';
import {
  binary,
  binaryWith,
  bitcast,
  cast,
  compareFloats,
  compareIntegers,
  compareWith,
  needsLanes,
  resize,
  select,
} from './arithmetic.ts';
import { compose, mapLanes, membersOf, splat } from './composites.ts';
import type { Emitter } from './emitter.ts';
import { isBoolean, isLegal, limbType, type Val } from './legal-types.ts';

type Expansion = (e: Emitter, args: Val[], type: Type) => Val;
type StdName = keyof typeof OpenCLStd;

/** Hints to the optimiser, and traps: no debugger listens, and what follows a fatal one is a return. */
const IGNORED =
  /^llvm\.(lifetime|dbg|assume|experimental\.noalias|invariant|donothing|sideeffect|prefetch|var\.annotation|fake\.use|\w*trap$)/;

const SAME_NAME: StdName[] = [
  'fabs',
  'floor',
  'ceil',
  'trunc',
  'rint',
  'round',
  'sqrt',
  'fma',
  'copysign',
  'pow',
  'exp',
  'exp2',
  'exp10',
  'log',
  'log2',
  'log10',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
  'atan2',
  'sinh',
  'cosh',
  'tanh',
];

/** The OpenCL.std instruction for each intrinsic. */
const STANDARD = new Map<string, StdName>([
  ...SAME_NAME.map((name): [string, StdName] => [name, name]),
  ...Object.entries<StdName>({
    fmuladd: 'mad',
    nearbyint: 'rint',
    roundeven: 'rint',
    minnum: 'fmin',
    maxnum: 'fmax',
    minimumnum: 'fmin',
    maximumnum: 'fmax',
    smin: 's_min',
    smax: 's_max',
    umin: 'u_min',
    umax: 'u_max',
    abs: 's_abs',
    ctpop: 'popcount',
    ctlz: 'clz',
    cttz: 'ctz',
    'sadd.sat': 's_add_sat',
    'uadd.sat': 'u_add_sat',
    'ssub.sat': 's_sub_sat',
    'usub.sat': 'u_sub_sat',
  }),
]);

const isNegative = (e: Emitter, value: Val): Val => compareWith(e, 'slt', value, 0);
const signBit = (type: Type): bigint => 1n << BigInt(scalarBitsOf(type) - 1);
const asInteger = (e: Emitter, value: Val): Val =>
  bitcast(e, value, withScalar(value.type, intType(scalarBitsOf(value.type))));

function pick(predicate: string): Expansion {
  return (e, [a, b]) => select(e, compareIntegers(e, predicate, a, b), a, b);
}

function threeWay(sign: string): Expansion {
  return (e, [a, b], type) => {
    const holds = (relation: string) => resize(e, compareIntegers(e, sign + relation, a, b), type);
    return binary(e, 'sub', holds('gt'), holds('lt'));
  };
}

function multiplyOverflows(e: Emitter, signed: boolean, a: Val, b: Val, product: Val): Val {
  const bits = scalarBitsOf(a.type);
  const expected = signed ? binaryWith(e, 'ashr', product, bits - 1) : e.constant(a.type, 0);
  if (isLegal(a.type) && !isBoolean(a.type)) {
    return compareIntegers(
      e,
      'ne',
      e.extended(signed ? OpenCLStd.s_mul_hi : OpenCLStd.u_mul_hi, a.type, a.ids[0], b.ids[0]),
      expected,
    );
  }
  const wide = withScalar(a.type, intType(2 * bits));
  const whole = binary(e, 'mul', resize(e, a, wide, signed), resize(e, b, wide, signed));
  return compareIntegers(e, 'ne', resize(e, binaryWith(e, 'lshr', whole, bits), a.type), expected);
}

/** The wrapped result of `opcode`, and whether it wrapped. */
function checked(e: Emitter, opcode: string, signed: boolean, a: Val, b: Val): [Val, Val] {
  const result = binary(e, opcode, a, b);
  if (opcode === 'mul') return [result, multiplyOverflows(e, signed, a, b, result)];
  if (!signed)
    return [result, opcode === 'add' ? compareIntegers(e, 'ult', result, a) : compareIntegers(e, 'ult', a, b)];
  const moved = compareIntegers(e, opcode === 'add' ? 'slt' : 'sgt', result, a);
  return [result, binary(e, 'xor', moved, isNegative(e, b))];
}

function withOverflow(opcode: string, signed: boolean): Expansion {
  return (e, [a, b]) => {
    const results = checked(e, opcode, signed, a, b);
    return compose(e, structType(results.map((result) => result.type)), results);
  };
}

function saturating(opcode: string, signed: boolean): Expansion {
  return (e, [a, b], type) => {
    const [result, overflowed] = checked(e, opcode, signed, a, b);
    const bound = signed
      ? select(e, isNegative(e, a), e.constant(type, signBit(type)), e.constant(type, signBit(type) - 1n))
      : e.constant(type, opcode === 'add' ? -1 : 0);
    return select(e, overflowed, bound, result);
  };
}

function funnelShift(left: boolean): Expansion {
  return (e, [high, low, amount], type) => {
    const bits = scalarBitsOf(type);
    if (bits === 1) return left ? high : low;
    const known = type.kind === 'int' ? e.known(amount) : undefined;
    if (high.ids[0] === low.ids[0] && isLegal(type)) {
      const turn = left ? amount : binary(e, 'sub', e.constant(type, 0), amount);
      return e.extended(OpenCLStd.rotate, type, high.ids[0], turn.ids[0]);
    }
    if (known !== undefined && known > 0 && known < bits) {
      const up = left ? known : bits - known;
      return binary(e, 'or', binaryWith(e, 'shl', high, up), binaryWith(e, 'lshr', low, bits - up));
    }
    const isPowerOfTwo = (bits & (bits - 1)) === 0;
    const near = isPowerOfTwo ? binaryWith(e, 'and', amount, bits - 1) : binaryWith(e, 'urem', amount, bits);
    // The other half moves in two steps, because a shift by the whole width is undefined.
    const far = binary(e, 'sub', e.constant(type, bits - 1), near);
    const shifted = (opcode: string, value: Val, isNear: boolean) =>
      isNear ? binary(e, opcode, value, near) : binary(e, opcode, binaryWith(e, opcode, value, 1), far);
    return binary(e, 'or', shifted('shl', high, left), shifted('lshr', low, !left));
  };
}

/** Reverses the order of the `unit`-bit groups, by swapping ever larger neighbours in the next power-of-two width. */
function reverse(unit: number): Expansion {
  return (e, [value], type) => {
    const bits = scalarBitsOf(type);
    const width = 2 ** Math.ceil(Math.log2(bits));
    let result = resize(e, value, withScalar(type, intType(width)));
    for (let step = unit; step < width; step *= 2) {
      const lowHalves = ((1n << BigInt(width)) - 1n) / ((1n << BigInt(step)) + 1n);
      const up = binaryWith(e, 'shl', binaryWith(e, 'and', result, lowHalves), step);
      result = binary(e, 'or', up, binaryWith(e, 'and', binaryWith(e, 'lshr', result, step), lowHalves));
    }
    return width === bits ? result : resize(e, binaryWith(e, 'lshr', result, width - bits), type);
  };
}

/** Counts the bits of an odd integer from the counts of its limbs. */
function countBits(name: 'popcount' | 'clz' | 'ctz'): Expansion {
  return (e, [value], type) => {
    if (isBoolean(type)) return name === 'popcount' ? value : binaryWith(e, 'xor', value, 1);
    const limb = limbType(type as IntType);
    const counts = value.ids.map((id) => e.extended(OpenCLStd[name], limb, id));
    if (name === 'popcount')
      return resize(
        e,
        counts.reduce((sum, count) => binary(e, 'add', sum, count)),
        type,
      );
    // The farthest limb first: its zeros count only while every nearer limb is all zeros.
    const zeros = (name === 'clz' ? counts : counts.reverse()).reduce((farther, count) =>
      select(e, compareWith(e, 'eq', count, limb.bits), binary(e, 'add', farther, count), count),
    );
    const bits = scalarBitsOf(type);
    if (name === 'clz') return resize(e, binaryWith(e, 'sub', zeros, value.ids.length * limb.bits - bits), type);
    return resize(e, pick('ult')(e, [zeros, e.constant(limb, bits)], limb), type);
  };
}

/** The mask's bits are: signalling and quiet NaN, then -inf, -normal, -subnormal, -0, and the same upwards from +0. */
const isFloatClass: Expansion = (e, [value, classes], type) => {
  const mask = e.known(classes)!;
  const bits = asInteger(e, value);
  const sign = signBit(bits.type);
  const leastNormal = 1n << { 16: 10n, 32: 23n, 64: 52n }[scalarBitsOf(bits.type) as 16 | 32 | 64];
  const infinity = sign - leastNormal;
  const magnitude = binaryWith(e, 'and', bits, sign - 1n);
  const within = (of: Val, start: bigint, end: bigint) =>
    compareWith(e, 'ult', binaryWith(e, 'sub', of, start), end - start);

  const tests = [e.constant(type, 0)];
  if (mask & 1) tests.push(within(magnitude, infinity + 1n, infinity + leastNormal / 2n));
  if (mask & 2) tests.push(within(magnitude, infinity + leastNormal / 2n, sign));
  const bounds = [0n, 1n, leastNormal, infinity, infinity + 1n];
  for (let i = 0; i < 4; i++) {
    if (mask & (64 << i)) tests.push(within(bits, bounds[i], bounds[i + 1]));
    if (mask & (32 >> i)) tests.push(within(bits, sign + bounds[i], sign + bounds[i + 1]));
  }
  return tests.reduce((any, test) => binary(e, 'or', any, test));
};

/** IEEE 754-2019 minimum and maximum, which pass NaNs on and put -0 below +0. */
function strictExtreme(predicate: string, mergeZeros: string): Expansion {
  return (e, [a, b], type) => {
    const tie = bitcast(e, binary(e, mergeZeros, asInteger(e, a), asInteger(e, b)), type);
    const ordered = select(e, compareFloats(e, 'oeq', a, b), tie, select(e, compareFloats(e, predicate, a, b), a, b));
    return select(e, compareFloats(e, 'uno', a, b), binary(e, 'fadd', a, b), ordered);
  };
}

function saturatingConversion(signed: boolean): Expansion {
  return (e, [value], type) => {
    if (scalarBitsOf(type) > 64) throw unsupported('saturating conversion to integers wider than 64 bits');
    const isDirect = isLegal(type) && !isBoolean(type);
    const wide = e.value(
      signed ? Op.ConvertFToS : Op.ConvertFToU,
      isDirect ? type : withScalar(type, I64),
      value.ids[0],
    );
    e.decorate(wide.ids[0], Decoration.SaturatedConversion);
    if (isDirect) return wide;
    const bound = (of: Val, predicate: string, limit: bigint) =>
      pick(predicate)(e, [of, e.constant(of.type, limit)], of.type);
    const top = signBit(type);
    return resize(
      e,
      signed ? bound(bound(wide, 'slt', top - 1n), 'sgt', -top) : bound(wide, 'ult', 2n * top - 1n),
      type,
    );
  };
}

/** An OpenCL.std instruction whose second operand is a 32-bit integer for each lane. */
function withExponent(opcode: number): Expansion {
  return (e, [value, exponent], type) => {
    const lanes = splat(e, withScalar(type, I32), resize(e, exponent, withScalar(exponent.type, I32), true));
    return e.extended(opcode, type, value.ids[0], lanes.ids[0]);
  };
}

const unary = (e: Emitter, opcode: number, value: Val): Val => e.extended(opcode, value.type, value.ids[0]);

function roundedToInteger(opcode: number): Expansion {
  return (e, [value], type) => cast(e, 'fptosi', unary(e, opcode, value), type);
}

const EXPANSIONS = new Map<string, Expansion>(
  Object.entries<Expansion>({
    smin: pick('slt'),
    smax: pick('sgt'),
    umin: pick('ult'),
    umax: pick('ugt'),
    abs: (e, [value], type) => select(e, isNegative(e, value), binary(e, 'sub', e.constant(type, 0), value), value),
    scmp: threeWay('s'),
    ucmp: threeWay('u'),
    'sadd.sat': saturating('add', true),
    'uadd.sat': saturating('add', false),
    'ssub.sat': saturating('sub', true),
    'usub.sat': saturating('sub', false),
    'sadd.with.overflow': withOverflow('add', true),
    'uadd.with.overflow': withOverflow('add', false),
    'ssub.with.overflow': withOverflow('sub', true),
    'usub.with.overflow': withOverflow('sub', false),
    'smul.with.overflow': withOverflow('mul', true),
    'umul.with.overflow': withOverflow('mul', false),
    fshl: funnelShift(true),
    fshr: funnelShift(false),
    bswap: reverse(8),
    bitreverse: reverse(1),
    ctpop: countBits('popcount'),
    ctlz: countBits('clz'),
    cttz: countBits('ctz'),
    'is.fpclass': isFloatClass,
    minimum: strictExtreme('olt', 'or'),
    maximum: strictExtreme('ogt', 'and'),
    'fptosi.sat': saturatingConversion(true),
    'fptoui.sat': saturatingConversion(false),
    ldexp: withExponent(OpenCLStd.ldexp),
    powi: withExponent(OpenCLStd.pown),
    ptrmask: (e, [pointer, mask], type) =>
      cast(e, 'inttoptr', binary(e, 'and', cast(e, 'ptrtoint', pointer, mask.type), mask), type),
    'is.constant': (e, _, type) => e.constant(type, 0),
    lround: roundedToInteger(OpenCLStd.round),
    llround: roundedToInteger(OpenCLStd.round),
    lrint: roundedToInteger(OpenCLStd.rint),
    llrint: roundedToInteger(OpenCLStd.rint),
    sincos: (e, [value], type) => compose(e, type, [unary(e, OpenCLStd.sin, value), unary(e, OpenCLStd.cos, value)]),
    annotation: (_, [value]) => value,
    'ptr.annotation': (_, [value]) => value,
    canonicalize: (_, [value]) => value,
    expect: (_, [value]) => value,
    'expect.with.probability': (_, [value]) => value,
    'arithmetic.fence': (_, [value]) => value,
  }),
);

/** These take a flag that only says when the result is poison. */
const UNARY_WITH_FLAG = new Set(['abs', 'ctlz', 'cttz']);

function compute(e: Emitter, name: string, args: Val[], type: Type): Val {
  if (needsLanes(type, ...args)) return mapLanes(e, type, args, (lane) => compute(e, name, lane, scalarOf(type)));
  const standard = STANDARD.get(name);
  if (standard && isLegal(type) && !isBoolean(type)) {
    const operands = UNARY_WITH_FLAG.has(name) ? [args[0]] : args;
    return e.extended(OpenCLStd[standard], type, ...operands.map((operand) => operand.ids[0]));
  }
  const expansion = EXPANSIONS.get(name);
  if (!expansion) throw unsupported(`the LLVM intrinsic llvm.${name}`);
  return expansion(e, args, type);
}

const REDUCING_INTRINSICS: Record<string, string> = {
  fmin: 'minnum',
  fmax: 'maxnum',
  fminimum: 'minimum',
  fmaximum: 'maximum',
};

/** The sum and product of floats take a starting value before the vector. */
function reduce(e: Emitter, operation: string, args: Val[], type: Type): Val {
  const combine = (a: Val, b: Val) =>
    /min|max/.test(operation)
      ? compute(e, REDUCING_INTRINSICS[operation] ?? operation, [a, b], type)
      : binary(e, operation, a, b);
  return [...args.slice(0, -1), ...membersOf(e, args.at(-1)!)].reduce(combine);
}

export const isIgnoredIntrinsic = (name: string): boolean => IGNORED.test(name);

export function translateAssume(e: Emitter, condition: Val): undefined {
  e.module.requireExtension('SPV_KHR_expect_assume');
  e.module.require(Capability.ExpectAssumeKHR);
  e.statement(Op.AssumeTrueKHR, condition.ids);
}

export function isTrap({ opcode, operands }: Instruction): boolean {
  const callee = operands.at(-1);
  return opcode === 'call' && callee?.kind === 'global' && callee.name === 'llvm.trap';
}

export function translateIntrinsic(e: Emitter, fullName: string, args: Val[], type: Type): Val {
  const name = fullName.slice('llvm.'.length).replace(/(\.(v\d+)?[ifp]\d+)+$/, '');
  if (name.startsWith('vector.reduce.')) return reduce(e, name.slice('vector.reduce.'.length), args, type);
  return compute(e, name, args, type);
}
