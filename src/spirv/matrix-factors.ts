/** The products of cl_intel_subgroup_matrix_multiply_accumulate, as SPIR-V's operands describe them. */

import { MatrixMultiplyAccumulateOperands as Bit } from './enums.ts';

export interface MatrixProduct {
  /** Of A and of B, as the names of OpenCL C's functions spell them. */
  readonly factors: readonly ('i8' | 'u8' | 'i4' | 'u4' | 'f16' | 'bf16')[];
  /** The columns of A. */
  readonly inner: number;
  readonly operands: number;
}

function integerProducts(bits: 8 | 4, packing: number): MatrixProduct[] {
  return (['i', 'u'] as const).flatMap((a) =>
    (['i', 'u'] as const).map((b) => ({
      factors: [`${a}${bits}`, `${b}${bits}`] as const,
      inner: 256 / bits,
      operands:
        packing |
        (a === 'i' ? Bit.MatrixASignedComponentsINTEL : 0) |
        (b === 'i' ? Bit.MatrixBSignedComponentsINTEL : 0),
    })),
  );
}

export const MATRIX_PRODUCTS: readonly MatrixProduct[] = [
  ...integerProducts(8, Bit.MatrixAPackedInt8INTEL | Bit.MatrixBPackedInt8INTEL),
  ...integerProducts(4, Bit.MatrixAPackedInt4INTEL | Bit.MatrixBPackedInt4INTEL),
  { factors: ['f16', 'f16'], inner: 16, operands: Bit.MatrixAPackedFloat16INTEL | Bit.MatrixBPackedFloat16INTEL },
  { factors: ['bf16', 'bf16'], inner: 16, operands: Bit.MatrixAPackedBFloat16INTEL | Bit.MatrixBPackedBFloat16INTEL },
];

/** Added to `operands` where the addend and the result are bfloat16s, in `short`s. */
export const BFLOAT_SUMS: number = Bit.MatrixCBFloat16INTEL | Bit.MatrixResultBFloat16INTEL;
