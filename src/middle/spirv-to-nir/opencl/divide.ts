import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { exactly, mapComponents } from './expansion.ts';

export const fastQuotient = (b: Builder, x: Instr, y: Instr): Instr => b.alu('fmul', x, b.alu('frcp', y));

/** Within 2.5 ULP. A divisor near either end of the range is scaled first, so that its reciprocal is normal. */
function floatQuotient(b: Builder, x: Instr, y: Instr): Instr {
  const size = b.alu('fabs', y);
  const unlessHuge = b.alu('bcsel', b.alu('flt', size, 2 ** -96), b.float(2 ** 32), b.float(1));
  const scale = b.alu('bcsel', b.alu('flt', 2 ** 96, size), b.float(2 ** -32), unlessHuge);
  return b.alu('fmul', fastQuotient(b, x, b.alu('fmul', y, scale)), scale);
}

/** Correctly rounded: one Newton step leaves the float closer to the quotient than any tie between halves is. */
function halfQuotient(b: Builder, halfX: Instr, halfY: Instr): Instr {
  const [x, y] = [b.alu('f2f32', halfX), b.alu('f2f32', halfY)];
  const inverse = b.alu('frcp', y);
  const guess = b.alu('fmul', x, inverse);
  const refined = b.alu('ffma', b.alu('ffma', b.alu('fneg', guess), y, x), inverse, guess);
  // The step loses infinities and the sign of zero.
  return b.alu('f2f16', b.alu('bcsel', b.alu('flt', 0, b.alu('fabs', refined)), refined, guess));
}

export function quotient(b: Builder, x: Instr, y: Instr): Instr {
  if (x.bitSize === 64) return b.alu('fdiv', x, y);
  return x.bitSize === 32 ? floatQuotient(b, x, y) : halfQuotient(b, x, y);
}

/** x / y at OpenCL's precision. With `relaxed`, a float divisor may be taken to have a normal reciprocal. */
export function divide(b: Builder, x: Instr, y: Instr, { relaxed = false }: { relaxed?: boolean } = {}): Instr {
  return exactly(b, () => mapComponents(b, [x, y], relaxed && x.bitSize === 32 ? fastQuotient : quotient));
}
