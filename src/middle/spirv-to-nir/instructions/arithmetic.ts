/** Arithmetic, bitwise, logical and relational instructions, and conversions between numbers. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import { FLAG, type Instr } from '../../../nir/instr.ts';
import { Decoration, FPFastMathMode } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { convert, divide, ROUNDINGS } from '../opencl/index.ts';
import { componentOf, type SpirvType } from '../types.ts';
import { callOpenCl } from './extended.ts';

type ScalarOp = (b: Builder, ...srcs: Instr[]) => Instr;
type NumberKind = 'int' | 'uint' | 'float';

function componentwise(kind: SpirvType['kind'], operation: AluOp | ScalarOp): Handler {
  return (context, { operands }, type) => {
    const { b } = context;
    const sources = operands.map((id) => context.components(id, kind, type.length));
    return sources[0].map((_, i) => {
      const srcs = sources.map((source) => source[i]);
      return typeof operation === 'string' ? b.alu(operation, ...srcs) : operation(b, ...srcs);
    });
  };
}

const int = (operation: AluOp | ScalarOp): Handler => componentwise('int', operation);
const float = (operation: AluOp | ScalarOp): Handler => componentwise('float', operation);
const logical = (operation: AluOp): Handler => componentwise('bool', operation);

function swapped(op: AluOp): ScalarOp {
  return (b, x, y) => b.alu(op, y, x);
}

function not(operation: AluOp | ScalarOp): ScalarOp {
  return (b, x, y) => b.alu('inot', typeof operation === 'string' ? b.alu(operation, x, y) : operation(b, x, y));
}

const shift = (op: AluOp): Handler => int((b, value, count) => b.alu(op, value, b.u2u(count, 32)));
const lessOrGreater: ScalarOp = (b, x, y) => b.alu('ior', b.alu('flt', x, y), b.alu('flt', y, x));
const ordered: ScalarOp = (b, x, y) => b.alu('iand', b.alu('feq', x, x), b.alu('feq', y, y));

/** An instruction whose result is a struct of two values. */
function pair(first: AluOp, second: AluOp): Handler {
  return (context, instruction, type) => {
    context.expect(type.fields.length === 2);
    return [first, second].flatMap((op) => int(op)(context, instruction, type.fields[0].type));
  };
}

function reduction(op: AluOp): Handler {
  return (context, { operands }) => [context.components(operands[0], 'bool').reduce((x, y) => context.b.alu(op, x, y))];
}

/** An instruction that OpenCL C has as a built-in function. */
function builtIn(name: string): Handler {
  return (context, { operands }, type) => {
    const { bitSize, length } = context.operand(operands[0]).type;
    for (const id of operands) context.expect(context.components(id, 'float', length)[0].bitSize === bitSize);
    return callOpenCl(context, name, operands, [], type);
  };
}

function conversion(from: NumberKind, to: NumberKind, alwaysSaturates = false): Handler {
  return (context, { id, operands }, type) => {
    const { b, index } = context;
    const kindOf = (kind: NumberKind): 'int' | 'float' => (kind === 'float' ? 'float' : 'int');
    context.expect(componentOf(type).kind === kindOf(to));
    const value = b.vec(context.components(operands[0], kindOf(from), type.length));
    const rounding = ROUNDINGS[index.decoration(id, Decoration.FPRoundingMode)?.[0] ?? -1];
    const saturate = alwaysSaturates || index.decoration(id, Decoration.SaturatedConversion) !== undefined;
    return b.channels(convert(b, value, { from, to, bitSize: type.bitSize, rounding, saturate }));
  };
}

/** The field of `count` bits at `offset`, as a mask. */
function fieldMask(
  context: FunctionContext,
  bitSize: number,
  offsetId: number,
  countId: number,
): [Instr, Instr, Instr] {
  const { b } = context;
  const [offset, count] = [offsetId, countId].map((id) => b.u2u(context.scalar(id, 'int'), 32));
  const ones = b.alu('bcsel', b.alu('ieq', count, 0), 0, b.alu('ushr', b.int(-1, bitSize), b.alu('ineg', count)));
  return [b.alu('ishl', ones, offset), offset, count];
}

function extractField(shiftRight: AluOp): Handler {
  return (context, { operands: [base, offsetId, countId] }, type) => {
    const { b } = context;
    const values = context.components(base, 'int', type.length);
    const [mask, offset, count] = fieldMask(context, values[0].bitSize, offsetId, countId);
    const above = b.alu('ineg', b.alu('iadd', offset, count));
    return values.map((x) => b.alu(shiftRight, b.alu('ishl', b.alu('iand', x, mask), above), b.alu('ineg', count)));
  };
}

function reverseBits(b: Builder, value: Instr): Instr {
  const words = b.repack([value], 32).map((word) => b.alu('bitfield_reverse', word));
  if (value.bitSize === 64) return b.alu('pack_64_2x32_split', words[1], words[0]);
  return b.u2u(b.alu('ushr', words[0], 32 - value.bitSize), value.bitSize);
}

export const ARITHMETIC: Handlers = {
  [Op.SNegate]: int('ineg'),
  [Op.IAdd]: int('iadd'),
  [Op.ISub]: int('isub'),
  [Op.IMul]: int('imul'),
  [Op.UDiv]: int('udiv'),
  [Op.SDiv]: int('idiv'),
  [Op.UMod]: int('umod'),
  [Op.SRem]: int('irem'),
  [Op.SMod]: int('imod'),
  [Op.IAddCarry]: pair('iadd', 'uadd_carry'),
  [Op.ISubBorrow]: pair('isub', 'usub_borrow'),
  [Op.UMulExtended]: pair('imul', 'umul_high'),
  [Op.SMulExtended]: pair('imul', 'imul_high'),

  [Op.FNegate]: float('fneg'),
  [Op.FAdd]: float('fadd'),
  [Op.FSub]: float('fsub'),
  [Op.FMul]: float('fmul'),
  [Op.FDiv]: (context, instruction, type) => {
    const [mode = 0] = context.index.decoration(instruction.id, Decoration.FPFastMathMode) ?? [];
    const relaxed = (mode & (FPFastMathMode.AllowRecip | FPFastMathMode.Fast)) !== 0;
    return float((b, x, y) => {
      context.expect(x.bitSize === y.bitSize);
      return divide(b, x, y, { relaxed });
    })(context, instruction, type);
  },
  [Op.FRem]: builtIn('fmod'),
  [Op.FMod]: (context, instruction, type) => {
    const { b } = context;
    const divisors = context.components(instruction.operands[1], 'float', type.length);
    return builtIn('fmod')(context, instruction, type).map((rest, i) => {
      const signsDiffer = b.alu('ilt', b.alu('ixor', rest, divisors[i]), 0);
      const wraps = b.alu('iand', signsDiffer, b.alu('fneu', rest, 0));
      return b.alu('bcsel', wraps, b.alu('fadd', rest, divisors[i]), rest);
    });
  },
  [Op.Dot]: builtIn('dot'),
  [Op.VectorTimesScalar]: (context, { operands }) => {
    const factor = context.scalar(operands[1], 'float');
    return context.components(operands[0], 'float').map((x) => context.b.alu('fmul', x, factor));
  },

  [Op.ShiftRightLogical]: shift('ushr'),
  [Op.ShiftRightArithmetic]: shift('ishr'),
  [Op.ShiftLeftLogical]: shift('ishl'),
  [Op.BitwiseOr]: int('ior'),
  [Op.BitwiseXor]: int('ixor'),
  [Op.BitwiseAnd]: int('iand'),
  [Op.Not]: int('inot'),
  [Op.BitReverse]: int(reverseBits),
  [Op.BitCount]: (context, instruction, type) => {
    context.expect(componentOf(type).kind === 'int');
    return int((b, x) => b.u2u(b.alu('bit_count', x), type.bitSize))(context, instruction, type);
  },
  [Op.BitFieldSExtract]: extractField('ishr'),
  [Op.BitFieldUExtract]: extractField('ushr'),
  [Op.BitFieldInsert]: (context, { operands: [base, insert, offsetId, countId] }, type) => {
    const { b } = context;
    const [bases, inserts] = [base, insert].map((id) => context.components(id, 'int', type.length));
    const [mask, offset] = fieldMask(context, bases[0].bitSize, offsetId, countId);
    return bases.map((x, i) =>
      b.alu('ixor', x, b.alu('iand', mask, b.alu('ixor', x, b.alu('ishl', inserts[i], offset)))),
    );
  },

  [Op.LogicalEqual]: componentwise('bool', not('ixor')),
  [Op.LogicalNotEqual]: logical('ixor'),
  [Op.LogicalOr]: logical('ior'),
  [Op.LogicalAnd]: logical('iand'),
  [Op.LogicalNot]: logical('inot'),
  [Op.Any]: reduction('ior'),
  [Op.All]: reduction('iand'),

  [Op.IEqual]: int('ieq'),
  [Op.INotEqual]: int('ine'),
  [Op.ULessThan]: int('ult'),
  [Op.SLessThan]: int('ilt'),
  [Op.UGreaterThanEqual]: int('uge'),
  [Op.SGreaterThanEqual]: int('ige'),
  [Op.UGreaterThan]: int(swapped('ult')),
  [Op.SGreaterThan]: int(swapped('ilt')),
  [Op.ULessThanEqual]: int(swapped('uge')),
  [Op.SLessThanEqual]: int(swapped('ige')),

  [Op.FOrdEqual]: float('feq'),
  [Op.FOrdNotEqual]: float(lessOrGreater),
  [Op.FOrdLessThan]: float('flt'),
  [Op.FOrdGreaterThan]: float(swapped('flt')),
  [Op.FOrdLessThanEqual]: float(swapped('fge')),
  [Op.FOrdGreaterThanEqual]: float('fge'),
  [Op.FUnordEqual]: float(not(lessOrGreater)),
  [Op.FUnordNotEqual]: float('fneu'),
  [Op.FUnordLessThan]: float(not('fge')),
  [Op.FUnordGreaterThan]: float(not(swapped('fge'))),
  [Op.FUnordLessThanEqual]: float(not(swapped('flt'))),
  [Op.FUnordGreaterThanEqual]: float(not('flt')),
  [Op.LessOrGreater]: float(lessOrGreater),
  [Op.Ordered]: float(ordered),
  [Op.Unordered]: float(not(ordered)),
  [Op.IsNan]: builtIn('isnan'),
  [Op.IsInf]: builtIn('isinf'),
  [Op.IsFinite]: builtIn('isfinite'),
  [Op.IsNormal]: builtIn('isnormal'),
  [Op.SignBitSet]: builtIn('signbit'),

  [Op.ConvertFToU]: conversion('float', 'uint'),
  [Op.ConvertFToS]: conversion('float', 'int'),
  [Op.ConvertSToF]: conversion('int', 'float'),
  [Op.ConvertUToF]: conversion('uint', 'float'),
  [Op.UConvert]: conversion('uint', 'uint'),
  [Op.SConvert]: conversion('int', 'int'),
  [Op.FConvert]: conversion('float', 'float'),
  [Op.SatConvertSToU]: conversion('int', 'uint', true),
  [Op.SatConvertUToS]: conversion('uint', 'int', true),
};

/** What the decorations of a result, and the kernel's execution modes, let its instructions assume. */
export function flagsOf({ index, module }: FunctionContext, id: number, type: SpirvType): number {
  const has = (decoration: number): boolean => index.decoration(id, decoration) !== undefined;
  if (componentOf(type).kind === 'int') {
    return (
      (has(Decoration.NoSignedWrap) ? FLAG.noSignedWrap : 0) |
      (has(Decoration.NoUnsignedWrap) ? FLAG.noUnsignedWrap : 0)
    );
  }
  const [mode = 0] = index.decoration(id, Decoration.FPFastMathMode) ?? [];
  if (mode & FPFastMathMode.Fast) return FLAG.fastMath | FLAG.contract;
  if (componentOf(type).kind !== 'float' || has(Decoration.NoContraction)) return 0;
  return module.contracts || mode & FPFastMathMode.AllowContractFastINTEL ? FLAG.contract : 0;
}
