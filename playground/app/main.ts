import type { Diagnostic } from 'unplugin-clc';
import { COMPILE_PATH, type CompileRequest, type CompileResponse, DRAFT_NAME, type Stage } from '../protocol.ts';
import { byId, element } from './dom.ts';
import { moveCaretTo, renderSource, sourceInput } from './editor.ts';
import { isAdjustable, type RunnableKernel } from './launch.ts';
import { renderLines, selectSourceLine } from './listing.ts';
import { simulate } from './picture.ts';
import { SAMPLES, type Sample } from './samples.ts';

const STAGES: Stage[] = ['spirv', 'nir', 'assembly', 'header'];
const TYPING_PAUSE_MILLISECONDS = 300;

const platformSelect = byId<HTMLSelectElement>('platform');
const simdSelect = byId<HTMLSelectElement>('simd-choice');
const entrySelect = byId<HTMLSelectElement>('entry');

/** Copies, which keep their edits while another sample is open. */
const drafts = structuredClone(SAMPLES);
let draft: Sample;
let compiled: CompileResponse['kernels'] = [];
/** The kernel that made the picture, as text. */
let running: string | undefined;
let pendingCompile: AbortController | undefined;
let typingTimer: number | undefined;

function openSample(index: number): void {
  draft = drafts[index];
  for (const [i, tab] of [...byId('samples').children].entries()) tab.ariaPressed = String(i === index);
  sourceInput.value = draft.source;
  renderSource();
  running = undefined;
  if (draft.source === SAMPLES[index].source) run(draft.kernel);
  compile();
}

async function compile(): Promise<void> {
  pendingCompile?.abort();
  pendingCompile = new AbortController();
  const { signal } = pendingCompile;
  const simd = (Number(simdSelect.value) || undefined) as CompileRequest['simd'];
  byId('status').textContent = 'compiling…';
  const response = await askServer({ source: draft.source, platform: platformSelect.value, simd }, signal);
  if (!signal.aborted) showResponse(response);
}

async function askServer(request: CompileRequest, signal: AbortSignal): Promise<CompileResponse> {
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(COMPILE_PATH, { method: 'POST', headers, body: JSON.stringify(request), signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}; its terminal may say more`);
    return await response.json();
  } catch (error) {
    return { kernels: [], warnings: [], errors: [{ file: '', line: 0, column: 0, message: (error as Error).message }] };
  }
}

function showResponse({ kernels, errors, warnings }: CompileResponse): void {
  const failed = errors.length > 0;
  byId('status').textContent = failed ? 'failed' : 'compiled';
  document.body.classList.toggle('failed', failed);
  byId('diagnostics').replaceChildren(
    ...errors.map((error) => diagnosticRow(error, 'error')),
    ...warnings.map((warning) => diagnosticRow(warning, 'warning')),
  );
  if (failed) {
    renderSource(undefined, new Set(errors.filter(({ file }) => file === DRAFT_NAME).map(({ line }) => line)));
    return;
  }
  compiled = kernels;
  const chosen = entrySelect.value;
  entrySelect.replaceChildren(...kernels.map(({ kernel: { name } }) => new Option(name, name, false, name === chosen)));
  entrySelect.parentElement!.hidden = kernels.length < 2;
  showChosenKernel();
}

function diagnosticRow({ file, line, column, message }: Diagnostic, severity: string): HTMLElement {
  const text = `${line ? `${file}:${line}:${column}: ` : ''}${severity}: ${message}`;
  return element(
    'button',
    { className: severity, onclick: () => file === DRAFT_NAME && moveCaretTo(line, column) },
    text,
  );
}

function showChosenKernel(): void {
  const { kernel, bytes, stages, stats } = compiled[entrySelect.selectedIndex];
  for (const stage of STAGES) renderLines(byId(stage), stages[stage], stage);
  renderSource(
    new Set(
      Object.values(stages)
        .flat()
        .map(({ sourceLine }) => sourceLine),
    ),
  );
  const { simd, registers, spills, instructions } = stats;
  const figures = { simd, registers, spills, instructions, bytes: bytes.length };
  for (const [id, figure] of Object.entries(figures)) byId(id).textContent = String(figure);
  const identity = JSON.stringify([kernel, bytes]);
  if (identity === running) return;
  running = identity;
  run(
    'progData' in kernel ? { ...kernel, code: Uint8Array.from(bytes) } : { ...kernel, zebin: Uint8Array.from(bytes) },
  );
}

function run(kernel: RunnableKernel): void {
  const { values } = draft;
  const controls = kernel.args.filter(isAdjustable).map(({ name, type }) => {
    if (!Object.hasOwn(values, name)) values[name] = 1;
    const input = element('input', {
      type: 'number',
      step: /float|half/.test(type) ? 'any' : '1',
      valueAsNumber: values[name],
    });
    input.addEventListener('input', () => {
      values[name] = input.valueAsNumber || 0;
      simulate({ kernel, values });
    });
    return element('label', {}, name, input);
  });
  byId('arguments').replaceChildren(...controls);
  simulate({ kernel, values });
}

byId('samples').append(
  ...SAMPLES.map(({ kernel }, i) => element('button', { onclick: () => openSample(i) }, kernel.name)),
);
platformSelect.addEventListener('change', compile);
simdSelect.addEventListener('change', compile);
entrySelect.addEventListener('change', showChosenKernel);
sourceInput.addEventListener('input', () => {
  draft.source = sourceInput.value;
  byId('status').textContent = 'edited';
  pendingCompile?.abort();
  clearTimeout(typingTimer);
  typingTimer = window.setTimeout(compile, TYPING_PAUSE_MILLISECONDS);
});
for (const listing of STAGES.map(byId)) {
  listing.addEventListener('click', ({ target }) => {
    selectSourceLine(Number((target as Element).closest<HTMLElement>('.line')?.dataset.line), listing);
  });
}
openSample(0);
