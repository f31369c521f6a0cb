/** Macro expansion, for the operand of a computed `#include`. */

import { LITERAL } from './source-lines.ts';

/** Gives what follows a macro's name in its `#define`, or undefined for a name that is no macro. */
export type MacroLookup = (name: string) => string | undefined;

const TOKEN = new RegExp(`${LITERAL.source}|##|\\w+|\\s+|.`, 'g');
const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [];

/** The arguments of the call whose parenthesis is at `open`, and the index of the one that closes it. */
function readCall(tokens: string[], open: number): { args: string[]; close: number } {
  const args = [''];
  let close = open + 1;
  for (let depth = 0; close < tokens.length && (depth > 0 || tokens[close] !== ')'); close++) {
    const token = tokens[close];
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && depth === 0) args.push('');
    else args[args.length - 1] += token;
  }
  return { args, close };
}

function bindArguments(parameters: string, args: string[]): Map<string, string> {
  const bound = (parameter: string, i: number): [string, string] =>
    parameter === '...' ? ['__VA_ARGS__', args.slice(i).join().trim()] : [parameter, args[i]?.trim() ?? ''];
  return new Map((parameters.match(/\w+|\.\.\./g) ?? []).map(bound));
}

function substitute(body: string, args: Map<string, string>, expand: (text: string) => string): string {
  const tokens = tokensOf(
    body
      .trim()
      .replace(/\s*##\s*/g, '##')
      .replace(/#\s+/g, '#'),
  );
  const replaced = tokens.map((token, i) => {
    const arg = args.get(token);
    if (arg === undefined) return token[0] === '#' ? '' : token;
    if (tokens[i - 1] === '#') return `"${arg}"`;
    return tokens[i - 1] === '##' || tokens[i + 1] === '##' ? arg : expand(arg);
  });
  return replaced.join('');
}

/** `active` holds the macros that are being expanded, which do not expand again. */
export function expandMacros(text: string, lookUp: MacroLookup, active: string[] = []): string {
  const tokens = tokensOf(text);
  let expanded = '';
  for (let i = 0; i < tokens.length; i++) {
    const name = tokens[i];
    const definition = /^[a-z_]/i.test(name) && !active.includes(name) ? lookUp(name) : undefined;
    const [head = '', parameters] = /^\((.*?)\)/.exec(definition ?? '') ?? [];
    const open = tokens[i + 1]?.trim() ? i + 1 : i + 2;
    if (definition === undefined || (head && tokens[open] !== '(')) {
      expanded += name;
      continue;
    }
    const { args, close } = head ? readCall(tokens, open) : { args: [], close: i };
    const expandArgument = (arg: string): string => expandMacros(arg, lookUp, active);
    const body = substitute(definition.slice(head.length), bindArguments(parameters ?? '', args), expandArgument);
    expanded += expandMacros(body, lookUp, [...active, name]);
    i = close;
  }
  return expanded;
}
