// npm run fuzz:spirv [-- --count 200 --only a,b] [FILE.spv...]
// Compiles mutants of each corpus kernel, or of each file. Every one must compile or get a CompileError, and soon.

import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runInNewContext } from 'node:vm';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { kernelNames } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { Op } from '../../../src/spirv/op.ts';
import { readSpirv } from '../../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../../src/spirv/write-spirv.ts';
import { feedMutants } from '../../spirv/mutate.ts';
import { compileFor } from '../../support/compile.ts';
import { CORPUS } from '../../support/corpus.ts';

const HANG_MS = 60_000;

const { values: options, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { count: { type: 'string', default: '200' }, only: { type: 'string' } },
});

async function bytesOf(file) {
  if (file.endsWith('.spv')) return readFileSync(file);
  const { module } = await compileToSpirv({ files: [file], fp64: true });
  return writeSpirv({ ...module, instructions: module.instructions.filter(({ opcode }) => opcode !== Op.Line) });
}

function compileAll(bytes, platform) {
  const module = readSpirv(bytes);
  for (const name of kernelNames(module)) compileFor(module, name, platform);
}

const chosen = CORPUS.filter(({ name }) => options.only?.split(',').includes(name) ?? true);
const inputs = files.length > 0 ? files : chosen.map(({ file }) => file);
let compiled = 0;
for (const [i, file] of inputs.entries()) {
  const compile = (bytes) =>
    runInNewContext('run()', { run: () => compileAll(bytes, i % 2 ? 'dg2' : 'adl') }, { timeout: HANG_MS });
  const { accepted, faults } = feedMutants(await bytesOf(file), compile, Number(options.count));
  compiled += accepted;
  for (const fault of faults) console.log(`FAIL ${file}: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
console.log(`${inputs.length * Number(options.count)} mutants, of which ${compiled} compiled`);
