/** Which operations on doubles a GPU with a pipe for them does itself. The library's integer code does the rest. */

import type { Target } from '../../hardware/targets.ts';
import type { Instr } from '../../nir/instr.ts';

// biome-ignore format: a table
const NATIVE = new Set<Instr['op']>([
  'fadd', 'fsub', 'fmul', 'ffma', 'fneg', 'fabs', 'fmin', 'fmax', 'fsat', 'feq', 'fneu', 'flt', 'fge',
  'f2f32', 'f2f64', 'i2f64', 'u2f64', 'b2f64', 'f2i32', 'f2u32', 'f2i64', 'f2u64',
]);

export const makesDouble = ({ info, bitSize }: Instr): boolean => info.alu?.result.base === 'float' && bitSize === 64;
const readsDouble = ({ info, srcs }: Instr): boolean => info.alu?.srcs[0].base === 'float' && srcs[0].bitSize === 64;

/** Where doubles share the math unit, they are too slow to be worth a second way of computing them. */
export const nativeDoublesOf =
  ({ pipes }: Target) =>
  (instr: Instr): boolean =>
    pipes.includes('long') && NATIVE.has(instr.op) && (makesDouble(instr) || readsDouble(instr));

/** How many choices deep a double is still known to be one. Beyond that it travels as halves, which is only slower. */
const MAX_CHOICES = 3;

function passesDouble({ op, bitSize, srcs }: Instr, depth: number): boolean {
  if (bitSize !== 64 || depth === 0 || (op !== 'bcsel' && op !== 'phi')) return false;
  return srcs.some((src) => makesDouble(src) || passesDouble(src, depth - 1));
}

/** Once the library has taken its share: what must stay whole when 64-bit integers are split. */
export function computesOnDoubles(instr: Instr): boolean {
  return makesDouble(instr) || readsDouble(instr) || passesDouble(instr, MAX_CHOICES);
}
