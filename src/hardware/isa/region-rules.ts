/** The hardware's rules for regions and alignment (PRM volume 7, "Register Region Restrictions"). */

import type { Target } from '../targets.ts';
import { addChannels, type Footprint, firstOverlap } from './footprint.ts';
import type { Instruction } from './instruction.ts';
import { brokenNarrowRule } from './narrow-rules.ts';
import { OPCODES } from './opcodes.ts';
import {
  ARF,
  isAccumulator,
  isFloatType,
  isNull,
  isScalar,
  type Operand,
  sourceChannelBytes,
  strideOf,
  TYPE_BYTES,
  VXH,
} from './operand.ts';

/** Returns the rule that the instruction breaks, if it breaks one. */
export type Rule = (inst: Instruction, target: Target) => string | undefined;

const isDirect = ({ file }: Operand): boolean => file === 'grf' || file === 'arf';

function checkExtent(
  operand: Operand,
  lastChannelBytes: number,
  { grfBytes, grfCount, arfBytes }: Target,
): string | undefined {
  const size = TYPE_BYTES[operand.type];
  const end = operand.offsetBytes + lastChannelBytes + size;
  if (operand.offsetBytes % size !== 0) return 'an operand must be aligned to its type';
  if (isNull(operand)) return undefined;
  if (end > 2 * grfBytes) return 'an operand cannot span more than two registers';
  const room = operand.file === 'grf' ? (grfCount - operand.reg) * grfBytes : (arfBytes.get(operand.reg) ?? 0);
  return end > room ? 'an operand must lie inside its register file' : undefined;
}

function checkRegionShape(src: Operand, execSize: number, { grfBytes }: Target): string | undefined {
  const { vstride, width, hstride } = src;
  if (width > execSize) return 'a region cannot be wider than the execution size';
  if (width === 1 && hstride !== 0) return 'a region of width 1 must have horizontal stride 0';
  if (vstride === VXH) return src.file === 'indirect' ? undefined : 'only an indirect region can be VxH';
  if (width === execSize && hstride !== 0 && vstride !== width * hstride) {
    return 'a region of one row must have a vertical stride of width times horizontal stride';
  }
  if (execSize === 1 && vstride !== 0) return 'a source of one channel must be <0;1,0>';
  if (vstride === 0 && hstride === 0 && width !== 1) return 'a scalar region must have width 1';
  for (let first = 0; isDirect(src) && width > 1 && first < execSize; first += width) {
    const start = src.offsetBytes + sourceChannelBytes(src, first);
    const last = src.offsetBytes + sourceChannelBytes(src, first + width - 1);
    if ((start ^ last) >= grfBytes) return 'only the vertical stride can cross a register boundary';
  }
}

const sourceRegions: Rule = ({ opcode, srcs, execSize }, target) => {
  const isTernary = OPCODES[opcode].format === 'ternary';
  for (const src of srcs) {
    if (src.file === 'imm') continue;
    if (isNull(src)) return 'a source cannot be null';
    if (src !== srcs[0] && src.file === 'arf' && !isAccumulator(src)) {
      return 'only the first source can be an architecture register';
    }
    if (isTernary && strideOf(src) === undefined) return 'a three-source region must be one-dimensional';
    const broken =
      (isTernary ? undefined : checkRegionShape(src, execSize, target)) ??
      (isDirect(src) ? checkExtent(src, sourceChannelBytes(src, execSize - 1), target) : undefined);
    if (broken) return broken;
  }
};

const destinationRegion: Rule = ({ opcode, dst, execSize }, target) => {
  if (dst.hstride === 0 && !isNull(dst)) return 'a destination cannot have stride 0';
  if (dst.file === 'arf' && (dst.reg === ARF.mask || dst.reg === ARF.state)) return 'the destination is read-only';
  if (isNull(dst) && OPCODES[opcode].format === 'ternary') return 'a three-source instruction needs a destination';
  if (dst.offsetBytes % target.ternaryDstAlignBytes !== 0 && OPCODES[opcode].format === 'ternary') {
    return `a three-source destination must be aligned to ${target.ternaryDstAlignBytes} bytes`;
  }
  // Wa_14014617373.
  if (isAccumulator(dst) && dst.offsetBytes === 0 && dst.hstride !== 1)
    return 'the accumulator is written with stride 1';
  if (!isDirect(dst)) return undefined;
  const stride = dst.hstride * TYPE_BYTES[dst.type];
  const inFirstRegister = Math.ceil((target.grfBytes - dst.offsetBytes) / stride);
  if (opcode === 'math' && inFirstRegister < execSize && inFirstRegister * 2 !== execSize) {
    return 'math must write as many channels to each of two registers';
  }
  return checkExtent(dst, (execSize - 1) * stride, target);
};

/** A destination of two registers is written in two passes, and the second reads its sources after the first. */
const halvesAreIndependent: Rule = ({ dst, srcs, execSize }, { grfBytes }) => {
  if (dst.file !== 'grf' || execSize * dst.hstride * TYPE_BYTES[dst.type] <= grfBytes) return undefined;
  for (const src of srcs) {
    if (src.file !== 'grf' || Math.abs(src.reg - dst.reg) > 1) continue;
    const written: Footprint = [];
    const read: Footprint = [];
    addChannels(written, dst, true, [0, execSize / 2], grfBytes);
    addChannels(read, src, false, [execSize / 2, execSize], grfBytes);
    if (firstOverlap(written, read) >= 0) return 'the first half of the destination overwrites a source of the second';
  }
};

/** A separate float pipe has no crossbar, nor has 64-bit arithmetic: a channel's bits stay where they are, unless they are broadcast. */
const floatChannelsStayInPlace: Rule = ({ opcode, dst, srcs, execSize }, target) => {
  if (!target.hasSplitPipes) return undefined;
  if (srcs.some((src) => src.vstride === VXH && isFloatType(src.type))) return 'a VxH source cannot be a float';
  if (!isFloatType(dst.type) && [dst, ...srcs].every(({ type }) => TYPE_BYTES[type] < 8)) return undefined;
  if ([dst, ...srcs].some((operand) => operand.file === 'arf' && !isNull(operand) && !isAccumulator(operand))) {
    return 'the float pipe cannot reach architecture registers other than the accumulators';
  }
  if (execSize === 1 && OPCODES[opcode].format === 'ternary') return undefined;
  const moves = (src: Operand): boolean =>
    (strideOf(src) ?? 0) * TYPE_BYTES[src.type] !== dst.hstride * TYPE_BYTES[dst.type] ||
    src.offsetBytes !== dst.offsetBytes;
  if (srcs.some((src) => isDirect(src) && !isScalar(src) && moves(src))) {
    return 'with a float destination or 64 bits, each source must be a scalar or have its byte stride and offset';
  }
};

const indirectSourceInOnePass: Rule = ({ dst, srcs: [src], execSize }, { errata, grfBytes }) => {
  if (!errata.indirectSourceNeedsOnePass || src.file !== 'indirect' || src.vstride === VXH || isScalar(src))
    return undefined;
  const end = dst.offsetBytes + ((execSize - 1) * dst.hstride + 1) * TYPE_BYTES[dst.type];
  return dst.file === 'indirect' || end > grfBytes
    ? 'a region at one address must be written to one register'
    : undefined;
};

const vectorImmediates: Rule = ({ dst, srcs }, { hasVectorFloats, platform }) => {
  const type = srcs[srcs.length - 1].type;
  if (type !== 'v' && type !== 'uv' && type !== 'vf') return undefined;
  if (type === 'vf' && !hasVectorFloats) return `${platform} has no vf immediates`;
  if (dst.offsetBytes % 16 !== 0) return 'a vector immediate needs a destination aligned to 16 bytes';
  if (dst.hstride * TYPE_BYTES[dst.type] !== TYPE_BYTES[type]) {
    return `a ${type} immediate needs a destination stride of ${TYPE_BYTES[type]} bytes`;
  }
};

export const REGION_RULES: Rule[] = [
  sourceRegions,
  destinationRegion,
  halvesAreIndependent,
  floatChannelsStayInPlace,
  vectorImmediates,
  indirectSourceInOnePass,
  brokenNarrowRule,
];
