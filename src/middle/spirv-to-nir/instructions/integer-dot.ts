/** The dot products of SPV_KHR_integer_dot_product. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Instr } from '../../../nir/instr.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';

interface Kind {
  readonly signed: readonly [boolean, boolean];
  /** For two sets of four bytes. */
  readonly packed: AluOp;
  readonly packedSaturating: AluOp;
}

const SIGNED: Kind = { signed: [true, true], packed: 'sdot_4x8_iadd', packedSaturating: 'sdot_4x8_iadd_sat' };
const MIXED: Kind = { signed: [true, false], packed: 'sudot_4x8_iadd', packedSaturating: 'sudot_4x8_iadd_sat' };
const UNSIGNED: Kind = { signed: [false, false], packed: 'udot_4x8_uadd', packedSaturating: 'udot_4x8_uadd_sat' };

/** A scalar operand holds four bytes. */
function factorsOf(context: FunctionContext, id: number): Instr[] {
  const values = context.components(id, 'int');
  return values.length > 1 ? values : context.b.repack(values, 8);
}

function dot({ signed, packed, packedSaturating }: Kind, accumulates: boolean): Handler {
  return (context, { operands: [x, y, addendId] }, { kind, bitSize }) => {
    const { b } = context;
    const vectors = [x, y].map((id) => factorsOf(context, id));
    context.expect(kind === 'int' && vectors[0].length === vectors[1].length);
    const addend = accumulates ? context.scalar(addendId, 'int') : undefined;
    if (bitSize === 32 && vectors.every((vector) => vector.length === 4 && vector[0].bitSize === 8)) {
      const words = [x, y].map((id) => b.repack(context.components(id), 32)[0]);
      return [b.alu(addend ? packedSaturating : packed, ...words, addend ?? 0)];
    }
    const [xs, ys] = vectors.map((vector, i) => vector.map((value) => b[signed[i] ? 'i2i' : 'u2u'](value, bitSize)));
    const sum = xs.map((value, i) => b.alu('imul', value, ys[i])).reduce((total, term) => b.alu('iadd', total, term));
    return [addend ? b.alu(signed[0] ? 'iadd_sat' : 'uadd_sat', sum, addend) : sum];
  };
}

export const INTEGER_DOTS: Handlers = {
  [Op.SDot]: dot(SIGNED, false),
  [Op.SUDot]: dot(MIXED, false),
  [Op.UDot]: dot(UNSIGNED, false),
  [Op.SDotAccSat]: dot(SIGNED, true),
  [Op.SUDotAccSat]: dot(MIXED, true),
  [Op.UDotAccSat]: dot(UNSIGNED, true),
};
