/** Shows lines of code in colour, each tied to the source line that it comes from. */

import { type Line, originOf, type Place, type Stage } from '../protocol.ts';
import { element } from './dom.ts';

/** In each pattern, the name of the group that matches is the token's class. */
const TOKENS: Record<Stage, RegExp> = {
  header: /(?<comment>^ ?\/?\*.*)|(?<string>"[^"]*")|(?<keyword>#\w+|\b(?:static|const|struct)\b)|(?<number>\b\d\w*)/g,
  spirv: /(?<comment>^;.*)|(?<string>".*")|(?<keyword>\bOp\w+)|(?<type>%\d+)|(?<number>\b\d[\w.]*)/g,
  nir: /(?<comment>\/\/.*)|(?<keyword>(?<== |^\s*)@?[a-z]\w*)|(?<type>%\d+)|(?<number>\b\d[\w.]*)/g,
  assembly:
    /(?<comment>\/\/.*|\{.*\})|(?<keyword>(?<=^\s*(?:\([^)]*\)\s*)?)[a-z][\w.]*)|(?<type>\b(?:[rg]|acc|f)\d+[.\d]*)|(?<number>\b0x\w+)/g,
};

const TIE_COLORS = 6;

export const tieColor = (line: number): string => String(line % TIE_COLORS);

export function renderLines(container: HTMLElement, lines: Line[], language: Stage): void {
  const rows = document.createDocumentFragment();
  for (const line of lines) {
    const from = originOf(line);
    const row = element('div', { className: 'line' }, ...highlight(line.text, TOKENS[language]));
    if (from) Object.assign(row.dataset, { ...from, tie: tieColor(from.line) });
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

/** The source line of the row that `target` lies in. */
export function placeOf(target: Element): Place | undefined {
  const { file, line } = target.closest<HTMLElement>('.line')?.dataset ?? {};
  return file === undefined ? undefined : { file, line: Number(line) };
}

/** Marks all that belongs to a source line, and scrolls each listing but `except` to the first of it. */
export function selectPlace({ file, line }: Place, except?: Element): void {
  for (const listing of document.querySelectorAll('.code')) {
    for (const row of listing.querySelectorAll('.selected')) row.classList.remove('selected');
    const rows = listing.querySelectorAll<HTMLElement>(`[data-file="${CSS.escape(file)}"][data-line="${line}"]`);
    for (const row of rows) row.classList.add('selected');
    if (rows.length > 0 && listing !== except) listing.scrollTop = rows[0].offsetTop - listing.clientHeight / 4;
  }
}
