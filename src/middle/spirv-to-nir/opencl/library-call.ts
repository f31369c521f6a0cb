/** Calls into the built-in library, which `linkBuiltins` resolves. The library has no half functions: floats serve. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { mapComponents } from './expansion.ts';
import { resizeFloat } from './float-bits.ts';

export const LIBRARY_PREFIX = '__clc_';

export const libraryName = (name: string, bitSize: number): string => `${LIBRARY_PREFIX}${name}_f${bitSize}`;

/** Ends the name of a function that takes vectors of doubles and loops over the scalar function of that name. */
export const LOOP_SUFFIX: RegExp = /_x\d+$/;

/** A double function is some thousand instructions, so wider vectors than this share one copy. */
const MAX_REPEATED_DOUBLES = 2;

/** `resultBits` is the width of an integer result; without it, the result is a float like the first operand. */
export function callScalar(b: Builder, name: string, args: Instr[], resultBits?: number): Instr {
  const { bitSize } = args[0];
  const working = Math.max(bitSize, 32);
  const widened = args.map((arg) => (arg.bitSize === 16 ? resizeFloat(b, arg, 32) : arg));
  const result = b.callForValue(libraryName(name, working), widened, resultBits ?? working);
  return resultBits ? result : resizeFloat(b, result, bitSize);
}

/** Applies a function that returns a float to each component. */
export function callVector(b: Builder, name: string, args: Instr[]): Instr {
  const { bitSize, components } = args[0];
  if (bitSize < 64 || components <= MAX_REPEATED_DOUBLES) {
    return mapComponents(b, args, (_, ...scalars) => callScalar(b, name, scalars));
  }
  const vectors = args.map((arg) => (arg.components === 1 ? b.vec(new Array(components).fill(arg)) : arg));
  return b.callForValue(`${libraryName(name, bitSize)}_x${components}`, vectors, bitSize, components);
}
