/** Whatever a config file, a command line or an options object holds, it is accepted or refused with a reason. */

import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'vitest';
import { getopt, UsageError } from '../../src/cli/getopt.ts';
import { givenSettings, KERNEL_OPTIONS, RUN_OPTIONS, SOURCE_OPTIONS } from '../../src/cli/setting-options.ts';
import { resolveConfig } from '../../src/config/config.ts';
import { loadConfig } from '../../src/config/load-config.ts';
import { settingChecks } from '../../src/config/settings.ts';
import { compile, compileLibrary } from '../../src/entries/index.ts';
import { planJobs } from '../../src/generate/plan-jobs.ts';
import { CompileError } from '../../src/support/errors.ts';
import { storing } from '../driver/fixtures.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

/** `FUZZ_SCALE=50 npx vitest run test/config/fuzz.test.ts` tries fifty times as many inputs. */
const runs = (count) => ({ seed: 1, numRuns: count * Number(process.env.FUZZ_SCALE ?? 1) });

const CONFIG = `{ // Café
  "platform": "adl", "D": { "TILE": 16, "FAST": true }, "includeDirs": ["inc/gpu"], "flags": ["-I", "a", "-w"],
  "kernels": ["blit.cl", { "files": ["a.cl", "b.cl"], "platforms": ["dg2", "mtl"], "prefix": "p" }],
  "libraries": [{ "files": "c.cl", "gfx": 12, "outputs": "nir,header" }],
}`;
const WORDS = [
  'adl',
  'k',
  '8',
  'nir',
  '-I',
  '-D',
  '-include',
  '-DA=1',
  '-w',
  '.',
  '/',
  'k.cl/x',
  'a\\b',
  'x'.repeat(5000),
];
const word = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.string({ unit: 'binary', maxLength: 4 }),
  fc.string({ maxLength: 4 }),
);
const value = fc.oneof(
  fc.anything({ withBigInt: true, withSparseArray: true, withNullPrototype: true, withTypedArray: true, maxDepth: 2 }),
  fc.constantFrom(8, 12, true),
  word,
  fc.array(word, { maxLength: 3 }),
);
const optionsWith = (keys) => fc.dictionary(fc.constantFrom(...keys, '__proto__'), value, { maxKeys: 2 });

async function expectNoCrash(action, refusal = CompileError) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof refusal) || error.message.includes('cannot load the config')) throw error;
  }
}

test('the text of a config file', async () => {
  const folder = tempFolder();
  const edit = fc.tuple(fc.noBias(fc.nat(CONFIG.length)), fc.nat(8), fc.string({ unit: 'binary-ascii', maxLength: 2 }));
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const text = edits.reduce((all, [at, cut, added]) => all.slice(0, at) + added + all.slice(at + cut), CONFIG);
    return expectNoCrash(async () => planJobs(await loadConfig(writeTree(folder, { 'clc.config.json': text }))));
  });
  await fc.assert(property, runs(500));
});

test('the values of a config file', async () => {
  const own = ['files', 'name', 'platforms', 'gfxVersions', 'outputs', 'outDir', 'dts', 'libraries'];
  const settings = optionsWith([...Object.keys(settingChecks('/')), ...own]);
  const property = fc.asyncProperty(settings, settings, (top, entry) => {
    const config = { platform: 'adl', ...top, kernels: [{ files: 'a.cl', ...entry }] };
    return expectNoCrash(() => planJobs(resolveConfig(config, '/p/clc.config.js')));
  });
  await fc.assert(property, runs(2000));
});

test('a command line', async () => {
  const table = { ...KERNEL_OPTIONS, ...SOURCE_OPTIONS, ...RUN_OPTIONS };
  const option = fc.constantFrom('-', '--', '-pD', '--=', ...Object.keys(table).map((name) => `--${name}`));
  const property = fc.asyncProperty(fc.array(fc.oneof(option, word), { maxLength: 5 }), (argv) =>
    expectNoCrash(() => givenSettings(getopt(table, argv)), UsageError),
  );
  await fc.assert(property, runs(2000));
});

test("the API's options", async () => {
  const files = [join(writeTree(tempFolder(), { 'k.cl': storing(1) }), 'k.cl')];
  const cache = tempFolder();
  // Not `cache` or `clang`: any text there is a folder to write or a program to run.
  const keys =
    'files D std includeDirs gfx flags fp64 link timeout readableRoot platform entry emit simd prefix selfContained gfxVersion';
  const property = fc.asyncProperty(optionsWith(keys.split(' ')), async (options) => {
    await expectNoCrash(() => compile({ files, cache, platform: 'adl', ...options }));
    await expectNoCrash(() => compileLibrary({ files, cache, gfxVersion: 12, ...options }));
  });
  await fc.assert(property, runs(400));
});
