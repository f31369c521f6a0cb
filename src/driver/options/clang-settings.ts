/** The settings that stand for clang's arguments, by the same names in the API, a query, a config file and `clc`. */

import { type Check, isRecord, listOf, matching, satisfying } from './schema.ts';

export interface ClangSettings {
  /** Macros: `['TILE=16', 'FAST']` or `{ TILE: 16, FAST: true }`. */
  D?: string | string[] | Record<string, string | number | boolean>;
  /** Folders to search for `#include`. */
  includeDirs?: string | string[];
  /** The OpenCL C version, such as `CL1.2` or `2.0`. */
  std?: string;
  /** More arguments for clang. */
  flags?: string[];
}

export interface CheckedClangSettings extends ClangSettings {
  D?: string[];
  includeDirs?: string[];
}

const checkMacro = matching('NAME or NAME=VALUE, on one line', /^[A-Za-z_]\w*(\([\w\s,.]*\))?(=[^\0\r\n]*)?$/);
const checkMacroValue = satisfying<string | number | boolean>('a string, a number or a boolean', (value) =>
  ['string', 'number', 'boolean'].includes(typeof value),
);

export const checkMacros: Check<string[]> = (value, name) => {
  if (!isRecord(value)) return listOf(checkMacro)(value, name);
  return Object.entries(value).map(([macro, given]) => {
    const body = checkMacroValue(given, `${name}.${macro}`);
    return checkMacro(`${macro}=${typeof body === 'boolean' ? Number(body) : body}`, name);
  });
};

export const checkStd: Check<string> = (value, name) => {
  const given = matching('CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0', /^(cl)?(1\.[012]|[23]\.0)$/i)(value, name);
  return `CL${given.slice(-3)}`;
};

/** The same options, with the other clang settings turned into `flags`. */
export function withFlagsOnly<Options extends CheckedClangSettings>({
  D = [],
  includeDirs = [],
  std,
  flags = [],
  ...others
}: Options): Omit<Options, keyof ClangSettings> & { flags: string[] } {
  const more = [
    std ? `-cl-std=${std}` : [],
    D.map((macro) => `-D${macro}`),
    includeDirs.map((folder) => `-I${folder}`),
  ];
  return { ...others, flags: [...flags, ...more.flat()] };
}
