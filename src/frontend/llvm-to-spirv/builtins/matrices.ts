/** cl_intel_subgroup_matrix_multiply_accumulate. */

import { Capability } from '../../../spirv/enums.ts';
import { BFLOAT_SUMS, MATRIX_PRODUCTS, type MatrixProduct } from '../../../spirv/matrix-factors.ts';
import { Op } from '../../../spirv/op.ts';
import { scalarOf } from '../../llvm/types.ts';
import { type BuiltinTable, idsOf, tableOf } from './builtin-call.ts';

const nameOf = ({ factors, inner }: MatrixProduct): string =>
  `intel_sub_group_${factors.join('_')}_matrix_mad_k${inner}`;

export const MATRIX_FUNCTIONS: BuiltinTable = tableOf(
  Object.fromEntries(MATRIX_PRODUCTS.map((product) => [nameOf(product), product])),
  ({ factors, inner, operands }) =>
    ({ e, args, type }) => {
      e.module.requireExtension('SPV_INTEL_subgroup_matrix_multiply_accumulate');
      e.module.require(Capability.SubgroupMatrixMultiplyAccumulateINTEL);
      const sums = factors[0] === 'bf16' && scalarOf(type).kind === 'int' ? BFLOAT_SUMS : 0;
      return e.value(Op.SubgroupMatrixMultiplyAccumulateINTEL, type, e.u32(inner), ...idsOf(args), operands | sums);
    },
);

/** A is in `int`s for sub-groups of 8, and in `short`s for those of 16, which can also keep 16-bit sums. */
function overloadsOf(product: MatrixProduct): string[] {
  const [signOfA, signOfB] = product.factors.map((factor) => (factor[0] === 'u' ? 'u' : ''));
  const narrowSum = { f16: 'half', bf16: 'short' }[product.factors[0] as string];
  const sum = narrowSum ? 'float' : 'int';
  const types = [['int', sum], ['short', sum], ...(narrowSum ? [['short', narrowSum]] : [])];
  return types.flatMap(([a, c]) =>
    ['', 2, 4, 8].map((rows) => `${c}${rows} ${nameOf(product)}(${signOfA}${a}${rows}, ${signOfB}int8, ${c}${rows})`),
  );
}

export const matrixDeclarations = (): string =>
  [
    '#pragma OPENCL EXTENSION cl_khr_fp16 : enable',
    ...MATRIX_PRODUCTS.flatMap(overloadsOf).map((declaration) => `__attribute__((overloadable)) ${declaration};`),
    '#pragma OPENCL EXTENSION cl_khr_fp16 : disable',
  ].join('\n');
