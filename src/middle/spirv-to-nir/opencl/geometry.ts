/** The geometric functions. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { type Expansion, mapComponents, op } from './expansion.ts';
import { resizeFloat } from './float-bits.ts';
import { libraryName } from './library-call.ts';
import { unitOr } from './maths.ts';

type Geometric = (b: Builder, ...vectors: Instr[]) => Instr;

function dot(b: Builder, u: Instr, v: Instr): Instr {
  const [xs, ys] = [b.channels(u), b.channels(v)];
  return xs.slice(1).reduce((sum, x, i) => b.alu('ffma', x, ys[i + 1], sum), b.alu('fmul', xs[0], ys[0]));
}

function cross(b: Builder, u: Instr, v: Instr): Instr {
  const [xs, ys] = [b.channels(u), b.channels(v)];
  const minor = (i: number, j: number): Instr =>
    b.alu('ffma', xs[i], ys[j], b.alu('fneg', b.alu('fmul', xs[j], ys[i])));
  return b.vec([minor(1, 2), minor(2, 0), minor(0, 1), b.float(0, u.bitSize)].slice(0, u.components));
}

function callPadded(b: Builder, name: string, v: Instr, resultComponents: number): Instr {
  const zeros = new Array(4).fill(b.float(0, v.bitSize));
  const padded = b.vec([...b.channels(v), ...zeros].slice(0, 4));
  const args = v.bitSize === 64 ? [padded] : [dot(b, v, v), padded];
  return b.callForValue(libraryName(name, v.bitSize), args, v.bitSize, resultComponents);
}

const length: Geometric = (b, v) => (v.components === 1 ? b.alu('fabs', v) : callPadded(b, 'length', v, 1));

function normalize(b: Builder, v: Instr): Instr {
  if (v.components === 1) return unitOr(b, v, v);
  return b.vec(b.channels(callPadded(b, 'normalize', v, 4)).slice(0, v.components));
}

const fastLength: Geometric = (b, v) => b.alu('fsqrt', dot(b, v, v));

function fastNormalize(b: Builder, v: Instr): Instr {
  const squares = dot(b, v, v);
  const inverse = b.alu('frsq', b.alu('bcsel', b.alu('feq', squares, 0), b.float(1, v.bitSize), squares));
  return mapComponents(b, [v, inverse], op('fmul'));
}

function ofDifference(measure: Geometric): Geometric {
  return (b, u, v) => measure(b, mapComponents(b, [u, v], op('fsub')));
}

/** Halves are worked on as floats, in which their products cannot overflow. */
function atLeastFloat(build: Geometric): Expansion {
  return (b, args) => {
    const resize = (v: Instr, bitSize: number): Instr => mapComponents(b, [v], (_, x) => resizeFloat(b, x, bitSize));
    if (args[0].bitSize > 16) return build(b, ...args);
    return resize(build(b, ...args.map((arg) => resize(arg, 32))), 16);
  };
}

export const GEOMETRY: Record<string, Expansion> = {
  // A core instruction rather than OpenCL.std.
  dot: atLeastFloat(dot),
  cross: atLeastFloat(cross),
  length: atLeastFloat(length),
  distance: atLeastFloat(ofDifference(length)),
  normalize: atLeastFloat(normalize),
  fast_length: atLeastFloat(fastLength),
  fast_distance: atLeastFloat(ofDifference(fastLength)),
  fast_normalize: atLeastFloat(fastNormalize),
};
