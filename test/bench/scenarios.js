// Measurements that need a fresh process with the built package, and no TypeScript loader:
//   node scenarios.js NAME JSON_INPUT
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SIMULATED_LAUNCHES } from './simulated-launches.js';

const { compile, onProgress } = await import('unplugin-clc');

const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Each round defines a macro of its own, so that nothing could be reused from an earlier one. */
async function roundsOf(options, rounds) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const flags = [...(options.flags ?? []), `-DROUND=${round}`];
    times.push(await timed(() => compile({ ...options, flags, cache: false })));
  }
  return times;
}

function processorMs(action, repeats) {
  const start = process.cpuUsage();
  for (let i = 0; i < repeats; i++) action();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / repeats;
}

const SCENARIOS = {
  async oneByOne({ jobs, rounds }) {
    const times = [];
    for (const options of jobs) times.push(await roundsOf(options, rounds));
    return { times, peakMegabytes: peakMegabytes() };
  },

  async allAtOnce({ jobs }) {
    await Promise.all(jobs.map(compile));
    return { peakMegabytes: peakMegabytes() };
  },

  async refused(options) {
    const error = await compile(options).catch((failure) => failure);
    if (!/limit exceeded/.test(error.message)) throw new Error('it was not refused');
    return error.message;
  },

  async clangRuns({ jobs }) {
    let events = 0;
    onProgress(({ label }) => label.endsWith('.cl') && events++);
    await Promise.all(jobs.map(compile));
    return events / 2; // A step reports when it is queued and when it ends.
  },

  async residentAfterEach({ options, rounds }) {
    const megabytes = [];
    for (let round = 0; round < rounds; round++) {
      await compile({ ...options, flags: [`-DROUND=${round}`] });
      megabytes.push(process.memoryUsage.rss() / 2 ** 20);
    }
    return megabytes;
  },

  async saveToModule({ root, rounds }) {
    const [{ createServer }, { default: clc }] = await Promise.all([import('vite'), import('unplugin-clc/vite')]);
    const server = await createServer({
      root,
      configFile: false,
      logLevel: 'silent',
      plugins: [clc()],
      server: { host: '127.0.0.1', port: 0 },
    });
    await server.listen();
    const load = async () => (await fetch(`${server.resolvedUrls.local[0]}blit.cl?import&platform=dg2`)).text();
    const source = readFileSync(`${root}/blit.cl`, 'utf8');
    const times = [];
    let previous = await load();
    for (let round = 1; round <= rounds; round++) {
      await sleep(300);
      const changed = once(server.watcher, 'change');
      const save = async () => {
        writeFileSync(`${root}/blit.cl`, source.replace('src_pitch + x]', `src_pitch + x] + ${round}`));
        await changed;
        const stale = previous;
        while (previous === stale) previous = await load();
      };
      times.push(await timed(save));
    }
    await server.close();
    return times;
  },

  async simulate({ options, name, rounds }) {
    const { dispatch } = await import('unplugin-clc/sim');
    const kernel = (await compile(options)).kernels[name];
    const { launch, plainLoop } = SIMULATED_LAUNCHES[name]();
    const times = { simulated: [], plain: [] };
    for (let round = 0; round < rounds; round++) {
      times.simulated.push(processorMs(() => dispatch(kernel, launch), 1));
      times.plain.push(processorMs(plainLoop, 20));
    }
    return { ...times, args: kernel.args };
  },
};

console.log(JSON.stringify(await SCENARIOS[process.argv[2]](JSON.parse(process.argv[3]))));
