/** The maths, integer, common, geometric and relational functions. Most are OpenCL.std instructions of the same name. */

import { Op } from '../../../spirv/op.ts';
import { OpenCLStd } from '../../../spirv/opencl-std.ts';
import { I1, I32, scalarOf, withScalar } from '../../llvm/types.ts';
import { compareWith, resize } from '../arithmetic.ts';
import { splat } from '../composites.ts';
import { type Builtin, type BuiltinCall, type BuiltinTable, idsOf, tableOf } from './builtin-call.ts';
import { integerDot } from './integer-extensions.ts';

const STANDARD: Record<string, number> = OpenCLStd;

/** OpenCL.std's names for the float forms of functions that also have integer forms. */
const FLOAT_NAMES: Record<string, string> = { clamp: 'fclamp', min: 'fmin_common', max: 'fmax_common' };

/** Functions that take a scalar in place of a vector. */
const WIDENING = new Set(['fmin', 'fmax', 'min', 'max', 'clamp', 'mix', 'step', 'smoothstep', 'ldexp']);

/** Functions whose pointer receives integers; the others' receives the type of the result. */
const INTEGER_OUTPUT = new Set(['frexp', 'lgamma_r', 'remquo']);

/** Instructions that no function of the same name stands for. */
const NOT_FUNCTIONS = /^(fclamp|f(min|max)_common|printf|prefetch|v(load|store).*)$/;

function standardFunction({ e, name, args, type, kind }: BuiltinCall): ReturnType<Builtin> {
  const opcode =
    kind === 'float' ? STANDARD[FLOAT_NAMES[name] ?? name] : (STANDARD[`${kind[0]}_${name}`] ?? STANDARD[name]);
  const operands = args.map((arg) => {
    if (arg.type.kind === 'pointer') return e.pointer(arg, INTEGER_OUTPUT.has(name) ? withScalar(type, I32) : type);
    return (WIDENING.has(name) ? splat(e, withScalar(type, scalarOf(arg.type)), arg) : arg).ids[0];
  });
  return e.extended(opcode, type, ...operands);
}

const STANDARD_NAMES = Object.keys(STANDARD)
  .map((name) => name.replace(/^[su]_/, ''))
  .filter((name) => !NOT_FUNCTIONS.test(name));

const RELATIONS: Record<string, number> = {
  isequal: Op.FOrdEqual,
  isnotequal: Op.FUnordNotEqual,
  isgreater: Op.FOrdGreaterThan,
  isgreaterequal: Op.FOrdGreaterThanEqual,
  isless: Op.FOrdLessThan,
  islessequal: Op.FOrdLessThanEqual,
  islessgreater: Op.FOrdNotEqual,
  isfinite: Op.IsFinite,
  isinf: Op.IsInf,
  isnan: Op.IsNan,
  isnormal: Op.IsNormal,
  isordered: Op.Ordered,
  isunordered: Op.Unordered,
  signbit: Op.SignBitSet,
};

/** True is 1 as a scalar, and -1 in a vector. */
function relation(opcode: number): Builtin {
  return ({ e, args, type }) =>
    resize(e, e.value(opcode, withScalar(type, I1), ...idsOf(args)), type, type.kind === 'vector');
}

function signBits(opcode: number): Builtin {
  return ({ e, args: [value], type }) => {
    const signs = compareWith(e, 'slt', value, 0);
    return resize(e, value.type.kind === 'vector' ? e.value(opcode, I1, signs.ids[0]) : signs, type);
  };
}

const floatDot: Builtin = ({ e, args, type }) =>
  e.value(args[0].type.kind === 'vector' ? Op.Dot : Op.FMul, type, ...idsOf(args));

export const MATH_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(STANDARD_NAMES.map((name) => [name, standardFunction])),
  ...tableOf(RELATIONS, relation),
  ...tableOf({ any: Op.Any, all: Op.All }, signBits),
  dot: (call) => (call.kind === 'float' ? floatDot : integerDot)(call),
};
