/** `npm run corpus:device -- [CASE…]` runs the corpus through `unplugin-clc/device`, on the first OpenCL device. */

import { compile } from 'unplugin-clc';
import { openDevice } from 'unplugin-clc/device';
import { ALL_CASES, checkBuffers, checkOutput, launchOf } from '../support/corpus.ts';
import { printedDuring } from './standard-output.ts';

const names = process.argv.slice(2);
const gpu = await openDevice();
const { name: device, driver, platform } = gpu.info;

async function runCase({ file, options: flags, fp64, kernel: entry, runs }) {
  const code = platform ? { platform } : { platform: 'adl', emit: 'source' };
  const { kernels } = await compile({ files: [file], flags, fp64, entry, abi: 'zebin', ...code });
  const state = {};
  for (const run of runs) {
    const launch = launchOf(run);
    const printed = await printedDuring(() => gpu.dispatch(kernels[entry], { ...launch, state }));
    checkBuffers(run, launch);
    checkOutput(run.output ?? [], printed);
  }
}

const cases = ALL_CASES.filter(({ name }) => names.length === 0 || names.includes(name));
let failed = 0;
for (const each of cases) {
  await runCase(each).catch((error) => {
    failed++;
    console.log(`${each.name}: ${error.message}`);
  });
}
await gpu.close();
console.log(`${cases.length - failed} passed, ${failed} failed, on ${device} with ${driver}`);
process.exitCode = failed > 0 || cases.length === 0 ? 1 : 0;
