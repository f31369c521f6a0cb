/** One open draft: it compiles when its source or settings change, and runs when its launch does. */

import { type CompiledView, type CompileResponse, originOf, STAGES } from '../protocol.ts';
import { askServer, openZebin } from './compile.ts';
import { byId, element } from './dom.ts';
import type { Draft } from './draft.ts';
import { Form } from './launch/form.ts';
import { showForm } from './launch/panel.ts';
import { readLaunch } from './launch/read-launch.ts';
import { renderLines } from './listing.ts';
import { refuseRun, run } from './run/run-panel.ts';
import { chosenSettings, showSettings } from './settings.ts';
import type { Editor, Problem } from './source/editor.ts';
import { setViewChoice } from './views/memory-view.ts';

const TYPING_PAUSE_MILLISECONDS = 300;

const entrySelect = byId<HTMLSelectElement>('entry');

export class Session {
  readonly #draft: Draft;
  readonly #editor: Editor;
  #kernel: CompiledView | undefined;
  #pendingCompile: AbortController | undefined;
  #typingTimer: number | undefined;

  constructor(draft: Draft, editor: Editor) {
    this.#draft = draft;
    this.#editor = editor;
    document.body.classList.toggle('binary', draft.zebin !== undefined);
    editor.open(draft.source, draft.zebin !== undefined);
    showSettings(draft.settings);
    this.#show({ kernels: [], errors: [], warnings: [] });
    this.compile();
  }

  close(): void {
    this.#pendingCompile?.abort();
    clearTimeout(this.#typingTimer);
  }

  edit(source: string): void {
    this.close();
    this.#draft.source = source;
    byId('status').textContent = 'edited';
    this.#typingTimer = window.setTimeout(() => this.compile(), TYPING_PAUSE_MILLISECONDS);
  }

  async compile(): Promise<void> {
    this.close();
    this.#pendingCompile = new AbortController();
    const { signal } = this.#pendingCompile;
    const { source, zebin } = this.#draft;
    const settings = chosenSettings();
    byId('status').textContent = 'compiling…';
    const response = zebin ? openZebin(zebin, settings.platform) : await askServer({ source, ...settings }, signal);
    if (signal.aborted) return;
    byId('status').textContent = response.errors.length > 0 ? 'failed' : zebin ? 'opened' : 'compiled';
    this.#show(response);
  }

  setField(name: string, text: string): void {
    this.#draft.fields[`${this.#kernel!.kernel.name}/${name}`] = text;
  }

  launch(): void {
    if (!this.#kernel) {
      showForm([]);
      refuseRun([], this.#editor);
      return;
    }
    const { fields, source } = this.#draft;
    const { name, args } = this.#kernel.kernel;
    const form = new Form(fields, name);
    const launch = readLaunch(form, args, source);
    showForm(form.groups);
    setViewChoice({ shown: fields[`${name}/:shown`], view: fields[`${name}/:view`] });
    if (form.errors.length > 0) refuseRun(form.errors, this.#editor);
    else run(this.#kernel, launch, this.#editor);
  }

  /** After an error nothing of an earlier compile stays on show, where it would pass for this one's. */
  #show({ kernels, errors, warnings }: CompileResponse): void {
    const names = kernels.map(({ kernel }) => kernel.name);
    entrySelect.replaceChildren(
      ...names.map((name) => new Option(name, name, false, name === this.#draft.settings.entry)),
    );
    entrySelect.parentElement!.hidden = names.length < 2;
    this.#kernel = kernels[entrySelect.selectedIndex];

    const stages = this.#kernel?.stages;
    for (const stage of STAGES) renderLines(byId(stage), stages?.[stage] ?? [], stage);
    const problems: Problem[] = [
      ...errors.map((error) => ({ ...error, severity: 'error' as const })),
      ...warnings.map((warning) => ({ ...warning, severity: 'warning' as const })),
    ];
    byId('diagnostics').replaceChildren(...problems.map((problem) => this.#problemRow(problem)));
    this.#editor.mark({
      tied: Object.values(stages ?? {}).flatMap((lines) => lines.flatMap((line) => originOf(line) ?? [])),
      problems,
    });
    this.launch();
  }

  #problemRow(problem: Problem): HTMLElement {
    const { file, line, column, severity, message } = problem;
    const text = `${line ? `${file}:${line}:${column}: ` : ''}${severity}: ${message}`;
    return element('button', { className: severity, onclick: () => this.#editor.reveal(problem, column) }, text);
  }
}
