/** Xe2 has no crossbar for bytes: an integer narrower than a dword moves within its register only in a few ways. */

import { isFloatType, isScalar, type Operand, strideOf, TYPE_BYTES, VXH } from './operand.ts';
import type { Rule } from './region-rules.ts';

const HALF_GRF_BYTES = 32;

const sizeOf = ({ type }: Operand): number => TYPE_BYTES[type];

/** Of the regions that may be packed, this admits the dense ones, and the low words of whole registers. */
function canPack(dst: Operand, src: Operand): boolean {
  if (isScalar(src) || sizeOf(src) >= 4 || src.vstride === VXH) return true;
  const stride = strideOf(src);
  return (
    stride === 1 ||
    (stride === 2 && sizeOf(src) === 2 && dst.offsetBytes % HALF_GRF_BYTES === 0 && src.offsetBytes === 0)
  );
}

export const brokenNarrowRule: Rule = ({ opcode, dst, srcs }, { hasByteCrossbar }) => {
  if (hasByteCrossbar) return undefined;
  if (srcs.some((src) => src.file === 'indirect' && sizeOf(src) === 1)) return 'an indirect source cannot be a byte';
  if (sizeOf(dst) >= 4 || isFloatType(dst.type)) return undefined;
  if (dst.hstride * sizeOf(dst) < 4 && !srcs.every((src) => canPack(dst, src))) {
    return 'a packed byte or word cannot come from this region';
  }
  // Wa_18027439769.
  if (opcode === 'sel' && srcs.some((src) => sizeOf(src) === 4) && dst.offsetBytes % 8 !== 0) {
    return 'a word that is selected from dwords must be aligned to 8 bytes';
  }
  // Wa_14017715663 and Wa_16012383669.
  if (sizeOf(dst) === 1 && srcs[1] && srcs[1].file !== 'imm' && sizeOf(srcs[1]) === 2) {
    return 'a byte cannot be made from a second source of words';
  }
};
