/** The rows that instruction layouts are made of. Each row both encodes and decodes one field. */

import type { Instruction } from '../instruction.ts';
import type { Operand } from '../operand.ts';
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
  /** What each encoding means, if the field is a table. */
  readonly values: readonly unknown[] | null;
  /** What to tell the user about reserved bits here, if more is known than that they are reserved. */
  readonly advice: string | null;
}

const always = (): boolean => true;

export const BOOLEAN: boolean[] = [false, true];
export const counting = (length: number, step = 1): number[] => Array.from({ length }, (_, i) => i * step);

export function field<Owner>(
  name: string,
  place: string,
  encode: Field<Owner>['encode'],
  decode: Field<Owner>['decode'],
  when: Field<Owner>['when'] = always,
): Field<Owner> {
  return { name, bits: bits(place), when, encode, decode, values: null, advice: null };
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
  const codes = new Map<unknown, number>();
  for (let code = values.length - 1; code >= 0; code--) codes.set(values[code], code);
  return { ...field<Owner>(key, place, (owner) => codes.get(owner[key]) ?? -1, decode, when), values };
}

/** A property of the instruction itself. */
export function own<Key extends keyof Instruction>(
  key: Key,
  place: string,
  values: readonly (Instruction[Key] | undefined)[],
  when?: Field['when'],
): Field {
  return choice<Instruction, Key>(key, place, values, when);
}

/** A property of an operand. */
export function part<Key extends keyof Operand>(
  key: Key,
  place: string,
  values: readonly (Operand[Key] | undefined)[],
  when?: Field<Operand>['when'],
): Field<Operand> {
  return choice<Operand, Key>(key, place, values, when);
}

/** Bits that always hold one value: anything else is a feature that this tool chain does not know. */
export function fixed(name: string, place: string, value: number, when?: Field['when']): Field {
  const decode = (_: Instruction, found: number): boolean => found === value;
  return field(name, place, () => value, decode, when);
}
