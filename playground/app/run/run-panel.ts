/** The simulator's panel: whether a kernel is running, and what came of it. */

import type { CompiledView } from '../../protocol.ts';
import { byId, element } from '../dom.ts';
import type { Launch } from '../launch/read-launch.ts';
import { showMemories } from '../views/memory-view.ts';
import { type Outcome, startRun, stopRun } from './runner.ts';

const CLOCK_MILLISECONDS = 100;

const panel = byId('result');
let clock: number | undefined;

function setState(state: string, fault = ''): void {
  clearInterval(clock);
  panel.ariaBusy = null;
  byId('run-state').textContent = state;
  byId('fault').textContent = fault;
  byId('stop').hidden = true;
  byId('again').hidden = state !== 'stopped';
}

/** Ends any run and empties the panel, but for the reason. */
export function clearRun(state = '', fault = ''): void {
  stopRun();
  setState(state, fault);
  showMemories([], []);
  byId('printed').textContent = '';
  byId('figures').replaceChildren();
}

export function run({ kernel, stats }: CompiledView, launch: Launch): void {
  setState('running');
  panel.ariaBusy = 'true';
  byId('stop').hidden = false;
  const start = performance.now();
  const seconds = (): string => `${((performance.now() - start) / 1000).toFixed(1)} s`;
  clock = window.setInterval(() => {
    byId('run-state').textContent = `running for ${seconds()}`;
  }, CLOCK_MILLISECONDS);

  startRun({ kernel, launch }, (outcome: Outcome) => {
    if ('fault' in outcome) return clearRun('failed', outcome.fault);
    const { simd, slots, output } = outcome.statistics;
    setState(`ran in ${seconds()}`);
    showMemories(outcome.memories, launch.memories);
    byId('printed').textContent = output;
    const items = launch.global.reduce((all, size) => all * size);
    const { registers, spills, instructions } = stats ?? {};
    showFigures({ SIMD: simd, registers, spills, instructions, 'slots an item': (slots / items).toFixed(1) });
  });
}

function showFigures(figures: Record<string, number | string | undefined>): void {
  const known = Object.entries(figures).filter(([, figure]) => figure !== undefined);
  byId('figures').replaceChildren(
    ...known.map(([name, figure]) => element('div', {}, element('dt', {}, name), element('dd', {}, String(figure)))),
  );
}

byId('stop').addEventListener('click', () => clearRun('stopped'));
