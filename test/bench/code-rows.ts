/** Rows on the code that comes out. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { targetFor } from '../../src/hardware/targets.ts';
import { ALL_CASES, CORPUS, runCase } from '../support/corpus.ts';
import { readCHeader } from '../support/read-c-header.ts';
import { meanAndWorst, optionsFor } from './measure.ts';

const { inspect } = await import('unplugin-clc');
const { dispatch, readZebin } = await import('unplugin-clc/sim');

/** Throws unless the kernel gives the expected values. */
function modelsOf(kernel, kernelCase) {
  let cycles = 0;
  const counting = (...args) => {
    const result = dispatch(...args);
    cycles += result.cycles;
    return result;
  };
  const slots = runCase(counting, kernel, kernelCase);
  return { slots, cycles };
}

/** `peerOf` gives the peer's `{ kernel, spills }` for a case. A case where it throws, or computes wrongly, is left out. */
async function compare(cases, platform, abi, peerOf) {
  const pairs = [];
  for (const each of cases) {
    const name = `${each.name} on ${platform}`;
    const { kernel, stats } = (await inspect({ ...optionsFor(each, platform), abi, cache: false })).kernels[
      each.kernel
    ];
    const ours = { ...modelsOf(kernel, each), spills: stats.spills > 0 };
    try {
      const theirs = await peerOf(each);
      pairs.push({ name, ours, peer: { ...modelsOf(theirs.kernel, each), spills: theirs.spills } });
    } catch (error) {
      console.error(`left out ${name}, for the peer's fault: ${error.message.split('\n')[0]}`);
    }
  }
  return pairs;
}

function modelFigures(what, pairs, model, limits) {
  const counts = pairs.map(({ name, ours, peer }) => ({ name, ours: ours[model], peer: peer[model] }));
  return meanAndWorst(what, counts, { unit: model, ...limits });
}

function spillFigure(what, pairs) {
  return { what, ours: pairs.filter(({ ours, peer }) => ours.spills && !peer.spills).length, unit: 'kernels', max: 0 };
}

async function cost({ mesa }) {
  if (!mesa) return [{ what: "Executed cost and spills: skipped without --mesa, a folder of Mesa's headers" }];
  const pairs = [];
  for (const platform of ['adl', 'dg2']) {
    const headerOf = ({ name }) => join(mesa, platform, `${name}.h`);
    const peerOf = (each) => {
      const kernel = readCHeader(readFileSync(headerOf(each), 'utf8'), platform);
      return { kernel, spills: kernel.progData.progSpilled !== 0 };
    };
    const cases = CORPUS.filter((each) => existsSync(headerOf(each)));
    pairs.push(...(await compare(cases, platform, 'mesa', peerOf)));
  }
  return [
    ...modelFigures('Executed cost / Mesa', pairs, 'slots', { max: 0.8, maxWorst: 1.25 }),
    spillFigure("Spills where Mesa's code has none", pairs),
  ];
}

async function intel({ ocloc }) {
  const cases = ALL_CASES.filter(({ fp64, tier }) => !fp64 && tier !== 'fault');
  const limits = ocloc.isCurrent ? { max: 1 } : { max: 0.9, maxWorst: 1.3 };
  const figures = [];
  for (const platform of ocloc.isCurrent ? ['dg2', 'bmg'] : ['adl', 'dg2']) {
    const hasItsWidth = ({ file }) =>
      targetFor(platform).simdWidths.includes(8) || !readFileSync(file, 'utf8').includes('reqd_sub_group_size(8)');
    const pairs = await compare(cases.filter(hasItsWidth), platform, 'zebin', async (each) => {
      const { zebin, spills } = await ocloc.compile(each, platform);
      return { kernel: readZebin(zebin, platform)[each.kernel], spills };
    });
    figures.push(
      ...['slots', 'cycles'].flatMap((model) => modelFigures(`${model} on ${platform} / ocloc`, pairs, model, limits)),
      spillFigure(`Spills on ${platform} where ocloc's code has none`, pairs),
    );
  }
  return figures;
}

export const CODE_ROWS = { cost, intel };
