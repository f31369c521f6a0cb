// npm run fuzz:spirv [-- --count 200 --seed 0 --only a,b] [FILE.spv...]
// Compiles mutants of each corpus kernel, or of each file. Every one must compile or get a CompileError, and soon.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runInNewContext } from 'node:vm';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { CORPUS } from '../support/corpus.ts';
import { compileMutant } from './mutants.ts';

const HANG_MS = 60_000;

const { values: options, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '200' },
    seed: { type: 'string', default: '0' },
    only: { type: 'string' },
  },
});

const chosen = CORPUS.filter(({ name }) => options.only?.split(',').includes(name) ?? true);
const counts = { compiled: 0, refused: 0, failed: 0 };
for (const file of files.length > 0 ? files : chosen.map((each) => each.file)) {
  const module = file.endsWith('.spv')
    ? readSpirv(readFileSync(file))
    : (await compileToSpirv({ files: [file], fp64: true })).module;
  for (let i = 0; i < Number(options.count); i++) {
    const seed = Number(options.seed) + i;
    try {
      counts[runInNewContext('run()', { run: () => compileMutant(module, seed) }, { timeout: HANG_MS })]++;
    } catch (error) {
      counts.failed++;
      console.log(`FAIL ${file}, seed ${seed}: ${error.stack.split('\n').slice(0, 8).join('\n')}`);
    }
  }
}
console.log(`${counts.compiled} compiled, ${counts.refused} refused, ${counts.failed} failed`);
process.exitCode = counts.failed > 0 ? 1 : 0;
