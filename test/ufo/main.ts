/** `npm run ufo`: every kernel of Debian's `ufo-filters-data` that Intel's `ocloc` compiles, through our compiler. */

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { kernelNames } from '../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { UFO_FOLDER, ufoFiles } from '../support/ufo.ts';

const PLATFORMS = ['adl', 'dg2'];
const work = mkdtempSync(join(tmpdir(), 'clc-ufo-'));

function run(command, ...args) {
  const result = spawnSync(command, args, { cwd: work, encoding: 'utf8' });
  if (result.error) throw new Error(`${command} must be installed`, { cause: result.error });
  return result;
}

/** The kernels that `ocloc` finds in a file, or none if it refuses the file. */
function intelKernels(file) {
  const args = [
    '-file',
    file,
    '-device',
    'dg2',
    '-options',
    `-I ${UFO_FOLDER}`,
    '-output',
    'intel',
    '-output_no_suffix',
  ];
  if (run('ocloc', 'compile', ...args).status !== 0) return [];
  return kernelNames(readSpirv(readFileSync(join(work, 'intel.spv'))));
}

async function validModuleOf(file) {
  const { module } = await compileToSpirv({ files: [file], runtimeFeatures: true });
  writeFileSync(join(work, 'ours.spv'), writeSpirv(module));
  const { status, stderr } = run('spirv-val', 'ours.spv');
  if (status !== 0) throw new Error(`spirv-val: ${stderr}`);
  return module;
}

const files = ufoFiles();
const counts = { files: 0, compiled: 0, failed: 0 };
for (const file of files) {
  const kernels = intelKernels(file);
  if (kernels.length === 0) continue;
  counts.files++;
  const module = validModuleOf(file);
  for (const kernel of kernels) {
    try {
      for (const platform of PLATFORMS) compileFor(await module, kernel, platform, { abi: 'zebin', validate: true });
      counts.compiled++;
    } catch (error) {
      counts.failed++;
      console.log(`FAIL ${basename(file)} ${kernel}: ${error.message}`);
    }
  }
}
rmSync(work, { recursive: true });
console.log(`ocloc compiles kernels in ${counts.files} of ${files.length} files`);
console.log(`${counts.compiled} compiled for ${PLATFORMS.join(' and ')}, ${counts.failed} failed`);
if (counts.failed > 0 || counts.compiled === 0) process.exitCode = 1;
