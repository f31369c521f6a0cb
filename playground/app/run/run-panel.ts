/** The simulator's panel: whether a kernel is running, and what came of it. */

import type { Statistics } from 'unplugin-clc/sim';
import type { CompiledView } from '../../protocol.ts';
import { byId, element } from '../dom.ts';
import type { Launch } from '../launch/read-launch.ts';
import type { Editor } from '../source/editor.ts';
import { showMemories } from '../views/memory-view.ts';
import { type Fault, type Job, type Outcome, startRun, stopRun } from './runner.ts';

const panel = byId('result');

function setState(state: string, button?: 'stop' | 'again'): void {
  byId('run-state').textContent = state;
  for (const id of ['stop', 'again']) byId(id).hidden = id !== button;
}

function clearResults(): void {
  panel.ariaBusy = null;
  showMemories([], []);
  byId('printed').textContent = '';
  byId('figures').replaceChildren();
}

function showFault({ message, places }: Fault, editor: Editor): void {
  byId('fault').textContent = message;
  const positions = places.flatMap((place) => [place, ...place.callers]);
  editor.mark({ faults: positions.map((position) => ({ ...position, severity: 'error', message })) });
}

function forgetFindings(editor: Editor): void {
  byId('fault').textContent = '';
  editor.mark({ faults: [], heat: [] });
}

/** Ends any run and empties the panel, but for the reasons. */
export function refuseRun(reasons: string[], editor: Editor): void {
  stopRun();
  clearResults();
  forgetFindings(editor);
  setState(reasons.length > 0 ? 'not run' : '');
  byId('fault').textContent = reasons.join('\n');
}

/** A refused launch is none, and a run that reaches its limit of instructions may be merely long. */
const isBug = ({ kind }: Fault): boolean => kind !== undefined && kind !== 'runaway';

function runPass(activity: string, job: Job): Promise<Outcome> {
  setState(`${activity}…`, 'stop');
  return startRun(job, (progress) => setState(`${activity}: ${Math.floor(100 * progress)}%`, 'stop'));
}

/** The values come first. A `debug` kernel then runs twice more, and more slowly: for its profile, and for its bugs. */
export async function run({ kernel, stats }: CompiledView, launch: Launch, editor: Editor): Promise<void> {
  forgetFindings(editor);
  panel.ariaBusy = 'true';
  const plain = await runPass('running', { kernel, launch, options: {} });
  if ('fault' in plain) {
    clearResults();
    showFault(plain.fault, editor);
    if (!kernel.debug || !isBug(plain.fault)) return setState('failed'); // Else the checker can say more of it.
  } else {
    panel.ariaBusy = null;
    showMemories(plain.memories, launch.memories);
    byId('printed').textContent = plain.statistics.output;
    showFigures(plain.statistics, stats, launch);
    if (!kernel.debug) return setState('ran');
    const profiled = await runPass('profiling', { kernel, launch, options: { profile: true } });
    if ('statistics' in profiled) editor.mark({ heat: profiled.statistics.profile!.lines });
  }
  const checked = await runPass('checking', { kernel, launch, options: { check: true } });
  if ('statistics' in checked) return setState('fault' in plain ? 'failed' : 'no bug found');
  showFault(checked.fault, editor);
  setState(isBug(checked.fault) ? 'found a bug' : 'not checked');
}

function showFigures({ simd, slots, cycles }: Statistics, stats: CompiledView['stats'], { global }: Launch): void {
  const items = global.reduce((all, size) => all * size);
  const { registers, spills, instructions } = stats ?? {};
  const [slotsEach, cyclesEach] = [slots, cycles].map((total) => (total / items).toFixed(1));
  const figures = { SIMD: simd, registers, spills, instructions, 'slots/item': slotsEach, 'cycles/item': cyclesEach };
  const known = Object.entries(figures).filter(([, figure]) => figure !== undefined);
  byId('figures').replaceChildren(
    ...known.map(([name, figure]) => element('div', {}, element('dt', {}, name), element('dd', {}, String(figure)))),
  );
}

byId('stop').addEventListener('click', () => {
  stopRun();
  if (panel.ariaBusy) clearResults(); // They are those of the run before.
  setState('stopped', 'again');
});
