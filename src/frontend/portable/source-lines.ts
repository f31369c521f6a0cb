/** Source as the preprocessor first sees it: lines, some of which are directives. */

import { isUtf8 } from 'node:buffer';
import { decodeText } from '../../support/decode-text.ts';

/** One line, with whatever a backslash or a comment joins to it. */
export interface SourceLine {
  /** As written, with its final newline. */
  readonly text: string;
  /** The numbers of its first physical line, and of the one that follows it. */
  readonly number: number;
  readonly next: number;
  /** Such as `include`; empty when the line is no directive. */
  readonly directive: string;
  /** What follows the directive's name, or else all of the line, without comments. */
  readonly code: string;
}

const SPLICE = /\\[ \t]*\n/g;
export const LITERAL: RegExp = /"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'/g;
const LITERAL_OR_COMMENT = new RegExp(`${LITERAL.source}|/\\*[\\s\\S]*?\\*/|//(?:${SPLICE.source}|.)*`, 'g');
const LINE_END = new RegExp(`${LITERAL_OR_COMMENT.source}|${SPLICE.source}|\\n`, 'g');

/** A driver gets UTF-8, so the literals of a file in another encoding keep their bytes as escapes. */
function decode(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return decodeText(bytes);
  const toOctal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8)}`;
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(LITERAL_OR_COMMENT, (token) => (token[0] === '/' ? token : token.replace(/[\x80-\xff]/g, toOctal)));
}

function lineOf(text: string, number: number): SourceLine {
  const code = text.replace(SPLICE, '').replace(LITERAL_OR_COMMENT, (token) => (token[0] === '/' ? ' ' : token));
  const [head = '', directive = ''] = /^\s*(?:#|%:)\s*(\w+)/.exec(code) ?? [];
  const next = number + text.split('\n').length - 1;
  return { text, number, next, directive, code: code.slice(head.length).trim() };
}

export function sourceLines(bytes: Uint8Array): SourceLine[] {
  // The file's last line must end, even after a backslash, before another file's text follows it.
  const text = `${decode(bytes).replace(/\r\n?/g, '\n').replaceAll('\0', ' ').trimEnd().replace(/\\$/, '\\\n')}\n`;
  const lines: SourceLine[] = [];
  let start = 0;
  for (const { 0: token, index } of text.matchAll(LINE_END)) {
    if (token !== '\n') continue;
    lines.push(lineOf(text.slice(start, index + 1), lines.at(-1)?.next ?? 1));
    start = index + 1;
  }
  return lines;
}

export const opensConditional = ({ directive }: SourceLine): boolean => directive.startsWith('if');
export const endsBranch = ({ directive }: SourceLine): boolean => /^(elif|else$|endif$)/.test(directive);

/** The macro that makes a second inclusion of these lines empty, if there is one. */
export function includeGuard(lines: SourceLine[]): string | undefined {
  const [first, second, ...rest] = lines.filter(({ directive, code }) => directive || code);
  const guard = /^(?:ifndef |if !\s*defined[\s(]+)(\w+)[\s)]*$/.exec(`${first?.directive} ${first?.code}`)?.[1];
  if (!guard || second?.directive !== 'define' || second.code.split(/\s/)[0] !== guard) return undefined;
  let depth = 1;
  for (const line of rest) {
    if (depth === 1 && endsBranch(line)) return line === rest.at(-1) && line.directive === 'endif' ? guard : undefined;
    depth += Number(opensConditional(line)) - Number(line.directive === 'endif');
  }
  return undefined;
}
