/** Checks for options that arrive from outside the type system: JavaScript callers, queries and config files. */

import { inspect } from 'node:util';
import { C_IDENTIFIER } from '../../support/c-identifier.ts';
import { badInput, type CompileError } from '../../support/errors.ts';

/** Returns the value in its normal form, or throws a `CompileError` that calls it `name`. */
export type Check<T> = (value: unknown, name: string) => T;

export function expected(what: string, value: unknown, name: string): CompileError {
  const shown = inspect(value, { depth: 0, maxStringLength: 80, maxArrayLength: 4, breakLength: Infinity });
  return badInput(`${name} must be ${what}, not ${shown}`);
}

export function satisfying<T>(what: string, accepts: (value: unknown) => boolean): Check<T> {
  return (value, name) => {
    if (!accepts(value)) throw expected(what, value, name);
    return value as T;
  };
}

export function matching(what: string, pattern: RegExp): Check<string> {
  return satisfying(what, (value) => typeof value === 'string' && pattern.test(value));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const text: Check<string> = matching('a non-empty string', /^[^\0]+$/);
export const flag: Check<boolean> = satisfying('true or false', (value) => typeof value === 'boolean');
export const identifier: Check<string> = matching('a C identifier', C_IDENTIFIER);

export function oneOf<const T>(choices: readonly T[]): Check<T> {
  return satisfying(`one of ${choices.join(', ')}`, (value) => choices.includes(value as T));
}

export function orFalse<T>(check: Check<T>): Check<T | false> {
  return (value, name) => (value === false ? false : check(value, name));
}

/** A single value stands for a list of one. */
export function listOf<T>(check: Check<T>): Check<T[]> {
  return (value, name) =>
    Array.isArray(value) ? Array.from(value, (item, i) => check(item, `${name}[${i}]`)) : [check(value, name)];
}

/** A list, or the same in one string with commas. */
export function namesOf<T>(check: Check<T>): Check<T[]> {
  return (value, name) =>
    listOf(check)(typeof value === 'string' && value.includes(',') ? value.split(',') : value, name);
}

export type Checks<T> = { [Key in keyof T]-?: Check<Exclude<T[Key], undefined>> };

/** An object with no keys but these. A key whose value is `undefined` counts as absent. */
export function fields<T>(checks: Checks<T>, required: readonly (keyof T & string)[] = []): Check<T> {
  return (value, name) => {
    if (!isRecord(value)) throw expected('an object', value, name || 'the options');
    const nameOf = (key: string): string => (name ? `${name}.${key}` : key);
    const result: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(value)) {
      if (!Object.hasOwn(checks, key)) {
        throw badInput(`unknown option '${nameOf(key)}'; the options are ${Object.keys(checks).join(', ')}`);
      }
      if (item !== undefined) result[key] = checks[key as keyof T](item, nameOf(key));
    }
    const absent = required.find((key) => !(key in result));
    if (absent) throw badInput(`the option '${nameOf(absent)}' is required`);
    return result as T;
  };
}
