/** Reads the format of a `printf`, and checks the arguments against it. */

import type { Instr, PrintedKind } from '../../../nir/instr.ts';
import { badInput } from '../../../support/errors.ts';

export interface PrintedArgument {
  readonly kind: PrintedKind;
  readonly values: Instr[];
}

/** An argument, and what the format takes it for. */
export interface Conversion extends PrintedArgument {
  /** The width of each integer that the runtime is to get. */
  readonly integerBits: number;
  readonly isSigned: boolean;
}

const SPECIFICATION = /%%|%([-+ #0]*[\d*]*(?:\.[\d*]*)?)(?:v(\d+))?(hh|hl|h|ll|[lztj])?(.?)/gs;

const KINDS: [letters: RegExp, kind: PrintedKind, accepted: PrintedKind[]][] = [
  [/[diouxXc]/, 'int', ['int', 'pointer', 'string']],
  [/[aAeEfFgG]/, 'float', ['float']],
  [/s/, 'string', ['string']],
  [/p/, 'pointer', ['pointer', 'string', 'int']],
];

const NOUNS: Record<PrintedKind, string> = {
  int: 'integer',
  float: 'float',
  pointer: 'pointer',
  string: 'string literal',
};
const LENGTH_BITS: Record<string, number> = { hh: 8, h: 16, hl: 32, l: 64 };

function describe(kind: PrintedKind, count: number, bits?: number): string {
  const noun = `${bits ? `${bits}-bit ` : ''}${NOUNS[kind]}`;
  return count > 1 ? `a vector of ${count} ${noun}s` : `${/^[i8]/.test(noun) ? 'an' : 'a'} ${noun}`;
}

/**
 * Returns the format in OpenCL's own words, and a conversion for each argument that it prints. A scalar integer of
 * another width than the format's is only clang's warning, and is converted. Any other mismatch would print junk, or
 * crash the host.
 */
export function readFormat(written: string, args: PrintedArgument[]): { format: string; conversions: Conversion[] } {
  const conversions: Conversion[] = [];
  const format = written.replace(SPECIFICATION, (text, options, lanes?: string, modifier = '', letter = '') => {
    if (text === '%%') return text;
    const fail = (reason: string) => badInput(`printf: ${JSON.stringify(text)} ${reason}`);
    const [, kind, accepted] = KINDS.find(([letters]) => letters.test(letter)) ?? [];
    const isVectorValid = lanes ? /^(2|3|4|8|16)$/.test(lanes) && !/[csp]/.test(letter) : modifier !== 'hl';
    if (!kind || !isVectorValid) throw fail('is no conversion of OpenCL C');
    if (options.includes('*'))
      throw fail('takes its width or precision from an argument, which OpenCL C does not allow');
    const arg = args[conversions.length];
    if (!arg) throw fail(`has no argument: there ${args.length === 1 ? 'is' : 'are'} only ${args.length}`);

    const length = /^(ll|[ztj])$/.test(modifier) ? 'l' : modifier;
    const [count, { bitSize }] = [Number(lanes ?? 1), arg.values[0]];
    const demandedBits = lanes && kind === 'int' ? LENGTH_BITS[length] : undefined;
    if (!accepted!.includes(arg.kind) || arg.values.length !== count || bitSize !== (demandedBits ?? bitSize)) {
      const given = describe(arg.kind, arg.values.length, demandedBits && bitSize);
      throw fail(`needs ${describe(kind, count, demandedBits)}, but argument ${conversions.length + 2} is ${given}`);
    }
    const integerBits = demandedBits ?? (length === 'l' || kind === 'pointer' ? 64 : 32);
    conversions.push({ kind, values: arg.values, integerBits, isSigned: /[di]/.test(letter) });
    return `%${options}${lanes ? `v${lanes}` : ''}${length}${letter}`;
  });
  return { format, conversions };
}
