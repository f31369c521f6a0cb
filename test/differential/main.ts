/** `npm run differential -- [--from 0] [--count 200] [--configurations 2] [--shrink FOLDER]`; see docs/simulator.md. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { configurationsOf, findMismatch, nameOf } from './compare.ts';
import { generateSource, generateTree, launchOf } from './generate.ts';
import { OracleError } from './oclgrind.ts';
import { shrink } from './shrink.ts';

const { values: options } = parseArgs({
  options: {
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '200' },
    configurations: { type: 'string', default: '2' },
    shrink: { type: 'string' },
  },
});

const folder = mkdtempSync(join(tmpdir(), 'clc-differential-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

const kindOf = ({ message }) =>
  message
    .split('\n')[0]
    .replace(/0x\w+|\d+|\(.*\)/g, '')
    .slice(0, 60);

async function saveShrunk(seed, mismatch) {
  const source = await shrink(generateTree(seed), async (candidate) => {
    try {
      const found = await findMismatch(candidate, launchOf(seed), [mismatch.configuration], folder);
      return found !== undefined && kindOf(found) === kindOf(mismatch);
    } catch (error) {
      if (error instanceof OracleError) return false;
      throw error;
    }
  });
  const file = join(options.shrink, `${seed}.cl`);
  mkdirSync(options.shrink, { recursive: true });
  writeFileSync(
    file,
    `// Seed ${seed}, ${nameOf(mismatch.configuration)}: ${mismatch.message.split('\n')[0]}\n${source}`,
  );
  console.log(`  shrunk into ${file}`);
}

const totals = { agreed: 0, mismatched: 0, 'refused by Oclgrind': 0 };
for (let seed = Number(options.from), end = seed + Number(options.count); seed < end; seed++) {
  try {
    const configurations = configurationsOf(seed, Number(options.configurations));
    const mismatch = await findMismatch(generateSource(seed), launchOf(seed), configurations, folder);
    totals[mismatch ? 'mismatched' : 'agreed']++;
    if (mismatch) console.log(`seed ${seed}, ${nameOf(mismatch.configuration)}: ${mismatch.message}`);
    if (mismatch && options.shrink) await saveShrunk(seed, mismatch);
  } catch (error) {
    if (!(error instanceof OracleError)) throw error;
    totals['refused by Oclgrind']++;
    console.log(`seed ${seed}: ${error.message}`);
  }
  if (seed % 100 === 99 || seed === end - 1) console.log(`through seed ${seed}:`, totals);
}
process.exitCode = totals.agreed === Number(options.count) ? 0 : 1;
