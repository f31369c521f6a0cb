/** The typed source, and beside it, read-only, the headers that some of its code comes from. */

import { cpp } from '@codemirror/lang-cpp';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { oneDark } from '@codemirror/theme-one-dark';
import { basicSetup, EditorView } from 'codemirror';
import type { LineProfile } from 'unplugin-clc/sim';
import { DRAFT_NAME, type Place } from '../../protocol.ts';
import { byId, element } from '../dom.ts';
import { sampleFile } from '../samples.ts';
import { describeCost, heatGutter, setHeat, withShares } from './heat.ts';
import { marksField, setMarks } from './marks.ts';

export interface Problem extends Place {
  column: number;
  severity: 'error' | 'warning';
  message: string;
}

/** What a compile and a run have learnt of the lines of every file. */
interface Findings {
  /** The lines that have instructions. */
  tied: Place[];
  problems: Problem[];
  faults: Problem[];
  heat: LineProfile[];
}

const NO_FINDINGS: Findings = { tied: [], problems: [], faults: [], heat: [] };

interface Listeners {
  onEdit(source: string): void;
  onCaret(place: Place): void;
}

export class Editor {
  readonly #view = new EditorView({ parent: byId('editor') });
  readonly #listeners: Listeners;
  /** Of the files that are not on show. */
  readonly #states = new Map<string, EditorState>();
  #file = DRAFT_NAME;
  #findings = NO_FINDINGS;
  #selected: Place | undefined;

  constructor(listeners: Listeners) {
    this.#listeners = listeners;
  }

  open(source: string, isReadOnly: boolean): void {
    this.#states.clear();
    this.#file = DRAFT_NAME;
    this.#selected = undefined;
    this.#view.setState(this.#createState(source, isReadOnly));
    this.mark(NO_FINDINGS);
  }

  mark(findings: Partial<Findings>): void {
    this.#findings = { ...this.#findings, ...findings };
    const { problems, faults, heat } = this.#findings;
    const { state } = this.#view;
    const diagnostics = this.#here([...problems, ...faults]).map(({ line, column, severity, message }) => {
      const { from, to, text } = state.doc.line(line);
      return { from: Math.min(from + (column > 0 ? column - 1 : text.search(/\S|$/)), to), to, severity, message };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics), { effects: setHeat.of(this.#here(withShares(heat))) });
    this.#showMarks();
    this.#showTabs();
  }

  /** Shows a line, in whichever file it is. With a column, the caret goes there. */
  reveal(place: Place, column?: number): void {
    this.#selected = place;
    this.#switchTo(place.file);
    if (this.#here([place]).length === 0) return;
    const { from, to } = this.#view.state.doc.line(place.line);
    this.#view.dispatch({ effects: EditorView.scrollIntoView(from, { y: 'center' }) });
    if (column === undefined) return;
    this.#view.dispatch({ selection: { anchor: Math.min(from + Math.max(column - 1, 0), to) } });
    this.#view.focus();
  }

  #here<T extends Place>(places: T[]): T[] {
    return places.filter(({ file, line }) => file === this.#file && line > 0 && line <= this.#view.state.doc.lines);
  }

  #showMarks(): void {
    const tied = [...new Set(this.#here(this.#findings.tied).map(({ line }) => line))];
    const selected = this.#selected?.file === this.#file ? this.#selected.line : undefined;
    this.#view.dispatch({ effects: setMarks.of({ tied, selected }) });
    const costs = this.#here(withShares(this.#findings.heat)).sort((a, b) => b.share - a.share);
    const cost = costs.find(({ line }) => line === selected) ?? costs.at(0);
    byId('cost').textContent = cost ? describeCost(cost) : '';
  }

  #showTabs(): void {
    const named = [
      this.#file,
      ...Object.values(this.#findings)
        .flat()
        .map(({ file }) => file),
    ];
    const files = [DRAFT_NAME, ...new Set(named.filter(sampleFile).sort())];
    const tab = (file: string): HTMLElement =>
      element('button', { ariaPressed: String(file === this.#file), onclick: () => this.#switchTo(file) }, file);
    byId('files').replaceChildren(...(files.length > 1 ? files.map(tab) : []));
  }

  #switchTo(file: string): void {
    const text = sampleFile(file);
    if (file !== this.#file && (file === DRAFT_NAME || text !== undefined)) {
      this.#states.set(this.#file, this.#view.state);
      this.#file = file;
      this.#view.setState(this.#states.get(file) ?? this.#createState(text!, true));
    }
    this.mark({});
  }

  #createState(doc: string, isReadOnly: boolean): EditorState {
    const follow = EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
      if (docChanged) {
        this.#listeners.onEdit(state.doc.toString());
      } else if (selectionSet) {
        this.#selected = { file: this.#file, line: state.doc.lineAt(state.selection.main.head).number };
        this.#listeners.onCaret(this.#selected);
        this.#showMarks();
      }
    });
    const access = [
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({ 'aria-label': 'Kernel source' }),
    ];
    return EditorState.create({
      doc,
      extensions: [
        basicSetup,
        cpp(),
        oneDark,
        EditorView.lineWrapping,
        lintGutter(),
        heatGutter,
        marksField,
        access,
        follow,
      ],
    });
  }
}
