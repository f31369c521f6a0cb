/** Converts between the 128-bit form of an instruction and the 64-bit form, whose fields index hardware tables. */

import type { Target } from '../targets.ts';
import * as tables from './compaction-tables.ts';
import { COMPACT_BIT } from './fields.ts';
import { type Bits, bits, readBits, writeBits } from './words.ts';

/** Bits of the short form that stand for bits of the long form: through a table, or else as they are. */
interface Mapping {
  readonly short: Bits;
  readonly long: Bits;
  readonly table?: readonly number[];
}

function mapping(short: string, long: string, table?: readonly number[]): Mapping {
  return { short: bits(short), long: bits(long), table };
}

const SHARED = [mapping('6:0', '6:0'), mapping('7', '30'), mapping('15:8', '15:8'), mapping('23:16', '63:56')];
const CONTROL_BITS = '34:31 28:16';

function forms(src0: readonly number[], src1: readonly number[], ternaryControl: Mapping, sources: readonly number[]) {
  const basic = [
    ...SHARED,
    mapping('28:24', `95:92 ${CONTROL_BITS}`, tables.CONTROL),
    mapping('34:30', '98 91:88 66 50:46 43:35', tables.DATA_TYPES),
    mapping('39:35', '103:99 71:67 55:51', tables.SUBREGISTERS),
    mapping('47:40', '79:72'),
    mapping('51:48', '87:80 65:64 45:44', src0),
  ];
  return {
    /** All but the last word, which holds the second source or an immediate. */
    basic,
    twoRegisters: [...basic, mapping('55:52', '121:112 97:96', src1), mapping('63:56', '111:104')],
    ternary: [
      ...SHARED,
      ternaryControl,
      mapping('34:30', '114:112 98:96 91 87:83 66:64 47:43 35', sources),
      mapping('39:35', '119:115 103:99 71:67 55:51', tables.TERNARY_SUBREGISTERS),
      mapping('47:40', '79:72'),
      mapping('55:48', '127:120'),
      mapping('63:56', '111:104'),
    ],
  };
}

const FORMS = {
  120: forms(
    tables.GFX12_SRC0,
    tables.GFX12_SRC1,
    mapping('28:24', `95:92 90:88 82:80 50 48 42:36 ${CONTROL_BITS}`, tables.GFX12_TERNARY_CONTROL),
    tables.GFX12_TERNARY_SOURCES,
  ),
  125: forms(
    tables.GFX125_SRC0,
    tables.GFX125_SRC1,
    mapping('28:24', `95:92 90:88 82:80 50:48 42:36 ${CONTROL_BITS}`, tables.GFX125_TERNARY_CONTROL),
    tables.GFX125_TERNARY_SOURCES,
  ),
};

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
export function compactWords(long: Int32Array, isTernary: boolean, target: Target, short: Int32Array): boolean {
  const { basic, twoRegisters, ternary } = FORMS[target.verx10];
  if (isTernary) return shrink(long, ternary, short);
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
export function expandWords(short: Int32Array, isTernary: boolean, target: Target, long: Int32Array): boolean {
  const { twoRegisters, ternary } = FORMS[target.verx10];
  if (!grow(short, isTernary ? ternary : twoRegisters, long)) return false;
  const type = isTernary ? -1 : immediateType(long);
  if (type >= 0) long[3] = expandImmediate(type, readBits(short, SHORT_IMMEDIATE));
  return true;
}
