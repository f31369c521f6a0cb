// Measurements that need a fresh process with the built package, and no TypeScript loader:
//   node scenarios.js NAME JSON_INPUT
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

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

  async simulateBlit({ options, side, rounds }) {
    const { dispatch } = await import('unplugin-clc/sim');
    const { blit } = (await compile(options)).kernels;
    const [src, dst] = [Uint32Array.from({ length: side * side }, (_, i) => i), new Uint32Array(side * side)];
    const args = { src, dst, src_pitch: side, dst_pitch: side, width: side, height: side };
    const copyPixel = (x, y) => {
      if (x < args.width && y < args.height) dst[y * args.dst_pitch + x] = src[y * args.src_pitch + x];
    };
    const plainLoop = () => {
      for (let y = 0; y < side; y++) for (let x = 0; x < side; x++) copyPixel(x, y);
    };
    const times = { simulated: [], plain: [] };
    for (let round = 0; round < rounds; round++) {
      times.simulated.push(await timed(() => dispatch(blit, { global: [side, side], args })));
      times.plain.push(await timed(plainLoop));
    }
    return times;
  },
};

console.log(JSON.stringify(await SCENARIOS[process.argv[2]](JSON.parse(process.argv[3]))));
