/** Rows on the code that comes out. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORPUS, runCase } from '../support/corpus.ts';
import { readCHeader } from '../support/read-c-header.ts';
import { geometricMean, optionsFor } from './measure.ts';

async function compareWithMesa(folder) {
  const [{ compile }, { dispatch }] = await Promise.all([import('unplugin-clc'), import('unplugin-clc/sim')]);
  const pairs = [];
  for (const platform of ['adl', 'dg2']) {
    for (const each of CORPUS) {
      const header = join(folder, platform, `${each.name}.h`);
      if (!existsSync(header)) continue;
      const measure = (kernel) => ({
        slots: runCase(dispatch, kernel, each),
        spills: kernel.progData.progSpilled !== 0,
      });
      const name = `${each.name} on ${platform}`;
      const ours = measure((await compile({ ...optionsFor(each, platform), cache: false })).kernels[each.kernel]);
      try {
        pairs.push({ name, ours, peer: measure(readCHeader(readFileSync(header, 'utf8'), platform)) });
      } catch {
        console.error(`left out ${name}: Mesa's binary does not give the expected values`);
      }
    }
  }
  return pairs;
}

async function cost({ mesa }) {
  if (!mesa) return [{ what: "Executed cost and spills: skipped without --mesa, a folder of Mesa's headers" }];
  const pairs = await compareWithMesa(mesa);
  const [ours, peer] = ['ours', 'peer'].map((side) => geometricMean(pairs.map((pair) => pair[side].slots)));
  const [worst] = pairs.toSorted((a, b) => b.ours.slots / b.peer.slots - a.ours.slots / a.peer.slots);
  const spilling = pairs.filter((pair) => pair.ours.spills && !pair.peer.spills);
  return [
    { what: `Executed cost (${pairs.length} binaries) / Mesa`, ours, peer, unit: 'slots', max: 0.8 },
    {
      what: `Worst executed cost (${worst.name}) / Mesa`,
      ours: worst.ours.slots,
      peer: worst.peer.slots,
      unit: 'slots',
      max: 1.25,
    },
    { what: "Spills where Mesa's code has none", ours: spilling.length, unit: 'kernels', max: 0 },
  ];
}

export const CODE_ROWS = { cost };
