/** Float algebra. An exact rule keeps every result, the sign of zero included, except for which NaN it is. */

import { type Rule, rule } from './rule.ts';

const inexact = { inexact: true };

export const FLOAT_RULES: Rule[] = [
  rule('fsub(x, y)', 'fadd(x, fneg(y))'),
  rule('fneg(fneg(x))', 'x'),
  rule('fabs(fneg(x))', 'fabs(x)'),
  rule('fabs(fabs(x))', 'fabs(x)'),
  rule('fadd(x, -0.0)', 'x'),
  rule('fmul(x, 1.0)', 'x'),
  rule('fmul(x, -1.0)', 'fneg(x)'),
  rule('fmul(fneg(x), fneg(y))', 'fmul(x, y)'),
  rule('ffma(x, 1.0, y)', 'fadd(x, y)'),
  rule('ffma(x, -1.0, y)', 'fadd(fneg(x), y)'),
  rule('ffma(x, y, -0.0)', 'fmul(x, y)'),
  rule('fmin(fmax(x@32, 0.0), 1.0)', 'fsat(x)'),
  rule('f2f16(f2f32(x@16))', 'x'),
  // A float has twice a half's digits and two more, so the second rounding changes nothing (Figueroa, 1995).
  rule('f2f16(fmul(f2f32(x@16), f2f32(y@16)))', 'fmul(x, y)'),
  rule('f2f16(fadd(f2f32(x@16), f2f32(y@16)))', 'fadd(x, y)'),
  rule('f2f16_rtne(x)', 'f2f16(x)'),
  rule('f2f32(x@32)', 'x'),
  rule('f2f16(x@16)', 'x'),
  rule('fadd(x, 0.0)', 'x', inexact),
  rule('fmul(x, 0.0)', '0.0', inexact),
  rule('ffma(x, y, 0.0)', 'fmul(x, y)', inexact),
  rule('frcp(fsqrt(x))', 'frsq(x)', inexact),
  rule('frcp(frcp(x))', 'x', inexact),
  rule('bcsel(flt(x, y), x, y)', 'fmin(x, y)', inexact),
  rule('bcsel(flt(x, y), y, x)', 'fmax(x, y)', inexact),
  rule('inot(flt(x, y))', 'fge(x, y)', inexact),
];
