/**
 * The operand types of OpenCL.std. A signature has a letter for the result, then one for each operand:
 * `f` float, `i` integer, `x` either, all of one width; `n` a 32-bit integer; `u` an integer of any width;
 * `p` a pointer; `-` nothing. A capital may be a vector, and the vectors of an instruction have one length.
 */

import { OpenCLStd } from '../../../spirv/opencl-std.ts';
import { componentOf, type SpirvType } from '../types.ts';

const IRREGULAR: [RegExp, string][] = [
  [/^(fract|modf|sincos|frexp|lgamma_r)$/, 'FFp'],
  [/^remquo$/, 'FFFp'],
  [/^ilogb$/, 'NF'],
  [/^(ldexp|pown|rootn)$/, 'FFN'],
  [/^nan$/, 'FI'],
  [/(length|distance)$/, 'fFF'],
  [/upsample$/, 'UII'],
  [/24$/, 'NNNN'],
  [/^bitselect$/, 'XXXX'],
  [/^select$/, 'XXXI'],
  [/^vloadn$/, 'Xup'],
  [/^vstoren$/, '-Xup'],
  [/^vloada?_half/, 'Fup'],
  [/^vstorea?_half/, '-Fup'],
  [/^prefetch$/, '-pu'],
];

const SIGNATURES = new Map(
  Object.entries(OpenCLStd).map(([name, number]) => {
    const regular = number < OpenCLStd.s_abs ? 'FFFF' : 'IIII';
    return [name, IRREGULAR.find(([pattern]) => pattern.test(name))?.[1] ?? regular];
  }),
);

const KINDS: Record<string, string[]> = {
  f: ['float'],
  i: ['int'],
  x: ['float', 'int'],
  n: ['int'],
  u: ['int'],
  p: ['pointer'],
  '-': ['void'],
};

/** `types` are the result's, then the operands'. */
export function fitsSignature(name: string, types: SpirvType[]): boolean {
  if (name.startsWith('shuffle')) {
    return types.every(({ kind, bitSize }) => kind === 'vector' && bitSize > 1 && bitSize === types[0].bitSize);
  }
  const signature = SIGNATURES.get(name)!;
  const [widths, lengths] = [new Set<number>(), new Set<number>()];
  for (const [i, type] of types.entries()) {
    const letter = signature[i].toLowerCase();
    if (!KINDS[letter].includes(componentOf(type).kind) || (letter === 'n' && type.bitSize !== 32)) return false;
    if (letter === signature[i] && type.length > 1) return false;
    if ('fix'.includes(letter)) widths.add(type.bitSize);
    // Some producers leave a scalar operand beside vectors, as OpenCL C allows.
    if (type.length > 1) lengths.add(type.length);
  }
  if (name === 'cross' && !types.every(({ length }) => length === 3 || length === 4)) return false;
  if (name.endsWith('upsample') && types[0].bitSize !== 2 * types[1].bitSize) return false;
  return widths.size <= 1 && lengths.size <= 1;
}
