/** Shows one buffer or image, in the way that the user chooses. */

import { byId } from '../dom.ts';
import type { Memory } from '../launch/read-launch.ts';
import { picture } from './picture.ts';
import { plot } from './plot.ts';
import { table } from './table.ts';

const VIEWS: Record<string, (memory: Memory) => Node> = { table, plot, picture };

const memorySelect = byId<HTMLSelectElement>('shown');
const viewSelect = byId<HTMLSelectElement>('view');

export interface ViewChoice {
  shown?: string | undefined;
  view?: string | undefined;
}

let choice: ViewChoice = {};
let memories: Memory[] = [];
let firstWritten: Memory | undefined;

function render(): void {
  const memory = memories.find(({ name }) => name === choice.shown) ?? firstWritten ?? memories.at(-1);
  memorySelect.hidden = viewSelect.hidden = !memory;
  byId('memory').replaceChildren();
  if (!memory) return;
  const view = Object.keys(VIEWS).find((name) => name === choice.view) ?? (memory.hasRows ? 'picture' : 'table');
  memorySelect.value = memory.name;
  viewSelect.value = view;
  byId('memory').append(VIEWS[view](memory));
}

/** Unless the user has chosen, the first that the kernel changed is shown. */
export function showMemories(after: Memory[], before: Memory[]): void {
  memories = after;
  firstWritten = after.find(({ bytes }, i) => bytes.some((byte, at) => byte !== before[i].bytes[at]));
  memorySelect.replaceChildren(...after.map(({ name }) => new Option(name, name)));
  render();
}

export function setViewChoice(stored: ViewChoice): void {
  choice = stored;
}

export function onViewChoice(listener: (key: keyof ViewChoice, value: string) => void): void {
  for (const [key, select] of [
    ['shown', memorySelect],
    ['view', viewSelect],
  ] as const) {
    select.addEventListener('change', () => {
      choice[key] = select.value;
      listener(key, select.value);
      render();
    });
  }
}

viewSelect.append(...Object.keys(VIEWS).map((name) => new Option(name)));
