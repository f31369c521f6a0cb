import { createDraft, type Draft, type Texts } from './draft.ts';

const FILES = import.meta.glob<string>('../kernels/*', { query: '?raw', import: 'default', eager: true });

/** The text of a sample, or of a header that a source can include. */
export function sampleFile(name: string): string | undefined {
  return FILES[`../kernels/${name}`];
}

function sample(name: string, values: Texts): [string, Draft] {
  const fields = Object.entries(values).map(([field, text]) => [`${name}/${field}`, text]);
  return [name, createDraft(sampleFile(`${name}.cl`)!, Object.fromEntries(fields))];
}

export const SAMPLES: ReadonlyMap<string, Draft> = new Map([
  sample('blit', { dx: '64', dy: '32' }),
  sample('blur', { radius: '2' }),
  sample('mandelbrot', { cx: '-0.7', cy: '0', span: '3.2', steps: '48' }),
  sample('swirl', { turns: '0.6' }),
  sample('sums', { 'global size': '256', 'local size': '32', 'totals length': '8', 'totals contents': 'zeros' }),
  sample('race', { 'local size': '32' }),
  ['your own', createDraft(sampleFile('own.cl')!)],
]);
