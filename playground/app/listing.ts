/** Shows lines of code in colour, each tied to the source line that it comes from. */

import type { Line, Stage } from '../protocol.ts';
import { element } from './dom.ts';

/** In each pattern, the name of the group that matches is the token's class. */
const C_TOKENS =
  /(?<comment>\/\/.*|\/\*.*?\*\/)|(?<string>"[^"]*")|(?<keyword>#\w+|\b(?:kernel|global|local|constant|private|const|static|inline|struct|typedef|if|else|for|while|do|switch|case|break|continue|return)\b)|(?<type>\b(?:void|bool|(?:u?(?:char|short|int|long)|half|float|double)\d*|\w+_t)\b)|(?<number>\b\d[\w.]*)/g;

const TOKENS: Record<Stage | 'source', RegExp> = {
  source: C_TOKENS,
  header: C_TOKENS,
  spirv: /(?<comment>^;.*)|(?<string>".*")|(?<keyword>\bOp\w+)|(?<type>%\d+)|(?<number>\b\d[\w.]*)/g,
  nir: /(?<comment>\/\/.*)|(?<keyword>(?<== |^\s*)@?[a-z]\w*)|(?<type>%\d+)|(?<number>\b\d[\w.]*)/g,
  assembly:
    /(?<comment>\/\/.*|\{.*\})|(?<keyword>(?<=^\s*(?:\([^)]*\)\s*)?)[a-z][\w.]*)|(?<type>\b(?:[rg]|acc|f)\d+[.\d]*)|(?<number>\b0x\w+)/g,
};

const TIE_COLORS = 6;

export function renderLines(container: HTMLElement, lines: Line[], language: Stage | 'source'): void {
  const rows = document.createDocumentFragment();
  for (const { text, sourceLine } of lines) {
    const row = element('div', { className: 'line' }, ...highlight(text, TOKENS[language]));
    if (sourceLine) Object.assign(row.dataset, { line: sourceLine, tie: sourceLine % TIE_COLORS });
    rows.append(row);
  }
  container.replaceChildren(rows);
}

function highlight(text: string, tokens: RegExp): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const { 0: token, index, groups } of text.matchAll(tokens)) {
    const className = Object.keys(groups!).find((name) => groups![name] !== undefined);
    parts.push(text.slice(end, index), element('span', { className }, token));
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

/** Marks all that belongs to a source line, and scrolls each listing but `except` to the first of it. */
export function selectSourceLine(line: number, except?: Element): void {
  for (const row of document.querySelectorAll('.selected')) row.classList.remove('selected');
  for (const listing of document.querySelectorAll('.code')) {
    const rows = listing.querySelectorAll<HTMLElement>(`[data-line="${line}"]`);
    for (const row of rows) row.classList.add('selected');
    if (rows.length > 0 && listing !== except) listing.scrollTop = rows[0].offsetTop - listing.clientHeight / 4;
  }
}
