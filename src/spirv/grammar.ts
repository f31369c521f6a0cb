import * as enums from './enums.ts';
import { INSTRUCTION_LAYOUTS, type Layouts, MASK_KINDS, OPENCL_STD_LAYOUTS, PARAMETER_LAYOUTS } from './layouts.ts';
import { Op } from './op.ts';
import { OpenCLStd } from './opencl-std.ts';

export type EnumKind = keyof typeof enums;

export type OperandKind =
  | EnumKind
  | 'id'
  | 'word'
  | 'string'
  | 'number' // As wide as the instruction's type.
  | 'case' // A literal as wide as the selector, then a label.
  | 'member' // A struct's id, then a member's index.
  | 'extended' // An instruction of an extended set, which decides the operands after it.
  | 'opcode'; // A core opcode, likewise.

export interface OperandLayout {
  readonly kind: OperandKind;
  readonly optional: boolean;
  readonly repeated: boolean;
}

export interface Syntax {
  readonly name: string;
  readonly hasType: boolean;
  readonly hasResult: boolean;
  readonly operands: readonly OperandLayout[];
}

function parseOperand(token: string): OperandLayout {
  const kind = token.replace(/[?*]$/, '') as OperandKind;
  return { kind, optional: kind !== token, repeated: token.endsWith('*') };
}

function parseLayouts(layouts: Layouts, numbers: Readonly<Record<string, number>>): Map<number, Syntax> {
  const syntaxes = new Map<number, Syntax>();
  for (const [layout, names] of Object.entries(layouts)) {
    const tokens = layout.split(' ').filter(Boolean);
    const [hasType, hasResult] = [tokens.includes('type'), tokens.includes('result')];
    const operands = tokens.slice(Number(hasType) + Number(hasResult)).map(parseOperand);
    for (const name of names.split(/\s+/)) syntaxes.set(numbers[name], { name, hasType, hasResult, operands });
  }
  return syntaxes;
}

export const INSTRUCTIONS: ReadonlyMap<number, Syntax> = parseLayouts(INSTRUCTION_LAYOUTS, Op);
export const OPENCL_STD_INSTRUCTIONS: ReadonlyMap<number, Syntax> = parseLayouts(OPENCL_STD_LAYOUTS, OpenCLStd);

const enumerations = new Map<EnumKind, Map<number, Syntax>>();

/** The enumerants of a kind by value, each with the operands that follow it. */
export function enumerantsOf(kind: EnumKind): ReadonlyMap<number, Syntax> {
  let enumerants = enumerations.get(kind);
  if (!enumerants) {
    // biome-ignore lint/performance/noDynamicNamespaceImportAccess: the grammar needs every enumeration.
    const values = enums[kind];
    enumerants = parseLayouts({ '': Object.keys(values).join(' '), ...PARAMETER_LAYOUTS[kind] }, values);
    enumerations.set(kind, enumerants);
  }
  return enumerants;
}

export function isMask(kind: EnumKind): boolean {
  return MASK_KINDS.includes(kind);
}

/** The set bits of a mask, lowest first, which is also the order of their operands. */
export function bitsOf(mask: number): number[] {
  const bits: number[] = [];
  for (let rest = mask; rest !== 0; rest &= rest - 1) bits.push((rest & -rest) >>> 0);
  return bits;
}

/** Such as "OpIAdd", or "opcode 5123" for one that the grammar lacks. */
export function opName(opcode: number): string {
  const syntax = INSTRUCTIONS.get(opcode);
  return syntax ? `Op${syntax.name}` : `opcode ${opcode}`;
}

/** Such as "CrossWorkgroup" or "Volatile|Aligned"; a value that the grammar lacks is shown as its number. */
export function enumName(kind: EnumKind, value: number): string {
  const parts = isMask(kind) && value !== 0 ? bitsOf(value) : [value];
  return parts.map((part) => enumerantsOf(kind).get(part)?.name ?? part).join('|');
}
