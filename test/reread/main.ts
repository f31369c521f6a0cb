/**
 * `npm run reread -- [CASE…]` runs the corpus, in each ABI, after Intel's `iga64` has printed our code and assembled it
 * again. `spirv-val` checks the SPIR-V on the way.
 */

import { compile } from 'unplugin-clc';
import { dispatch } from 'unplugin-clc/sim';
import { ALL_CASES, runCase } from '../support/corpus.ts';
import { reread } from '../support/iga.ts';
import { runTool } from '../support/tools.ts';

const PLATFORMS = ['adl', 'dg2', 'mtl'];

async function check(each, platform, abi) {
  const { file, options: flags, fp64, kernel: entry } = each;
  const { kernels, spirv } = await compile({ files: [file], flags, fp64, entry, platform, abi });
  runTool('spirv-val', ['-'], { input: spirv });
  runCase(dispatch, reread(kernels[entry]), each);
}

const names = process.argv.slice(2);
let [passed, failed] = [0, 0];
for (const each of ALL_CASES.filter(({ name }) => names.length === 0 || names.includes(name))) {
  for (const abi of each.tier === 'runtime' ? ['zebin'] : ['mesa', 'zebin']) {
    for (const platform of PLATFORMS) {
      try {
        await check(each, platform, abi);
        passed++;
      } catch (error) {
        failed++;
        console.log(`${each.name} on ${platform} with abi=${abi}: ${error.message}`);
      }
    }
  }
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
