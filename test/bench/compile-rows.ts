/** Rows on the time and memory that compiling takes. */

import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageFile } from '../../src/support/package-file.ts';
import { CORPUS } from '../support/corpus.ts';
import { UFO_FOLDER, ufoFiles } from '../support/ufo.ts';
import { writeTree } from '../support/write-tree.ts';
import { emptyFolder, geometricMean, meanAndWorst, median, medianMs, optionsFor, run, scenario } from './measure.ts';

/** ocloc has no doubles for these GPUs. */
const SHARED = CORPUS.filter(({ fp64 }) => !fp64);
const SAMPLE = SHARED.filter((_, i) => i % 5 === 0);
const BLIT = CORPUS.find(({ name }) => name === 'blit');
const ONE_WORKER = { CLC_WORKERS: '1' };

async function againstOcloc(ocloc, cases, ours) {
  const theirs = [];
  for (const each of cases) theirs.push(await ocloc.ms(each));
  return { ours: geometricMean(ours), peer: geometricMean(theirs), unit: 'ms' };
}

const WARM_TARGETS = { unit: 'ms', max: 0.25, maxWorst: 1 };

async function warm({ ocloc }) {
  const { result } = await scenario('oneByOne', { jobs: SHARED.map((each) => optionsFor(each)), rounds: 3 });
  const pairs = [];
  for (const [i, each] of SHARED.entries()) {
    const peer = await ocloc.ms(each).catch(() => console.error(`left out, as ocloc fails on it: ${each.name}`));
    if (peer) pairs.push({ name: each.name, ours: median(result.times[i]), peer });
  }
  return meanAndWorst('Warm, uncached compile / ocloc', pairs, WARM_TARGETS);
}

/** The process has compiled the corpus, and then meets each file once. */
async function unseen({ ocloc }) {
  const sources = [];
  for (const file of ufoFiles()) {
    const source = { file, options: [`-I${UFO_FOLDER}`] };
    // Some files are only parts, or need macros from their host.
    const theirs = await ocloc.compile(source).catch(() => undefined);
    if (theirs && /\b(__)?kernel\b/.test(readFileSync(file, 'utf8'))) sources.push({ ...source, peer: theirs.ms });
  }
  const jobs = [...SHARED, ...sources].map((each) => ({ ...optionsFor(each), abi: 'zebin' }));
  const times = (await scenario('oneByOne', { jobs, rounds: 1 })).result.times.slice(SHARED.length);
  const pairs = sources.map(({ file, peer }, i) => ({ name: basename(file), ours: times[i][0], peer }));
  return meanAndWorst("First compile of each of ufo's files, warm / ocloc", pairs, WARM_TARGETS);
}

async function corpus({ ocloc }) {
  const env = { CLC_WORKERS: '2' };
  const kernels = SHARED.map(({ name, file, options }) => ({ name, files: file, flags: options }));
  const config = JSON.stringify({ platform: 'dg2', outputs: ['module'], kernels });
  const generate = () => {
    const cwd = writeTree(emptyFolder(), { 'clc.config.json': config });
    return run(process.execPath, [packageFile('dist/clc.js'), 'generate'], { cwd, env });
  };
  const command = await medianMs(generate);
  const api = await medianMs(() => scenario('allAtOnce', { jobs: SHARED.map((each) => optionsFor(each)) }, env));
  const queue = [...SHARED];
  const drain = async () => {
    while (queue.length > 0) await ocloc.compile(queue.shift());
  };
  const start = performance.now();
  await Promise.all([drain(), drain()]);
  const against = { peer: performance.now() - start, unit: 'ms', max: 0.5 };
  return [
    { what: 'Whole corpus, cold `clc generate` / ocloc two at a time', ours: command, ...against },
    { what: 'Whole corpus, cold, through the API / ocloc two at a time', ours: api, ...against },
  ];
}

async function cold({ ocloc }) {
  const ours = [];
  for (const { file, kernel, options } of SAMPLE) {
    const args = [packageFile('dist/intel_clc.js'), '-p', 'dg2', '-e', kernel, '-i', file, '--', ...options];
    ours.push(await medianMs(() => run(process.execPath, args)));
  }
  return [
    {
      what: `Cold intel_clc process (${SAMPLE.length} kernels) / ocloc`,
      ...(await againstOcloc(ocloc, SAMPLE, ours)),
      max: 2,
    },
  ];
}

async function save({ ocloc }) {
  const root = writeTree(emptyFolder(), {
    'blit.cl': readFileSync(BLIT.file),
    'main.js': "import './blit.cl?platform=dg2';",
  });
  const { result } = await scenario('saveToModule', { root, rounds: 41 });
  const saves = { 'saves 1-11': result.slice(0, 11), 'saves 12-41': result.slice(11) };
  const figures = [];
  for (const [which, times] of Object.entries(saves)) {
    const what = `Save to updated module in Vite dev, blit.cl, ${which} / ocloc`;
    figures.push({ what, ...(await againstOcloc(ocloc, [BLIT], [median(times)])), max: 0.25 });
  }
  return figures;
}

async function build() {
  const imports = SAMPLE.map(
    ({ name, kernel }, i) => `export { ${kernel} as k${i} } from './${name}.cl?platform=dg2';\n`,
  );
  const app = (plugin, main) => ({
    ...Object.fromEntries(SAMPLE.map(({ name, file }) => [`${name}.cl`, readFileSync(file)])),
    'index.html': '<script type="module" src="/main.js"></script>',
    'main.js': "import * as kernels from './kernels.js';\nconsole.log({ ...kernels });",
    'kernels.js': main,
    'vite.config.mjs': plugin,
  });
  const plugin = "import clc from 'unplugin-clc/vite';\nexport default { plugins: [clc()] };";
  const folders = [app(plugin, imports.join('')), app('export default {};', 'export const k0 = 0;')].map((files) =>
    writeTree(emptyFolder(), files),
  );
  mkdirSync(join(folders[0], 'node_modules'));
  symlinkSync(packageFile('.'), join(folders[0], 'node_modules/unplugin-clc'));
  const env = { CLC_CACHE_DIR: emptyFolder() };
  const vite = (cwd) => run(process.execPath, [packageFile('node_modules/vite/bin/vite.js'), 'build'], { cwd, env });
  const times = [[], []];
  for (let round = 0; round < 10; round++)
    for (const [i, folder] of folders.entries()) times[i].push((await vite(folder)).ms);
  const [ours, peer] = times.map((each) => median(each.slice(1))); // The first round fills the cache.
  return [
    {
      what: `Warm vite build with ${SAMPLE.length} kernels / without kernels or plugin`,
      ours,
      peer,
      unit: 'ms',
      max: 1.3,
    },
  ];
}

async function clang() {
  const names = ['a', 'b', 'c'];
  const source = names.map((name, i) => `kernel void ${name}(global int *out) { *out = ${i}; }\n`).join('');
  const files = [join(writeTree(emptyFolder(), { 'three.cl': source }), 'three.cl')];
  const jobs = ['adl', 'dg2', 'mtl'].flatMap((platform) =>
    names.map((entry) => ({ files, platform, entry, cache: false })),
  );
  const { result } = await scenario('clangRuns', { jobs });
  return [{ what: 'Runs of clang for 3 kernels on 3 platforms, no cache', ours: result, unit: 'runs', max: 1 }];
}

const SHAPES = {
  'straight-line': (i) => `a = rotate(a ^ b, ${(i % 31) + 1}u) * ${2 * i + 3}u; b += a >> ${(i % 13) + 1};`,
  'many blocks': (i) => `if (a & ${1 << (i % 30)}) { b += data[a % 1024]; data[b % 1024] = a + ${i}; } a = a * 33 + b;`,
};

async function scale() {
  const figures = [];
  for (const [shape, statement] of Object.entries(SHAPES)) {
    const runs = [];
    for (const count of [1500, 150]) {
      const body = Array.from({ length: count }, (_, i) => statement(i)).join('\n');
      const source = `kernel void k(global uint *data) {\nuint a = get_global_id(0), b = data[a];\n${body}\ndata[get_global_id(0)] = a + b;\n}`;
      const large = { files: [join(writeTree(emptyFolder(), { 'k.cl': source }), 'k.cl')], platform: 'dg2' };
      runs.push((await scenario('oneByOne', { jobs: [optionsFor(BLIT), large], rounds: 3 })).result);
    }
    const pair = (pick) => ({ ours: pick(runs[0]), peer: pick(runs[1]) });
    figures.push(
      { what: `10 times larger, ${shape}: time`, ...pair(({ times }) => median(times[1])), unit: 'ms', max: 15 },
      {
        what: `10 times larger, ${shape}: peak memory`,
        ...pair(({ peakMegabytes }) => peakMegabytes),
        unit: 'MB',
        max: 12,
      },
    );
  }
  return figures;
}

async function memory() {
  const { result } = await scenario('allAtOnce', { jobs: CORPUS.map((each) => optionsFor(each)) }, ONE_WORKER);
  return [{ what: 'Peak memory for the corpus, one worker', ours: result.peakMegabytes, unit: 'MB', max: 700 }];
}

async function recompiles() {
  const { result } = await scenario('residentAfterEach', {
    options: { ...optionsFor(BLIT), cache: false },
    rounds: 1000,
  });
  const [ours, peer] = [result.slice(800), result.slice(200, 400)].map((range) => Math.max(...range));
  return [{ what: 'Memory over recompiles 801-1000 / 201-400', ours, peer, unit: 'MB', max: 1.1 }];
}

export const COMPILE_ROWS = { warm, unseen, corpus, cold, save, build, clang, scale, memory, recompiles };
