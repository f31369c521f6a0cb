/**
 * `dpas D, C, B, A` computes D = C + A × B in the matrix unit. A, C and D have `func` rows, one after the other. Each
 * channel owns a column of B, C and D, and holds that of B packed in dwords, one in each register.
 */

import type { RegisterFile } from '../register-file.ts';
import type { Instruction } from './instruction.ts';
import { isFloatType, isNull, type Operand, TYPE_BYTES } from './operand.ts';
import type { Rule } from './region-rules.ts';

/** The stages that a sum goes through. Each adds the products of at most a dword from either factor. */
export const SYSTOLIC_DEPTH = 8;
export const MAX_MATRIX_ROWS = 8;
const MAX_PRODUCTS_PER_STAGE = 8;

/** The columns of A, which are the rows of B. */
export function innerLength({ srcs: [, b, a] }: Instruction): number {
  return SYSTOLIC_DEPTH * Math.min(4 / Math.max(TYPE_BYTES[a.type], TYPE_BYTES[b.type]), MAX_PRODUCTS_PER_STAGE);
}

export interface Matrix {
  readonly operand: Operand;
  /** Where it lies in the general registers. A null C has no bytes, and stands for zeros. */
  readonly start: number;
  readonly bytes: number;
}

export function matricesOf(
  inst: Instruction,
  { grfBytes }: RegisterFile,
): [d: Matrix, c: Matrix, b: Matrix, a: Matrix] {
  const { dst, srcs, func: rows, execSize: columns } = inst;
  const matrix = (operand: Operand, elements: number): Matrix => ({
    operand,
    start: operand.reg * grfBytes + operand.offsetBytes,
    bytes: isNull(operand) ? 0 : elements * TYPE_BYTES[operand.type],
  });
  const inner = innerLength(inst);
  return [
    matrix(dst, rows * columns),
    matrix(srcs[0], rows * columns),
    matrix(srcs[1], inner * columns),
    matrix(srcs[2], rows * inner),
  ];
}

const overlap = (x: Matrix, y: Matrix): boolean => x.start < y.start + y.bytes && y.start < x.start + x.bytes;

export const brokenMatrixRule: Rule = (inst, target) => {
  const { grfBytes, grfDwords, grfCount, platform } = target;
  const { execSize, func: rows } = inst;
  const [d, c, b, a] = matricesOf(inst, target);
  const factor = a.operand.type;
  if (!target.hasMatrixUnit) return `${platform} has no matrix unit`;
  if (execSize !== grfDwords) return `a matrix has ${grfDwords} columns`;
  if (inst.predicate !== 'none') return 'dpas takes no predicate';
  if (c.operand.file !== 'grf' && !isNull(c.operand)) return 'the addend lies in the general registers, or is null';
  if (isFloatType(factor) && [b, c, d].some(({ operand: { type } }) => type !== factor && type !== 'f'))
    return 'dpas cannot mix two kinds of 16-bit floats';
  if ([d, c, b, a].some(({ start, bytes }) => start + bytes > grfCount * grfBytes))
    return 'a matrix runs past the general registers';
  if ([d, c, a].some(({ start, bytes }) => bytes > 0 && start % (bytes / rows) !== 0))
    return 'a matrix must be aligned to its rows';
  // Intel's compiler opens some atomic runs with a product whose result the next one overwrites.
  if (!inst.atomic && (overlap(d, a) || overlap(d, b) || (overlap(d, c) && d.start !== c.start)))
    return 'the result may replace the addend, but overlap nothing else';
};
