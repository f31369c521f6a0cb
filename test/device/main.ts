/** `npm run corpus:device -- [CASE…]` runs the corpus through `unplugin-clc/device`, on the first OpenCL device. */

import { spawnSync } from 'node:child_process';
import { compile } from 'unplugin-clc';
import { openDevice } from 'unplugin-clc/device';
import { ALL_CASES, checkBuffers, checkOutput, launchOf } from '../support/corpus.ts';

const names = process.argv.slice(2);
const isChild = names[0] === '--printing';
const gpu = await openDevice();
const { platform } = gpu.info;

async function runCase({ file, options: flags, fp64, kernel: entry, runs }) {
  const code = platform ? { platform } : { platform: 'adl', emit: 'source' };
  const { kernels } = await compile({ files: [file], flags, fp64, entry, abi: 'zebin', ...code });
  const state = {};
  for (const run of runs) {
    const launch = launchOf(run);
    await gpu.dispatch(kernels[entry], { ...launch, state });
    checkBuffers(run, launch);
  }
}

/** A driver prints to the process's standard output, which only a parent can read. */
function runPrintingCase({ name, runs }) {
  const args = [...process.execArgv, process.argv[1], '--printing', name];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  checkOutput(
    runs.flatMap(({ output }) => output ?? []),
    stdout,
  );
}

async function runAll(cases) {
  let failed = 0;
  for (const each of cases) {
    try {
      await (each.features.includes('printf') ? runPrintingCase(each) : runCase(each));
    } catch (error) {
      failed++;
      console.log(`${each.name}: ${error.message}`);
    }
  }
  console.log(`${cases.length - failed} passed, ${failed} failed, on ${gpu.info.name} with ${gpu.info.driver}`);
  process.exitCode = failed > 0 || cases.length === 0 ? 1 : 0;
}

const chosen = ALL_CASES.filter(({ name }) => names.length === 0 || names.includes(name));
await (isChild ? runCase(chosen[0]) : runAll(chosen));
await gpu.close();
