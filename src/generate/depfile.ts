import { sep } from 'node:path';
import { badInput, type CompileError } from '../support/errors.ts';

/** No spelling of these means the same to make and ninja, and in make `;` would start a command. */
const UNWRITABLE = /[\p{Cc};|]|\\$/u;

const unwritable = (path: string): CompileError => badInput(`a depfile cannot hold the path ${JSON.stringify(path)}`);
const hasEquals = (path: string): boolean => path.includes('=');

function escapePath(path: string): string {
  const forward = path.replaceAll(sep, '/');
  if (UNWRITABLE.test(forward)) throw unwritable(path);
  // The colon of a Windows drive stays as it is. Backslashes are special only before an escaped character.
  return forward.replace(/(\\*)([ #]|(?<!^[A-Za-z]):)/g, '$1$1\\$2').replaceAll('$', '$$$$');
}

/** One rule in the syntax of `cc -MD`, which make, ninja and meson read. */
export function depfile(targets: string[], dependencies: string[], separator = ' \\\n  '): string {
  // Make takes `=` in a target or in the first dependency for an assignment, and `!=` for a command to run; and ninja
  // knows no escape for it. Node itself is as true a dependency as any.
  const listed = hasEquals(dependencies[0] ?? '') ? [process.execPath, ...dependencies] : dependencies;
  const assignment = [...targets, ...listed.slice(0, 1)].find(hasEquals);
  if (assignment !== undefined) throw unwritable(assignment);
  const words = [`${targets.map(escapePath).join(' ')}:`, ...listed.map(escapePath)];
  return `${words.join(separator)}\n`;
}
