import { sep } from 'node:path';
import { badInput } from '../support/errors.ts';

/** No spelling of these means the same to make and ninja, and in make `;` would start a command. */
const UNWRITABLE = /[\p{Cc};|]|\\$/u;

function escapePath(path: string): string {
  const forward = path.replaceAll(sep, '/');
  if (UNWRITABLE.test(forward)) throw badInput(`a depfile cannot hold the path ${JSON.stringify(path)}`);
  // The colon of a Windows drive stays as it is. Backslashes are special only before an escaped character.
  return forward.replace(/(\\*)([ #]|(?<!^[A-Za-z]):)/g, '$1$1\\$2').replaceAll('$', '$$$$');
}

/** One rule in the syntax of `cc -MD`, which make, ninja and meson read. */
export function depfile(targets: string[], dependencies: string[]): string {
  const lines = [`${targets.map(escapePath).join(' ')}:`, ...dependencies.map(escapePath)];
  return `${lines.join(' \\\n  ')}\n`;
}
