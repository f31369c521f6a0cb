/** Converts between the 128-bit form of an instruction and the 64-bit form, whose fields index hardware tables. */

import type { Format } from '../opcodes.ts';
import { type Bits, bits, readBits, writeBits } from './words.ts';

/** Bits of the short form that stand for bits of the long form: through a table, or else as they are. */
export interface Mapping {
  readonly short: Bits;
  readonly long: Bits;
  /** Holes are entries for other opcodes. */
  readonly table?: readonly (number | undefined)[];
}

export function mapping(short: string, long: string, table?: Mapping['table']): Mapping {
  return { short: bits(short), long: bits(long), table };
}

export interface ShortForms {
  /** All but the last word, which holds the second source or an immediate. */
  readonly basic: Mapping[];
  readonly twoRegisters: Mapping[];
  readonly ternary: Mapping[];
  /** Empty without a matrix unit. */
  readonly matrix: Mapping[];
}

/** Adds what lies in the same place on every generation: the opcode and the sources' register numbers. */
export function shortForms(
  own: Record<'shared' | 'basic' | 'ternary', Mapping[]> & { secondRegister: Mapping; matrix?: Mapping[] },
): ShortForms {
  const shared = [mapping('6:0', '6:0'), mapping('7', '30'), mapping('47:40', '79:72'), ...own.shared];
  const secondNumber = mapping('63:56', '111:104');
  const withThreeSources = (rows: Mapping[]): Mapping[] => [
    ...shared,
    ...rows,
    secondNumber,
    mapping('55:48', '127:120'),
  ];
  return {
    basic: [...shared, ...own.basic],
    twoRegisters: [...shared, ...own.basic, own.secondRegister, secondNumber],
    ternary: withThreeSources(own.ternary),
    matrix: own.matrix ? withThreeSources(own.matrix) : [],
  };
}

export const COMPACT_BIT: Bits = bits('29');
const SHORT_IMMEDIATE = bits('63:52');
const IMMEDIATE_FLAGS = bits('47:46');
const SOURCE_TYPES = [bits('43:40'), bits('91:88')];
const [TYPE_UW, TYPE_W, TYPE_D, TYPE_HF, TYPE_F] = [1, 5, 6, 9, 10];

/** The type's encoding, or -1 when neither source is an immediate. */
function immediateType(long: Int32Array): number {
  const flags = readBits(long, IMMEDIATE_FLAGS);
  return flags ? readBits(long, SOURCE_TYPES[flags & 1 ? 0 : 1]) : -1;
}

/** A float keeps its top 12 bits, and an integer its bottom 12. */
function expandImmediate(type: number, short: number): number {
  const signed = (short << 20) >> 20;
  if (type === TYPE_F) return short << 20;
  if (type === TYPE_HF) return Math.imul(short << 4, 0x10001);
  if (type === TYPE_UW) return Math.imul(short, 0x10001);
  if (type === TYPE_W) return Math.imul(signed & 0xffff, 0x10001);
  return type === TYPE_D ? signed : short;
}

function shrink(long: Int32Array, mappings: Mapping[], short: Int32Array): boolean {
  short.fill(0);
  writeBits(short, COMPACT_BIT, 1);
  for (const { short: to, long: from, table } of mappings) {
    const value = table ? table.indexOf(readBits(long, from)) : readBits(long, from);
    if (value < 0) return false;
    writeBits(short, to, value);
  }
  return true;
}

function grow(short: Int32Array, mappings: Mapping[], long: Int32Array): boolean {
  long.fill(0);
  for (const { short: from, long: to, table } of mappings) {
    const value = table ? table.at(readBits(short, from)) : readBits(short, from);
    if (value === undefined) return false;
    writeBits(long, to, value);
  }
  return true;
}

const withoutImmediate = new Int32Array(4);

/** Fills `short` and returns true, if the instruction has a short form. */
export function compactWords(long: Int32Array, format: Format, forms: ShortForms, short: Int32Array): boolean {
  const { basic, twoRegisters } = forms;
  if (format === 'ternary' || format === 'matrix') return shrink(long, forms[format], short);
  const type = immediateType(long);
  if (type < 0) return shrink(long, twoRegisters, short);
  const kept = type === TYPE_F || type === TYPE_HF ? long[3] >>> 20 : long[3] & 0xfff;
  withoutImmediate.set(long);
  withoutImmediate[3] = 0;
  if (expandImmediate(type, kept) !== long[3] || !shrink(withoutImmediate, basic, short)) return false;
  writeBits(short, SHORT_IMMEDIATE, kept);
  return true;
}

/** Fills `long` and returns true, unless the instruction names an entry that a table lacks. */
export function expandWords(short: Int32Array, format: Format, forms: ShortForms, long: Int32Array): boolean {
  if (format === 'ternary' || format === 'matrix') return grow(short, forms[format], long);
  if (!grow(short, forms.twoRegisters, long)) return false;
  const type = immediateType(long);
  if (type >= 0) long[3] = expandImmediate(type, readBits(short, SHORT_IMMEDIATE));
  return true;
}
