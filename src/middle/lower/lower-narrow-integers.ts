/**
 * Computes 8- and 16-bit integers in 32 bits. The upper bits hold junk until an operation needs them extended.
 * Afterwards a narrow value is a load, a half float, or a truncation of a wider value.
 */

import { ALU_OPS, type AluOp, conversionOp } from '../../nir/alu-ops.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { rewriteSimplified } from '../opt/simplifier.ts';
import { splitPhis } from './split-phis.ts';

const isNarrow = ({ bitSize }: Instr): boolean => bitSize === 8 || bitSize === 16;

/** The low bits of their results depend only on the low bits of their sources. */
const IGNORE_UPPER_BITS = new Set<string>([
  'iadd',
  'iadd3',
  'isub',
  'ineg',
  'imul',
  'iand',
  'ior',
  'ixor',
  'inot',
  'ishl',
  'bcsel',
  'bitfield_select',
]);

function withAnyUpperBits(b: Builder, value: Instr): Instr {
  if (value.op === 'undef') return b.undef(32);
  const isTruncation = (value.op === 'u2u8' || value.op === 'u2u16') && value.srcs[0].bitSize >= 32;
  if (isTruncation) return b.u2u(value.srcs[0], 32);
  return value.isConst ? b.i2i(value, 32) : b.u2u(value, 32);
}

function widen(b: Builder, instr: Instr, index: number): Instr {
  const src = instr.srcs[index];
  if (!isNarrow(src)) return src;
  if (IGNORE_UPPER_BITS.has(instr.op)) return withAnyUpperBits(b, src);
  const isSigned = instr.info.alu!.srcs[index].base === 'int' && instr.op !== 'ieq' && instr.op !== 'ine';
  return isSigned ? b.i2i(src, 32) : b.u2u(src, 32);
}

/** A conversion fixes the width of its result. */
function withWideResult(op: AluOp): AluOp {
  const { kind, result, srcs } = ALU_OPS.get(op)!;
  const isNarrowing = kind === 'convert' && result.base !== 'float' && result.bitSize < 32;
  return isNarrowing ? conversionOp(srcs[0].base, result.base, 32) : op;
}

function computeWide(b: Builder, op: AluOp, [x, y, z, w]: Instr[], bits: number): Instr {
  const clamp = (value: Instr): Instr => b.alu('imin', b.alu('imax', value, -(2 ** (bits - 1))), 2 ** (bits - 1) - 1);
  switch (op) {
    case 'ishl':
    case 'ishr':
    case 'ushr':
      return b.alu(op, x, b.alu('iand', y, bits - 1));
    case 'urol':
    case 'uror': {
      const right = b.alu('iand', op === 'uror' ? y : b.alu('ineg', y), bits - 1);
      return b.alu('ushr', b.alu('imul', x, 2 ** bits + 1), right);
    }
    case 'iadd_sat':
      return clamp(b.alu('iadd', x, y));
    case 'isub_sat':
      return clamp(b.alu('isub', x, y));
    case 'uadd_sat':
      return b.alu('umin', b.alu('iadd', x, y), 2 ** bits - 1);
    case 'ihadd':
    case 'uhadd':
      return b.alu('ushr', b.alu('iadd', x, y), 1);
    case 'uabs_isub':
    case 'uabs_usub':
      return b.alu('iabs', b.alu('isub', x, y));
    case 'uadd_carry':
      return b.alu('ushr', b.alu('iadd', x, y), bits);
    case 'imul_high':
    case 'umul_high':
      return b.alu('ushr', b.alu('imul', x, y), bits);
    case 'pack_32_2x16_split':
      return b.alu('ior', x, b.alu('ishl', y, 16));
    case 'pack_32_4x8_split':
      return [x, y, z, w].reduce((low, byte, i) => b.alu('ior', low, b.alu('ishl', byte, 8 * i)));
    case 'unpack_32_2x16_split_x':
      return x;
    case 'unpack_32_2x16_split_y':
      return b.alu('ushr', x, 16);
    default:
      return b.alu(withWideResult(op), ...[x, y, z].filter(Boolean));
  }
}

const makesHalf = (value: Instr): boolean => value.info.alu?.result.base === 'float';

function lowerInstr(b: Builder, instr: Instr): Instr | undefined {
  const { op, srcs, bitSize } = instr;
  const { alu } = instr.info;
  if (!alu) return undefined;
  const narrowResult = isNarrow(instr) && alu.result.base !== 'float';
  const narrowSrc = alu.srcs[0].base !== 'float' && srcs.some(isNarrow);
  if (!narrowResult && !narrowSrc) return undefined;
  if (op === 'bcsel' && bitSize === 16 && srcs.some(makesHalf)) return undefined;

  if (alu.kind === 'resize') {
    const resize = alu.result.base === 'int' ? 'i2i' : 'u2u';
    return b[resize](b[resize](srcs[0], Math.max(srcs[0].bitSize, 32)), bitSize);
  }
  const wideSrcs = alu.srcs[0].base === 'float' ? srcs : srcs.map((_, i) => widen(b, instr, i));
  return b.u2u(computeWide(b, op as AluOp, wideSrcs, bitSize), bitSize);
}

export function lowerNarrowIntegers(fn: NirFunction, shader: Shader): boolean {
  const intoPhis = new Set<Instr>();
  const splitAny = splitPhis(fn, {
    applies: isNarrow,
    split(b, value) {
      // It stands in for any upper bits. Range analysis meets it first, through back edges, and must learn nothing.
      const wide = b.i2i(value, 32);
      intoPhis.add(wide);
      return [wide];
    },
    join: (b, [wide], bitSize) => b.u2u(wide, bitSize),
  });
  const lowered = rewriteSimplified(fn, shader, (b, instr) =>
    intoPhis.has(instr) ? withAnyUpperBits(b, instr.srcs[0]) : lowerInstr(b, instr),
  );
  return lowered || splitAny;
}
