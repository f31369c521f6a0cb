/** The integer functions. Later passes lower NIR's integer operations at every width. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { convert } from './convert.ts';
import { componentwise, type Expansion, op, type Scalar } from './expansion.ts';
import { topBit } from './float-bits.ts';

/** `outer(inner(x, y), z)`. */
function chain(inner: AluOp, outer: AluOp): Scalar {
  return (b, x, y, z) => b.alu(outer, b.alu(inner, x, y), z);
}

function leadingZeros(b: Builder, x: Instr): Instr {
  if (x.bitSize === 32) return b.alu('uclz', x);
  if (x.bitSize < 32) return b.u2u(b.alu('iadd', b.alu('uclz', b.u2u(x, 32)), x.bitSize - 32), x.bitSize);
  const [low, high] = b.repack([x], 32);
  return b.u2u(b.alu('bcsel', b.alu('ieq', high, 0), b.alu('iadd', b.alu('uclz', low), 32), b.alu('uclz', high)), 64);
}

function narrowMadSat(b: Builder, kind: 'int' | 'uint', args: Instr[]): Instr {
  const [x, y, z] = args.map((arg) => convert(b, arg, { from: kind, to: kind, bitSize: 32 }));
  const sum = b.alu('iadd', b.alu('imul', x, y), z);
  return convert(b, sum, { from: kind, to: kind, bitSize: args[0].bitSize, saturate: true });
}

function unsignedMadSat(b: Builder, x: Instr, y: Instr, z: Instr): Instr {
  if (x.bitSize < 32) return narrowMadSat(b, 'uint', [x, y, z]);
  return b.alu('bcsel', b.alu('ieq', b.alu('umul_high', x, y), 0), b.alu('uadd_sat', b.alu('imul', x, y), z), -1);
}

function signedMadSat(b: Builder, x: Instr, y: Instr, z: Instr): Instr {
  if (x.bitSize < 32) return narrowMadSat(b, 'int', [x, y, z]);
  const signOf = (value: Instr): Instr => b.alu('ishr', value, x.bitSize - 1);
  const product = b.alu('imul', x, y);
  const low = b.alu('iadd', product, z);
  const high = b.alu('iadd', b.alu('iadd', b.alu('imul_high', x, y), signOf(z)), b.alu('uadd_carry', product, z));
  return b.alu('bcsel', b.alu('ieq', high, signOf(low)), low, b.alu('ixor', signOf(high), topBit(x.bitSize) - 1n));
}

const upsample: Scalar = (b, high, low) => b.repack([low, high], 2 * low.bitSize)[0];

export const INTEGER: Record<string, Expansion> = componentwise({
  s_abs: op('iabs'),
  u_abs: (_, x) => x,
  s_abs_diff: op('uabs_isub'),
  u_abs_diff: op('uabs_usub'),
  s_add_sat: op('iadd_sat'),
  u_add_sat: op('uadd_sat'),
  s_sub_sat: op('isub_sat'),
  u_sub_sat: op('usub_sat'),
  s_hadd: op('ihadd'),
  u_hadd: op('uhadd'),
  s_rhadd: op('irhadd'),
  u_rhadd: op('urhadd'),
  s_max: op('imax'),
  u_max: op('umax'),
  s_min: op('imin'),
  u_min: op('umin'),
  s_clamp: chain('imax', 'imin'),
  u_clamp: chain('umax', 'umin'),
  s_mul_hi: op('imul_high'),
  u_mul_hi: op('umul_high'),
  s_mad_hi: chain('imul_high', 'iadd'),
  u_mad_hi: chain('umul_high', 'iadd'),
  s_mad_sat: signedMadSat,
  u_mad_sat: unsignedMadSat,
  // Factors beyond 24 bits may give any result, so the full product will do.
  s_mul24: op('imul'),
  u_mul24: op('imul'),
  s_mad24: chain('imul', 'iadd'),
  u_mad24: chain('imul', 'iadd'),
  s_upsample: upsample,
  u_upsample: upsample,
  clz: leadingZeros,
  ctz: (b, x) => b.u2u(b.alu('umin', b.alu('find_lsb', x), x.bitSize), x.bitSize),
  popcount: (b, x) => b.u2u(b.alu('bit_count', x), x.bitSize),
  rotate: (b, x, count) => b.alu('urol', x, b.u2u(count, 32)),
});
