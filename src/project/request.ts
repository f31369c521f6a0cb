/** An import of a kernel file, and what its query means. */

import { dirname } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { type ResolvedSettings, resolveSettings } from '../config/settings.ts';
import { badInput } from '../support/errors.ts';

export interface ImportRequest {
  file: string;
  /** Without its `?`. */
  query: string;
}

export const KERNEL_ID: RegExp = /^[^?]+\.(?:cl|spv|CL|SPV)(?:\?|$)/;

/** These ask the bundler for the file itself. */
export const BUNDLER_QUERY: RegExp = /(?:^\??|&)(?:raw|url|inline|no-inline)(?:&|$)/;

/** Splits a specifier or a module id. Returns nothing when the import is not ours to compile. */
export function parseRequest(id: string): ImportRequest | undefined {
  if (!KERNEL_ID.test(id) || id.startsWith('\0')) return undefined;
  const [file, query = ''] = splitAtFirst(id, '?');
  return BUNDLER_QUERY.test(query) ? undefined : { file, query };
}

type KeyKind = 'text' | 'list' | 'number' | 'switch';

const QUERY_KEYS = new Map<string, KeyKind>([
  ['platform', 'text'],
  ['abi', 'text'],
  ['entry', 'text'],
  ['D', 'list'],
  ['link', 'list'],
  ['std', 'text'],
  ['simd', 'number'],
  ['largeBuffers', 'switch'],
  ['debug', 'switch'],
  ['scratchWarnings', 'switch'],
  ['fp64', 'switch'],
  ['prefix', 'text'],
  ['emit', 'text'],
  ['nir', 'switch'],
  ['gfx', 'number'],
]);

const SWITCH_VALUES = new Map<string | undefined, boolean>([
  [undefined, true],
  ['', true],
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

/** Unlike `URLSearchParams`, this keeps a `+`, which `D=N=1+2` needs. Paths start from the kernel's folder. */
export function querySettings({ file, query }: ImportRequest): ResolvedSettings {
  const settings: Record<string, unknown> = {};
  for (const part of query.split('&').filter(Boolean)) {
    const [key, value] = splitAtFirst(part, '=').map((text) => percentDecode(text));
    const kind = QUERY_KEYS.get(key);
    if (!kind) throw badInput(`unknown query key '${key}'; the keys are ${[...QUERY_KEYS.keys()].join(', ')}`);
    if (!value && kind !== 'switch') throw badInput(`the query key '${key}' needs a value`);
    if (kind === 'list') settings[key] = [settings[key] ?? [], value].flat();
    else if (key in settings) throw badInput(`the query key '${key}' is given twice`);
    else settings[key] = typedValue(kind, value);
  }
  return resolveSettings(settings, dirname(file));
}

/** A value of the wrong form stays text, for the check of its setting to refuse. */
function typedValue(kind: KeyKind, value: string): unknown {
  if (kind === 'switch') return SWITCH_VALUES.get(value) ?? value;
  return kind === 'number' && /^\d+$/.test(value) ? Number(value) : value;
}

function splitAtFirst(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

export function requestKey({ file, query }: ImportRequest): string {
  return `${file}?${percentDecode(query)}`;
}
