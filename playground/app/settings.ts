/** The toolbar's settings of a compile. */

import type { CompileRequest } from '../protocol.ts';
import { byId } from './dom.ts';
import type { Texts } from './draft.ts';

const form = byId<HTMLFormElement>('settings');
const selects = [...form.querySelectorAll('select')];
const switches = [...form.querySelectorAll('input')];

export const PLATFORMS: string[] = [...byId<HTMLSelectElement>('platform').options].map(({ value }) => value);

/** What is not given, or is no choice here, gets its default. */
export function showSettings(settings: Texts): void {
  form.reset();
  for (const select of selects) {
    if ([...select.options].some(({ value }) => value === settings[select.id])) select.value = settings[select.id];
  }
  for (const box of switches) if (settings[box.id]) box.checked = settings[box.id] === 'on';
}

export function onSetting(listener: (name: string, value: string) => void): void {
  for (const select of selects) select.addEventListener('change', () => listener(select.id, select.value));
  for (const box of switches) box.addEventListener('change', () => listener(box.id, box.checked ? 'on' : 'off'));
}

export function chosenSettings(): Omit<CompileRequest, 'source'> {
  const chosen = (id: string): string => byId<HTMLSelectElement>(id).value;
  return {
    platform: chosen('platform'),
    abi: chosen('abi') as CompileRequest['abi'],
    simd: (Number(chosen('simd')) || undefined) as CompileRequest['simd'],
    fp64: byId<HTMLInputElement>('fp64').checked,
    debug: byId<HTMLInputElement>('debug').checked,
  };
}
