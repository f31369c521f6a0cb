/** Instructions that only rearrange scalars, and constants. */

import type { Instr } from '../../../nir/instr.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { bitSizesOf, isScalar, memberOf, type SpirvType } from '../types.ts';

/** The member that a list of indexes leads to. */
function locate(context: FunctionContext, outer: SpirvType, indexes: number[]): { type: SpirvType; first: number } {
  let [type, first] = [outer, 0];
  for (const index of indexes) {
    const member = memberOf(type, index);
    if (!member) throw context.invalid('has an index out of range');
    type = member.type;
    first += member.firstScalar;
  }
  return { type, first };
}

/** For each component of a vector, whether a run-time index picks it. */
function picks(context: FunctionContext, vector: Instr[], indexId: number): Instr[] {
  const index = context.b.u2u(context.scalar(indexId, 'int'), 32);
  return vector.map((_, i) => context.b.alu('ieq', index, i));
}

function select({ b }: FunctionContext, condition: Instr, x: Instr, y: Instr): Instr {
  if (condition.isConst) return condition.low ? x : y;
  return b.alu('bcsel', condition, x, y);
}

const copy: Handler = (context, { operands }) => context.operand(operands[0]).values;

const construct: Handler = (context, { operands }, type) => {
  const parts = operands.map((id) => context.operand(id).values);
  context.expect(parts.reduce((count, part) => count + part.length, 0) === type.scalarCount);
  return parts.flat();
};

const literal: Handler = (context, { operands }, type) => {
  context.expect(isScalar(type));
  return [context.b.int(BigInt(operands[0]) | (BigInt(operands[1] ?? 0) << 32n), type.bitSize)];
};

export const COMPOSITES: Handlers = {
  [Op.Constant]: literal,
  [Op.SpecConstant]: literal,
  [Op.ConstantTrue]: ({ b }) => [b.bool(true)],
  [Op.SpecConstantTrue]: ({ b }) => [b.bool(true)],
  [Op.ConstantFalse]: ({ b }) => [b.bool(false)],
  [Op.SpecConstantFalse]: ({ b }) => [b.bool(false)],
  [Op.ConstantNull]: ({ b }, _, type) => bitSizesOf(type).map((bitSize) => b.int(0, bitSize)),
  [Op.Undef]: ({ b }, _, type) => bitSizesOf(type).map((bitSize) => b.fn.undef(bitSize)),
  [Op.ConstantComposite]: construct,
  [Op.SpecConstantComposite]: construct,
  [Op.CompositeConstruct]: construct,
  [Op.CopyObject]: copy,
  [Op.CopyLogical]: copy,
  [Op.ExpectKHR]: copy,

  [Op.CompositeExtract]: (context, { operands: [composite, ...indexes] }) => {
    const whole = context.operand(composite);
    const { type, first } = locate(context, whole.type, indexes);
    return whole.values.slice(first, first + type.scalarCount);
  },
  [Op.CompositeInsert]: (context, { operands: [object, composite, ...indexes] }) => {
    const whole = context.operand(composite);
    const { type, first } = locate(context, whole.type, indexes);
    const part = context.checkShape(context.operand(object).values, type);
    return whole.values.map((value, i) => part[i - first] ?? value);
  },
  [Op.VectorShuffle]: (context, { operands: [first, second, ...indexes] }) => {
    const both = [...context.components(first), ...context.components(second)];
    return indexes.map((index) => (index === 0xffffffff ? context.b.fn.undef(both[0].bitSize) : both[index]));
  },
  [Op.VectorExtractDynamic]: (context, { operands }) => {
    const vector = context.components(operands[0]);
    const picked = picks(context, vector, operands[1]);
    return [vector.reduce((rest, value, i) => select(context, picked[i], value, rest))];
  },
  [Op.VectorInsertDynamic]: (context, { operands }) => {
    const vector = context.components(operands[0]);
    const [value] = context.components(operands[1], undefined, 1);
    return picks(context, vector, operands[2]).map((picked, i) => select(context, picked, value, vector[i]));
  },
  [Op.Select]: (context, { operands }, type) => {
    const conditions = context.components(operands[0], 'bool');
    context.expect(conditions.length === 1 || conditions.length === type.scalarCount);
    const [xs, ys] = [1, 2].map((i) => context.checkShape(context.operand(operands[i]).values, type));
    return xs.map((x, i) => select(context, conditions[i] ?? conditions[0], x, ys[i]));
  },
  [Op.Bitcast]: (context, { operands }, type) => {
    const values = context.components(operands[0]);
    const { bitSize } = values[0];
    context.expect(bitSize > 1 && type.bitSize > 1 && bitSize * values.length === type.bitSize * type.length);
    return context.b.repack(values, type.bitSize);
  },
};
