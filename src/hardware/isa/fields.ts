/** The 128-bit instruction layout of Gfx12 and Gfx12.5. Each row both encodes and decodes one field. */

import { type Condition, type Instruction, isOutOfOrder, type Predicate } from './instruction.ts';
import { type Format, MATH, OPCODES } from './opcodes.ts';
import { type DataType, isFloatType, isWordImmediate, type Operand, strideOf, VXH } from './operand.ts';
import { decodeSwsb, encodeSwsb } from './swsb.ts';
import { type Bits, bits } from './words.ts';

export interface Field<Owner = Instruction> {
  readonly name: string;
  readonly bits: Bits;
  /** Whether the field exists. It may depend only on earlier rows. */
  readonly when: (owner: Owner) => boolean;
  /** Returns a negative number when the value has no encoding. */
  readonly encode: (owner: Owner) => number;
  /** Returns false when the bits are reserved. */
  readonly decode: (owner: Owner, value: number) => unknown;
}

/** The rows of an instruction itself, of its destination, and of each source. */
export interface Layout {
  readonly own: Field[];
  readonly dst: Field<Operand>[];
  readonly srcs: Field<Operand>[][];
}

const always = (): boolean => true;

function field<Owner>(
  name: string,
  place: string,
  encode: Field<Owner>['encode'],
  decode: Field<Owner>['decode'],
  when: Field<Owner>['when'] = always,
): Field<Owner> {
  return { name, bits: bits(place), when, encode, decode };
}

/** A property whose encoding is its index in `values`. Holes are reserved. */
function choice<Owner, Key extends keyof Owner & string>(
  key: Key,
  place: string,
  values: readonly (Owner[Key] | undefined)[],
  when?: Field<Owner>['when'],
): Field<Owner> {
  const decode = (owner: Owner, index: number): boolean => {
    const value = values[index];
    if (value !== undefined) owner[key] = value;
    return value !== undefined;
  };
  return field(key, place, (owner) => values.indexOf(owner[key]), decode, when);
}

const _ = undefined;
const BOOLEAN = [false, true];
const counting = (length: number, step = 1): number[] => Array.from({ length }, (_, i) => i * step);
const BYTE = counting(256);

const CONDITIONS: (Condition | undefined)[] = ['none', 'z', 'nz', 'g', 'ge', 'l', 'le', _, 'o', 'u'];
const PREDICATES: Predicate[] = [
  'none',
  'normal',
  ...(['v', '2h', '4h', '8h', '16h', '32h'] as const).flatMap((group) => [`any${group}`, `all${group}`] as const),
];
const REGISTER_TYPES: (DataType | undefined)[] = ['ub', 'uw', 'ud', 'uq', 'b', 'w', 'd', 'q', _, 'hf', 'f', 'df'];
const IMMEDIATE_TYPES: (DataType | undefined)[] = ['uv', 'uw', 'ud', _, 'v', 'w', 'd', _, 'vf', 'hf', 'f'];
const HSTRIDES = [0, 1, 2, 4];
const VSTRIDES = [0, 1, 2, 4, 8, 16, 32, _, _, _, _, _, _, _, _, VXH];

const isImmediate = (operand: Operand): boolean => operand.file === 'imm';
const isRegister = (operand: Operand): boolean => operand.file !== 'imm';
const isIndirect = (operand: Operand): boolean => operand.file === 'indirect';
const isDirect = (operand: Operand): boolean => operand.file === 'grf' || operand.file === 'arf';

function own<Key extends keyof Instruction>(
  key: Key,
  place: string,
  values: readonly (Instruction[Key] | undefined)[],
  when?: Field['when'],
): Field {
  return choice<Instruction, Key>(key, place, values, when);
}

function part<Key extends keyof Operand>(
  key: Key,
  place: string,
  values: readonly (Operand[Key] | undefined)[],
  when?: Field<Operand>['when'],
): Field<Operand> {
  return choice<Operand, Key>(key, place, values, when);
}

/** A bit that is set for one register file. */
function fileBit(file: Operand['file'], place: string, when?: Field<Operand>['when']): Field<Operand> {
  const decode = (operand: Operand, set: number): void => {
    if (set) operand.file = file;
  };
  return field(`is ${file}`, place, (operand) => Number(operand.file === file), decode, when);
}

function sendPart(key: 'sfid' | 'descriptor' | 'exDescriptor', place: string, shift = 0, when?: Field['when']): Field {
  const encode = ({ send }: Instruction): number => (send![key] % (1 << shift) ? -1 : send![key] >>> shift);
  const decode = ({ send }: Instruction, value: number): void => {
    send![key] = (value << shift) >>> 0;
  };
  return field(key, place, encode, decode, when);
}

function sendFlag(key: 'exBso' | 'endOfThread', place: string, when?: Field['when']): Field {
  const decode = ({ send }: Instruction, value: number): void => {
    send![key] = value === 1;
  };
  return field(key, place, ({ send }) => Number(send![key]), decode, when);
}

/** Bits that always hold one value: anything else is a feature that this tool chain does not know. */
function fixed(name: string, place: string, value: number, when?: Field['when']): Field {
  const decode = (_: Instruction, found: number): boolean => found === value;
  return field(name, place, () => value, decode, when);
}

function decodeScoreboard(inst: Instruction, value: number): boolean {
  const swsb = decodeSwsb(value, isOutOfOrder(inst));
  if (swsb) inst.swsb = swsb;
  return swsb !== undefined;
}

const COMMON: Field[] = [
  field('swsb', '15:8', (inst) => encodeSwsb(inst.swsb, isOutOfOrder(inst)), decodeScoreboard),
  own('execSize', '18:16', [1, 2, 4, 8, 16, 32]),
  own('channelOffset', '21:19', counting(8, 4)),
  own('flag', '23:22', counting(4)),
  own('predicate', '27:24', PREDICATES),
  own('predicateInvert', '28', BOOLEAN),
  own('noMask', '31', BOOLEAN),
  fixed('reserved, breakpoint and atomic bits', '7 30 32', 0),
];

const ALU: Field[] = [...COMMON, own('accWrite', '33', BOOLEAN), own('saturate', '34', BOOLEAN)];

/** A register's place: the top 8 bits are its number and the low 5 its byte, or a word of `a0` and 10 offset bits. */
function address(low: number): Field<Operand>[] {
  const signedOffset = [...counting(512), ...counting(512).map((i) => i - 512)];
  return [
    part('file', `${low}`, ['arf', 'grf'], isDirect),
    part('offsetBytes', `${low + 5}:${low + 1}`, counting(32), isDirect),
    part('reg', `${low + 13}:${low + 6}`, BYTE, isDirect),
    part('offsetBytes', `${low + 9}:${low}`, signedOffset, isIndirect),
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

function basicSource(low: number, immediateBit: number, type: string, abs: number): Field<Operand>[] {
  return [
    fileBit('imm', `${immediateBit}`),
    part('type', type, IMMEDIATE_TYPES, isImmediate),
    immediateBits('127:96', true),
    part('type', type, REGISTER_TYPES, isRegister),
    fileBit('indirect', `${low + 16}`, isRegister),
    ...address(low + 2),
    part('hstride', `${low + 1}:${low}`, HSTRIDES, isRegister),
    part('width', `${low + 19}:${low + 17}`, [1, 2, 4, 8, 16], isRegister),
    part('vstride', `${low + 23}:${low + 20}`, VSTRIDES, isRegister),
    part('abs', `${abs}`, BOOLEAN, isRegister),
    part('negate', `${abs + 1}`, BOOLEAN, isRegister),
  ];
}

const BASIC: Layout = {
  own: [...ALU, own('condition', '95:92', CONDITIONS)],
  dst: [
    fileBit('indirect', '35'),
    part('type', '39:36', REGISTER_TYPES),
    part('hstride', '49:48', HSTRIDES),
    ...address(50),
  ],
  srcs: [basicSource(64, 46, '43:40', 44), basicSource(96, 47, '91:88', 120)],
};

const valuesAt = (numbers: number[]): (number | undefined)[] => BYTE.map((i) => (numbers.includes(i) ? i : _));
const MATH_LAYOUT: Layout = { ...BASIC, own: [...ALU, own('func', '95:92', valuesAt(Object.values(MATH)))] };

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

function ternarySource(low: number, immediateBit: string | null, type: string, vstride: string | null) {
  return [
    ...(immediateBit ? [fileBit('imm', immediateBit), ternaryType(type)] : [ternaryType(type)]),
    ...(immediateBit ? [immediateBits(`${low + 15}:${low}`, false)] : []),
    ...address(low + 2).slice(0, 3),
    ternaryRegion(vstride, `${low + 1}:${low}`),
  ];
}

const BFN_LAYOUT: Layout = {
  own: [...ALU, own('func', '95:92 87:84', BYTE), own('condition', '45:44', ['none', 'z', 'g', 'l'])],
  dst: [ternaryType('38:36'), part('hstride', '48', [1, 2]), ...address(50).slice(0, 3)],
  srcs: [
    ternarySource(64, '46', '42:40', '43 35'),
    ternarySource(96, null, '90:88', '91 83'),
    ternarySource(112, '47', '82:80', null),
  ],
};

const TERNARY: Layout = {
  own: BASIC.own,
  dst: BFN_LAYOUT.dst,
  srcs: [44, 86, 84].map((abs, i) => [
    ...BFN_LAYOUT.srcs[i],
    part('abs', `${abs}`, BOOLEAN),
    part('negate', `${abs + 1}`, BOOLEAN),
  ]),
};

const hasAddressedDescriptor = ({ send }: Instruction): boolean => send!.exDescriptorDword >= 0;

function wholeRegister(fileBit: number): Field<Operand>[] {
  return [part('file', `${fileBit}`, ['arf', 'grf']), part('reg', `${fileBit + 13}:${fileBit + 6}`, BYTE)];
}

function decodeDescriptorDword({ send }: Instruction, value: number): void {
  send!.exDescriptorDword = value;
}

const SEND: Layout = {
  own: [
    ...COMMON,
    sendFlag('endOfThread', '34'),
    sendPart('sfid', '95:92'),
    fixed('descriptor in a0', '48', 0),
    sendPart('descriptor', '123:122 71:67 55:51 121:113 91:81'),
    field(
      'extended descriptor in a0',
      '49',
      (inst) => Number(hasAddressedDescriptor(inst)),
      (inst, set) => decodeDescriptorDword(inst, set - 1),
    ),
    field('dword of a0', '42:40', ({ send }) => send!.exDescriptorDword, decodeDescriptorDword, hasAddressedDescriptor),
    sendFlag('exBso', '39', hasAddressedDescriptor),
    sendPart('exDescriptor', '103:99', 6, ({ send }) => send!.exBso),
    sendPart('exDescriptor', '127:124 97:96 65:64 47:35 103:99', 6, (inst) => !hasAddressedDescriptor(inst)),
  ],
  dst: wholeRegister(50),
  srcs: [wholeRegister(66), wholeRegister(98)],
};

const BRANCH: Layout = {
  own: [
    ...COMMON,
    own('accWrite', '33', BOOLEAN),
    fixed('JIP is an immediate', '46', 1),
    fixed('UIP is an immediate', '47', 1, ({ opcode }) => OPCODES[opcode].arity === 2),
  ],
  dst: [],
  srcs: [],
};

const SYNC_LAYOUT: Layout = {
  own: [...COMMON, own('func', '95:92', valuesAt([0, 2, 3, 14]))],
  dst: [],
  srcs: [[fileBit('imm', '46'), part('type', '43:40', IMMEDIATE_TYPES, isImmediate), immediateBits('127:96', true)]],
};

const LAYOUTS: Record<Format, Layout> = {
  basic: BASIC,
  ternary: TERNARY,
  send: SEND,
  branch: BRANCH,
  sync: SYNC_LAYOUT,
  nop: { own: COMMON, dst: [], srcs: [] },
};

export const OPCODE_BITS: Bits = bits('6:0');
export const COMPACT_BIT: Bits = bits('29');
/** Signed distances in bytes from the branch. */
export const JIP_BITS: Bits = bits('127:96');
export const UIP_BITS: Bits = bits('95:64');

export function layoutOf({ opcode }: Instruction): Layout {
  if (opcode === 'math') return MATH_LAYOUT;
  return opcode === 'bfn' ? BFN_LAYOUT : LAYOUTS[OPCODES[opcode].format];
}

/** How many sources the instruction reads. */
export function sourceCount({ opcode, func }: Instruction): number {
  const { format, arity } = OPCODES[opcode];
  if (opcode === 'math') return func >= MATH.fdiv ? 2 : 1;
  return format === 'branch' ? 0 : arity;
}

/** Why the operands cannot share the bits that a three-source instruction has for them, if they cannot. */
export function ternaryConflict({ dst, srcs }: Instruction): string | undefined {
  if (srcs.some((src) => isFloatType(src.type) !== isFloatType(dst.type))) return 'it mixes floats and integers';
  if (isIndirect(dst) || srcs.some(isIndirect)) return 'it has an indirect operand';
  if (isImmediate(srcs[1])) return 'its middle source is an immediate';
  if (srcs.some((src) => isImmediate(src) && !isWordImmediate(src.type))) return 'an immediate is not 16 bits wide';
}
