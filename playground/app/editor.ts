/** A transparent textarea over a coloured copy of its text. */

import { byId } from './dom.ts';
import { renderLines, selectSourceLine } from './listing.ts';

export const sourceInput = byId<HTMLTextAreaElement>('source');
const colored = byId('colored-source');

/** Lines in `tied` have instructions, and lines in `faulty` have errors. */
export function renderSource(tied = new Set<number | undefined>(), faulty = new Set<number>()): void {
  const lines = sourceInput.value
    .split('\n')
    .map((text, i) => ({ text, sourceLine: tied.has(i + 1) ? i + 1 : undefined }));
  renderLines(colored, lines, 'source');
  for (const line of faulty) colored.children[line - 1]?.classList.add('faulty');
}

export function moveCaretTo(line: number, column: number): void {
  const before = sourceInput.value.split('\n').slice(0, Math.max(0, line - 1));
  const offset = before.reduce((sum, text) => sum + text.length + 1, Math.max(0, column - 1));
  sourceInput.focus();
  sourceInput.setSelectionRange(offset, offset);
}

function followCaret(): void {
  const line = sourceInput.value.slice(0, sourceInput.selectionStart).split('\n').length;
  selectSourceLine(line, byId('editor'));
}

sourceInput.addEventListener('input', () => renderSource());
sourceInput.addEventListener('click', followCaret);
sourceInput.addEventListener('keyup', followCaret);
