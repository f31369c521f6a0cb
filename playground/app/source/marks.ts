/** What the editor shows beside the text. It moves with its line while the user types. */

import { type EditorState, type Range, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import { tieColor } from '../listing.ts';

export interface LineMarks {
  /** The lines that have instructions. */
  tied: number[];
  selected: number | undefined;
}

export const setMarks = StateEffect.define<LineMarks>();

function decorations({ doc }: EditorState, { tied, selected }: LineMarks): DecorationSet {
  const ranges = tied.flatMap((line): Range<Decoration> | [] => {
    if (line > doc.lines) return [];
    const attributes = { 'data-tie': tieColor(line), class: line === selected ? 'selected' : '' };
    return Decoration.line({ attributes }).range(doc.line(line).from);
  });
  return Decoration.set(ranges, true);
}

export const marksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, state, changes }) {
    const given = effects.find((effect) => effect.is(setMarks));
    return given ? decorations(state, given.value) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
