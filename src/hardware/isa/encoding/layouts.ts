/** The 128-bit layouts, as far as every generation shares them. */

import { type Condition, hasWideImmediate, type Instruction } from '../instruction.ts';
import { OPCODES, SYNC } from '../opcodes.ts';
import { type DataType, isWordImmediate, type Operand, strideOf, TYPE_BYTES } from '../operand.ts';
import type { Layout, Layouts } from './encoding.ts';
import { BOOLEAN, counting, type Field, field, fixed, own, part } from './field.ts';
import { matrixLayout } from './matrix-layout.ts';
import { sendLayout } from './send-layout.ts';

/** The rows in which generations differ. */
export interface Dialect {
  /** The execution size, the channels, the predicate and its flag. */
  readonly control: Field[];
  readonly accWrite: Field;
  readonly mathFunctions: readonly number[];
  /** The bytes that an operand's offset counts in. */
  readonly offsetUnit: 1 | 2;
  /** Where the destination and the first source of a basic instruction keep the bit below that unit, if any. */
  readonly oddOffsetBits: readonly [dst: string, src0: string];
  readonly ternaryDstOffset: Field<Operand>;
  readonly vstrides: readonly (number | undefined)[];
  /** What a send holds beside an extended descriptor that is in `a0`. */
  readonly besideAddressedDescriptor: Field[];
}

const _ = undefined;
const BYTE = counting(256);

const CONDITIONS: (Condition | undefined)[] = ['none', 'z', 'nz', 'g', 'ge', 'l', 'le', _, 'o', 'u'];
const REGISTER_TYPES: (DataType | undefined)[] = ['ub', 'uw', 'ud', 'uq', 'b', 'w', 'd', 'q', _, 'hf', 'f', 'df'];
const IMMEDIATE_TYPES: (DataType | undefined)[] = ['uv', 'uw', 'ud', 'uq', 'v', 'w', 'd', 'q', 'vf', 'hf', 'f', 'df'];
const HSTRIDES = [0, 1, 2, 4];

const isImmediate = (operand: Operand): boolean => operand.file === 'imm';
const isRegister = (operand: Operand): boolean => operand.file !== 'imm';
const isIndirect = (operand: Operand): boolean => operand.file === 'indirect';
const isDirect = (operand: Operand): boolean => operand.file === 'grf' || operand.file === 'arf';

/** A bit that is set for one register file. */
function fileBit(file: Operand['file'], place: string, when?: Field<Operand>['when']): Field<Operand> {
  const decode = (operand: Operand, set: number): void => {
    if (set) operand.file = file;
  };
  return field(`is ${file}`, place, (operand) => Number(operand.file === file), decode, when);
}

function registerAt(low: number, offset: Field<Operand>): Field<Operand>[] {
  return [
    part('file', `${low}`, ['arf', 'grf'], isDirect),
    offset,
    part('reg', `${low + 13}:${low + 6}`, BYTE, isDirect),
  ];
}

/** Five bits of offset, and perhaps an odd one below them. */
function directOffset(low: number, unit: number, oddBit = ''): Field<Operand> {
  return part('offsetBytes', `${low + 5}:${low + 1} ${oddBit}`, oddBit ? counting(64) : counting(32, unit), isDirect);
}

/** A register's number and an offset into it, or a word of `a0` and a signed offset from the address there. */
function address(low: number, unit: number, oddBit = ''): Field<Operand>[] {
  const forward = oddBit ? counting(1024) : counting(512, unit);
  const signed = [...forward, ...forward.map((offset) => offset - 512 * unit)];
  return [
    ...registerAt(low, directOffset(low, unit, oddBit)),
    part('offsetBytes', `${low + 9}:${low} ${oddBit}`, signed, isIndirect),
    part('reg', `${low + 13}:${low + 10}`, counting(16), isIndirect),
  ];
}

/** A 16-bit immediate in a 32-bit field is stored twice. */
function immediateBits(place: string, replicate: boolean): Field<Operand> {
  const encode = ({ type, bits }: Operand): number => (replicate && isWordImmediate(type) ? bits * 0x10001 : bits);
  const decode = (operand: Operand, value: number): void => {
    operand.bits = isWordImmediate(operand.type) ? value & 0xffff : value;
  };
  return field('immediate', place, encode, decode, isImmediate);
}

const HIGH_IMMEDIATE_BITS = field<Operand>(
  'high half of the immediate',
  '95:64',
  ({ highBits }) => highBits,
  (operand, value) => Object.assign(operand, { highBits: value }),
  (operand) => isImmediate(operand) && TYPE_BYTES[operand.type] === 8,
);

/** The two dwords of a general register in which a `call` leaves its way back. */
function link(low: number, { offsetUnit }: Dialect): Field<Operand>[] {
  return [
    part('file', `${low}`, [_, 'grf']),
    part('offsetBytes', `${low + 5}:${low + 4 - offsetUnit}`, counting(8 * offsetUnit, 4)),
    part('reg', `${low + 13}:${low + 6}`, BYTE),
  ];
}

function basicOperands({ offsetUnit, oddOffsetBits, vstrides }: Dialect): Pick<Layout, 'dst' | 'srcs'> {
  const source = (low: number, immediateBit: string, type: string, abs: number, oddBit?: string) => [
    fileBit('imm', immediateBit),
    // Only an instruction's one source has room for 64 bits.
    part(
      'type',
      type,
      IMMEDIATE_TYPES.map((each) => (low === 64 || TYPE_BYTES[each!] < 8 ? each : _)),
      isImmediate,
    ),
    immediateBits('127:96', true),
    HIGH_IMMEDIATE_BITS,
    part('type', type, REGISTER_TYPES, isRegister),
    fileBit('indirect', `${low + 16}`, isRegister),
    ...address(low + 2, offsetUnit, oddBit),
    part('hstride', `${low + 1}:${low}`, HSTRIDES, isRegister),
    part('width', `${low + 19}:${low + 17}`, [1, 2, 4, 8, 16], isRegister),
    part('vstride', `${low + 19 + Math.log2(vstrides.length)}:${low + 20}`, vstrides, isRegister),
    part('abs', `${abs}`, BOOLEAN, isRegister),
    part('negate', `${abs + 1}`, BOOLEAN, isRegister),
  ];
  return {
    dst: [
      fileBit('indirect', '35'),
      part('type', '39:36', REGISTER_TYPES),
      part('hstride', '49:48', [_, 1, 2, 4]),
      ...address(50, offsetUnit, oddOffsetBits[0]),
    ],
    srcs: [source(64, '46', '43:40', 44, oddOffsetBits[1]), source(96, '47', '91:88', 120)],
  };
}

/**
 * A three-source region has no width, and the last source no vertical stride either. Rows are `vstride / hstride`
 * wide, so a region is one-dimensional; decoding fills in the missing parts.
 */
function ternaryRegion(vstrideBits: string | null, hstrideBits: string): Field<Operand> {
  const vstrides = [0, 1, 4, 8];
  const encode = (operand: Operand): number => {
    const { vstride, width, hstride } = operand;
    const code = HSTRIDES.indexOf(strideOf(operand) ?? -1);
    if (!vstrideBits || code <= 0) return vstrideBits && width === 1 && vstride === 8 ? 3 << 2 : code;
    if (width === 1 && vstrides.includes(vstride)) return vstrides.indexOf(vstride) << 2;
    return ((vstride === 4 && hstride > 0 ? 2 : 3) << 2) | code;
  };
  const decode = (operand: Operand, value: number): boolean => {
    operand.hstride = HSTRIDES[value & 3];
    operand.vstride = vstrideBits ? vstrides[value >> 2] : operand.hstride * 8;
    operand.width = operand.hstride ? operand.vstride / operand.hstride : 1;
    return operand.width >= 1;
  };
  return field('region', `${vstrideBits ?? ''} ${hstrideBits}`, encode, decode, isRegister);
}

/** Three-source types have three bits each, and share bit 39, which says that all are floats. */
function ternaryType(place: string): Field<Operand> {
  return part('type', `39 ${place}`, REGISTER_TYPES);
}

function ternaryOperands({ offsetUnit, ternaryDstOffset }: Dialect): Pick<Layout, 'dst' | 'srcs'> {
  const source = (low: number, immediateBit: string | null, type: string, vstride: string | null) => [
    ternaryType(type),
    ...(immediateBit ? [fileBit('imm', immediateBit), immediateBits(`${low + 15}:${low}`, false)] : []),
    ...registerAt(low + 2, directOffset(low + 2, offsetUnit)),
    ternaryRegion(vstride, `${low + 1}:${low}`),
  ];
  return {
    dst: [ternaryType('38:36'), part('hstride', '48', [1, 2]), ...registerAt(50, ternaryDstOffset)],
    srcs: [source(64, '46', '42:40', '43 35'), source(96, null, '90:88', '91 83'), source(112, '47', '82:80', null)],
  };
}

const TERNARY_MODIFIERS = [44, 86, 84].map((abs) => [
  part('abs', `${abs}`, BOOLEAN),
  part('negate', `${abs + 1}`, BOOLEAN),
]);

const functionRow = (codes: readonly number[]): Field =>
  own(
    'func',
    '95:92',
    counting(16).map((code) => (codes.includes(code) ? code : _)),
  );

/** A `sync` has no destination, yet Intel's assembler gives it a stride. Other compilers leave it zero. */
const UNUSED_DST_STRIDE = field<Instruction>(
  'unused stride',
  '49:48',
  () => 1,
  () => true,
);

function buildLayouts(dialect: Dialect): Layouts {
  const channels = [...dialect.control, own('predicateInvert', '28', BOOLEAN), own('noMask', '31', BOOLEAN)];
  const control = [...channels, fixed('reserved, breakpoint and atomic bits', '7 30 32', 0)];
  const alu = [...control, dialect.accWrite, own('saturate', '34', BOOLEAN)];
  const condition = own('condition', '95:92', CONDITIONS, (inst) => !hasWideImmediate(inst));
  const [basic, ternary] = [basicOperands(dialect), ternaryOperands(dialect)];
  const bare = (rows: Field[]): Layout => ({ own: rows, dst: [], srcs: [], last: [] });
  return {
    basic: { ...bare(alu), ...basic, last: [condition] },
    math: { ...bare([...alu, functionRow(dialect.mathFunctions)]), ...basic },
    ternary: {
      ...bare(alu),
      dst: ternary.dst,
      srcs: ternary.srcs.map((rows, i) => [...rows, ...TERNARY_MODIFIERS[i]]),
      last: [condition],
    },
    bfn: {
      ...bare([...alu, own('func', '95:92 87:84', BYTE), own('condition', '45:44', ['none', 'z', 'g', 'l'])]),
      ...ternary,
    },
    matrix: matrixLayout(channels, dialect.offsetUnit),
    send: sendLayout(control, dialect.besideAddressedDescriptor),
    branch: bare([
      ...control,
      own('accWrite', '33', BOOLEAN),
      fixed('JIP is an immediate', '46', 1),
      fixed('UIP is an immediate', '47', 1, ({ opcode }) => OPCODES[opcode].arity === 2),
    ]),
    call: { ...bare([...control, fixed('JIP is an immediate', '46', 1)]), dst: link(50, dialect) },
    return: { ...bare(control), srcs: [link(66, dialect)] },
    sync: {
      ...bare([...control, functionRow(Object.values(SYNC)), UNUSED_DST_STRIDE]),
      srcs: [[fileBit('imm', '46'), part('type', '43:40', [_, _, 'ud'], isImmediate), immediateBits('127:96', true)]],
    },
    nop: bare(control),
  };
}

/** Built at their first use, as every process loads the table of targets and most encode for one or none. */
export function layoutsOf(dialect: Dialect): () => Layouts {
  let layouts: Layouts | undefined;
  return () => {
    layouts ??= buildLayouts(dialect);
    return layouts;
  };
}
