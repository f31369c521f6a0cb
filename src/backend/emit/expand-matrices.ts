/** The two operations of the machine IR that serve the matrix unit. Both need every lane of the thread. */

import { MAX_MATRIX_ROWS } from '../../hardware/isa/matrix.ts';
import * as isa from '../../hardware/isa/operand.ts';
import { type Inst, imm, type Operand, retype, view } from '../ir/ir.ts';
import type { Emitter } from './emitter.ts';
import { addressOf } from './regions.ts';

/** Whatever its type, a row of A has a dword for each stage of the unit. */
const FACTOR_ROW_BYTES = 32;

export function expandMatrixProduct(e: Emitter, { func: rows, dst, srcs: [c, b, a] }: Inst): void {
  const { simd, target } = e.program;
  const { grfBytes, errata } = target;
  const step = errata.fullProductReadsStale ? Math.min(rows, MAX_MATRIX_ROWS / 2) : rows;
  for (let row = 0; row < rows; row += step) {
    const from = (matrix: Operand, rowBytes: number): isa.Operand =>
      matrix.reg
        ? isa.grfAt(addressOf(matrix, 0) + row * rowBytes, grfBytes, matrix.type)
        : isa.nullRegister(matrix.type);
    const srcs = [from(c, grfBytes), from(b, 0), from(a, FACTOR_ROW_BYTES)];
    // Wa_22010811838: some short forms of dpas are expanded wrongly.
    e.emit('dpas', simd, { func: step, dst: from(dst, grfBytes), srcs, compact: false });
  }
}

export function expandPackWords(e: Emitter, { dst, srcs }: Inst): void {
  const { simd } = e.program;
  for (const [i, src] of srcs.entries()) {
    const half = view(dst, { type: 'uw', offsetBytes: 2 * simd * i, strideBytes: 2 });
    const words = src.reg ? retype(src, 'uw') : imm(src.bits & 0xffff, 'uw');
    e.emit('mov', simd, { dst: e.destination(half), srcs: [e.source(words, 0, simd)] });
  }
}
