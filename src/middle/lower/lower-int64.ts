/**
 * Splits 64-bit integers into halves, as no GPU here has a whole 64-bit integer ALU. It runs after division and
 * compound operations are gone. Algebra cancels the packs and unpacks, except those beside an address or an atomic.
 */

import { type AluOp, movesHalves } from '../../nir/alu-ops.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { InternalError } from '../../support/errors.ts';
import { rewriteSimplified, type Simplifier } from '../opt/simplifier.ts';
import type { Pair } from './int64-arithmetic.ts';
import * as pair from './int64-arithmetic.ts';
import { splitPhis } from './split-phis.ts';

const halvesOf = (b: Builder, value: Instr): Pair => b.repack([value], 32) as Pair;

function fromNarrower(b: Builder, op: AluOp, x: Instr): Pair {
  switch (op) {
    case 'u2u64':
      return [b.u2u(x, 32), b.int(0)];
    case 'b2i64':
      return [b.alu('b2i32', x), b.int(0)];
    case 'i2i64': {
      const low = b.i2i(x, 32);
      return [low, b.alu('ishr', low, 31)];
    }
    case 'f2u64':
      return pair.floatToUnsigned(b, b.alu('f2f32', x));
    case 'f2i64':
      return pair.floatToSigned(b, b.alu('f2f32', x));
    default:
      throw new InternalError(`lowerInt64 cannot lower ${op}`);
  }
}

function lowerAlu(b: Simplifier, { op: anyOp, srcs, bitSize, info }: Instr): Pair | Instr {
  const op = anyOp as AluOp;
  const [x, y, z] = srcs.filter((src) => src.bitSize === 64).map((src) => halvesOf(b, src));
  if (!x) return fromNarrower(b, op, srcs[0]);
  switch (op) {
    case 'iand':
    case 'ior':
    case 'ixor':
    case 'inot':
    case 'bitfield_select':
      return [0, 1].map((half) => b.alu(op, ...[x, y, z].filter(Boolean).map((value) => value[half]))) as Pair;
    case 'bcsel':
      return pair.select(b, srcs[0], x, y);
    case 'iadd':
      return pair.add(b, x, y);
    case 'isub':
      return pair.subtract(b, x, y);
    case 'ineg':
      return pair.negate(b, x);
    case 'imul':
      return pair.multiply(b, x, y);
    case 'umul_high':
      return pair.multiplyHigh(b, x, y);
    case 'ishl':
      return pair.shiftLeft(b, x, srcs[1]);
    case 'ishr':
    case 'ushr':
      return pair.shiftRight(b, op, x, srcs[1]);
    case 'urol':
    case 'uror':
      return pair.rotateLeft(b, x, op === 'urol' ? srcs[1] : b.alu('ineg', srcs[1]));
    case 'ieq':
    case 'ine':
      return pair.equal(b, op, x, y);
    case 'ilt':
    case 'ult':
    case 'ige':
    case 'uge':
      return pair.order(b, op, x, y);
    case 'imin':
    case 'umin':
      return pair.select(b, pair.order(b, op === 'imin' ? 'ilt' : 'ult', x, y), x, y);
    case 'imax':
    case 'umax':
      return pair.select(b, pair.order(b, op === 'imax' ? 'ilt' : 'ult', x, y), y, x);
    case 'bit_count':
      return b.alu('iadd', b.alu(op, x[0]), b.alu(op, x[1]));
    // Or-ing in 32 leaves the -1 of an empty half as it is.
    case 'find_lsb':
      return b.alu('umin', b.alu(op, x[0]), b.alu('ior', b.alu(op, x[1]), 32));
    case 'ufind_msb':
      return b.alu('imax', b.alu(op, x[0]), b.alu('ior', b.alu(op, x[1]), 32));
    case 'u2f16':
    case 'u2f32':
    case 'i2f16':
    case 'i2f32': {
      const isUnsigned = info.alu!.srcs[0].base === 'uint' || b.ranges.isNonNegative(x[1]);
      const fits = b.ranges.max(x[1]) === 0;
      const float = fits ? b.alu('u2f32', x[0]) : (isUnsigned ? pair.unsignedToFloat : pair.signedToFloat)(b, x);
      // An integer that a half can hold is exact as a float, so this does not round twice.
      return bitSize === 16 ? b.alu('f2f16', float) : float;
    }
    default:
      if (info.alu!.kind === 'resize') return bitSize === 64 ? x : b.u2u(x[0], bitSize);
      throw new InternalError(`lowerInt64 cannot lower ${op}`);
  }
}

function lowerInstr(b: Simplifier, instr: Instr): Instr | undefined {
  const isWide = instr.info.alu && (instr.bitSize === 64 || instr.srcs[0].bitSize === 64);
  if (!isWide || movesHalves(instr.info.alu!)) return b.simplify(instr);
  b.flags = 0;
  const result = lowerAlu(b, instr);
  return Array.isArray(result) ? b.repack(result, 64)[0] : result;
}

export function lowerInt64(fn: NirFunction, shader: Shader, staysWhole?: (instr: Instr) => boolean): boolean {
  const splitAny = splitPhis(fn, {
    applies: (phi) => phi.bitSize === 64 && !staysWhole?.(phi),
    split: halvesOf,
    join: (b, parts) => b.repack(parts, 64)[0],
  });
  const lower = (b: Simplifier, instr: Instr) => (staysWhole?.(instr) ? undefined : lowerInstr(b, instr));
  return rewriteSimplified(fn, shader, lower) || splitAny;
}
