/** SPV_INTEL_subgroup_matrix_multiply_accumulate. Sums of 16-bit floats are made as floats, and rounded at the end. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { MatrixMultiplyAccumulateOperands as Bit } from '../../../spirv/enums.ts';
import { BFLOAT_SUMS, MATRIX_PRODUCTS } from '../../../spirv/matrix-factors.ts';
import { Op } from '../../../spirv/op.ts';
import type { Handler, Handlers } from '../function-context.ts';
import { componentOf } from '../types.ts';

const ROW_COUNTS = [1, 2, 4, 8];
const COLUMN_DWORDS = 8;
const BFLOAT_NAN = 0x7fc0;

const fromBfloat = (b: Builder, value: Instr): Instr => b.alu('ishl', b.u2u(value, 32), 16);

/** To the nearest, and to even. */
function toBfloat(b: Builder, value: Instr): Instr {
  const bias = b.alu('iadd', b.alu('iand', b.alu('ushr', value, 16), 1), 0x7fff);
  return b.u2u(
    b.alu('bcsel', b.alu('fneu', value, value), BFLOAT_NAN, b.alu('ushr', b.alu('iadd', value, bias), 16)),
    16,
  );
}

const multiplyAccumulate: Handler = (context, { operands: [innerId, aId, bId, cId, mask = 0] }, type) => {
  const { b } = context;
  const inner = context.constant(innerId);
  const product = MATRIX_PRODUCTS.find((each) => each.operands === (mask & ~BFLOAT_SUMS) && each.inner === inner);
  if (!product)
    throw context.unsupported('matrix products other than those of cl_intel_subgroup_matrix_multiply_accumulate');
  const rows = context.components(aId, 'int');
  const column = context.components(bId, 'int', COLUMN_DWORDS);
  const addends = context.components(cId, undefined, rows.length);
  const [{ bitSize: matrixLaneBits }] = rows;
  context.expect(ROW_COUNTS.includes(rows.length) && [16, 32].includes(matrixLaneBits) && column[0].bitSize === 32);

  const [factor] = product.factors;
  const isFloat = factor === 'f16' || factor === 'bf16';
  for (const [sum, bfloatBit] of [
    [context.operand(cId).type, Bit.MatrixCBFloat16INTEL],
    [type, Bit.MatrixResultBFloat16INTEL],
  ] as const) {
    const isBfloat = (mask & bfloatBit) !== 0;
    const fits = sum.bitSize === 32 ? !isBfloat : sum.bitSize === 16 && factor === (isBfloat ? 'bf16' : 'f16');
    context.expect(fits && componentOf(sum).kind === (isFloat && !isBfloat ? 'float' : 'int'));
  }
  const widen = (value: Instr): Instr => {
    if (value.bitSize === 32) return value;
    return factor === 'bf16' ? fromBfloat(b, value) : b.alu('f2f32', value);
  };
  const srcs = [rows.map((row) => b.u2u(row, 32)), column, addends.map(widen)].map((values) => b.vec(values));
  const sums = b.channels(
    b.intrinsic('dpas_intel', srcs, { matrixFactors: product.factors, matrixLaneBits }, 32, rows.length),
  );
  if (type.bitSize === 32) return sums;
  return sums.map((sum) => (factor === 'bf16' ? toBfloat(b, sum) : b.alu('f2f16_rtne', sum)));
};

export const MATRICES: Handlers = { [Op.SubgroupMatrixMultiplyAccumulateINTEL]: multiplyAccumulate };
