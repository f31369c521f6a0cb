/** The simulator beside plain JavaScript and beside Oclgrind. All are processor times, which a busy machine changes least. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORPUS } from '../support/corpus.ts';
import { isInstalled } from '../support/tools.ts';
import { emptyFolder, median, optionsFor, run, scenario } from './measure.ts';
import { SIMULATED_LAUNCHES } from './simulated-launches.js';

const MAX_OVER_JAVASCRIPT = { blit: 100, sgemm_tiled: 15, mandelbrot: 15 };

function oclgrindArgument({ layout }, value) {
  const size = ArrayBuffer.isView(value) ? value.byteLength : layout.size;
  return `<size=${size} ${layout.scalar}> ${ArrayBuffer.isView(value) ? value.join(' ') : [value].flat().join(' ')}`;
}

/** Without the time that it takes to start, compile and run one work-group. */
async function oclgrindMs({ file, kernel }, declared, { global, local = [256, 1], args }) {
  const msFor = async (size) => {
    const script = join(emptyFolder(), 'launch.sim');
    const sizes = [size, local].map((each) => `${each.join(' ')} 1`);
    const lines = [file, kernel, ...sizes, ...declared.map((arg) => oclgrindArgument(arg, args[arg.name]))];
    writeFileSync(script, `${lines.join('\n')}\n`);
    const timed = 'TIMEFORMAT="%U %S"; { time oclgrind-kernel --num-threads 1 "$0"; } 2>&1';
    const { stdout } = await run('bash', ['-c', timed, script]);
    if (!/^[\d.]+ [\d.]+\n$/.test(stdout)) throw new Error(`Oclgrind: ${stdout.slice(0, 500)}`);
    return stdout.split(' ').reduce((ms, seconds) => ms + 1000 * Number(seconds), 0);
  };
  return (await msFor(global)) - (await msFor(local));
}

async function figuresOf(name) {
  const each = CORPUS.find((candidate) => candidate.name === name);
  const options = optionsFor(each);
  // With the kernel cached, V8 is not optimising clang in the background while the simulator is timed.
  const env = { CLC_CACHE_DIR: emptyFolder() };
  await scenario('allAtOnce', { jobs: [options] }, env);
  const { result } = await scenario('simulate', { options, name, rounds: 25 }, env);
  const { launch } = SIMULATED_LAUNCHES[name]();
  const what = `Simulated ${launch.global.join(' × ')} ${name}`;
  const ours = { ours: median(result.simulated), unit: 'ms' };
  return [
    { what: `${what} / a JavaScript loop`, ...ours, peer: median(result.plain), max: MAX_OVER_JAVASCRIPT[name] },
    isInstalled('oclgrind-kernel')
      ? { what: `${what} / Oclgrind`, ...ours, peer: await oclgrindMs(each, result.args, launch), max: 0.1 }
      : { what: `${what} / Oclgrind: skipped, as it is not installed` },
  ];
}

async function simulator() {
  const figures = [];
  for (const name of Object.keys(SIMULATED_LAUNCHES)) figures.push(...(await figuresOf(name)));
  return figures;
}

export const SIMULATOR_ROWS = { simulator };
