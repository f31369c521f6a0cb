/** Replaces operations on doubles by integer code from the library: all of them, but for those that the GPU has. */

import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { Shader } from '../../nir/shader.ts';
import { InternalError } from '../../support/errors.ts';
import { topBit } from '../spirv-to-nir/opencl/float-bits.ts';
import { libraryName } from '../spirv-to-nir/opencl/library-call.ts';

const SIGN_BIT = topBit(64);

function call(b: Builder, name: string, args: Instr[], resultBits = 64): Instr {
  return b.callForValue(libraryName(name, 64), args, resultBits);
}

function toDouble(b: Builder, { op, srcs: [x] }: Instr): Instr {
  const wordBits = Math.max(x.bitSize, 32);
  if (op === 'b2f64') return b.alu('bcsel', x, b.float(1, 64), 0);
  if (op === 'i2f64') return call(b, `from_i${wordBits}`, [b.i2i(x, wordBits)]);
  if (op === 'u2f64') return call(b, `from_u${wordBits}`, [b.u2u(x, wordBits)]);
  return x.bitSize === 64 ? x : call(b, 'from_f32', [x.bitSize === 16 ? b.alu('f2f32', x) : x]);
}

function fromDoubles(b: Builder, { op, srcs, bitSize, info }: Instr): Instr {
  const [x, y] = srcs;
  switch (op) {
    case 'fneg':
      return b.alu('ixor', x, SIGN_BIT);
    case 'fabs':
      return b.alu('iand', x, SIGN_BIT - 1n);
    case 'fsub':
      return call(b, 'fadd', [x, b.alu('ixor', y, SIGN_BIT)]);
    case 'frcp':
      return call(b, 'fdiv', [b.float(1, 64), x]);
    case 'frsq':
      return call(b, 'rsqrt', srcs);
    case 'fsat':
      return call(b, 'fmin', [call(b, 'fmax', [x, b.float(0, 64)]), b.float(1, 64)]);
    case 'fadd':
    case 'fmul':
    case 'ffma':
    case 'fdiv':
    case 'fsqrt':
    case 'fmin':
    case 'fmax':
    case 'ffloor':
    case 'fceil':
    case 'ftrunc':
    case 'fround_even':
      return call(b, op, srcs);
    case 'feq':
    case 'fneu':
    case 'flt':
    case 'fge':
      return b.alu('ine', call(b, op, srcs, 32), 0);
    case 'f2f32':
      return call(b, 'to_f32', srcs, 32);
    case 'f2f16':
    case 'f2f16_rtne':
    case 'f2f16_rtz':
      return b.alu(op, call(b, 'to_odd_f32', srcs, 32));
    default:
      if (info.alu?.result.base === 'float') throw new InternalError(`no lowering of ${op} for doubles`);
      return b.u2u(call(b, 'to_integer', srcs), bitSize);
  }
}

/** The float that `x` was widened from. */
function floatBehind(b: Builder, x: Instr): Instr | undefined {
  if (x.op === 'f2f64') return x.srcs[0].bitSize === 32 ? x.srcs[0] : undefined;
  if (!x.isConst) return undefined;
  const narrowed = b.alu('f2f32', x);
  return b.alu('f2f64', narrowed) === x ? narrowed : undefined;
}

const ROUNDED_FLOAT_FUNCTIONS: Partial<Record<string, string>> = { fdiv: 'rounded_divide', fsqrt: 'rounded_sqrt' };

/** SPIR-V spells a correctly rounded float division or root as one in doubles. That needs no doubles. */
function optRoundedFloats(b: Builder, instr: Instr): Instr | undefined {
  const [wide] = instr.srcs;
  const name = instr.op === 'f2f32' && wide.bitSize === 64 && ROUNDED_FLOAT_FUNCTIONS[wide.op];
  if (!name) return undefined;
  const args = wide.srcs.map((src) => floatBehind(b, src));
  return args.every((arg) => arg !== undefined) ? b.callForValue(libraryName(name, 32), args, 32) : undefined;
}

function lowerDouble(b: Builder, instr: Instr): Instr | undefined {
  const { alu } = instr.info;
  if (!alu) return undefined;
  if (alu.result.base === 'float' && alu.result.bitSize === 64) return toDouble(b, instr);
  return alu.srcs[0].base === 'float' && instr.srcs[0].bitSize === 64 ? fromDoubles(b, instr) : undefined;
}

/** Leaves calls to the library, which the caller links and inlines. */
export function lowerDoubles(shader: Shader, isNative: (instr: Instr) => boolean = () => false): boolean {
  let changed = false;
  for (const fn of shader.functions.values()) {
    if (rewrite(fn, optRoundedFloats)) changed = true;
    if (rewrite(fn, (b, instr) => (isNative(instr) ? undefined : lowerDouble(b, instr)))) changed = true;
  }
  return changed;
}
