/**
 * `npm run differential -- [--from 0] [--count 200] [--seeds 7,9] [--platform adl,dg2] [--per-seed 2] [--all]
 * [--save FOLDER] [--shrink]`; see docs/simulator.md.
 * It runs as a bundle, as tsx's way of naming closures slows the compiler down by half.
 */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { findMismatch } from './compare.ts';
import { allConfigurations, configurationsOf, DEFAULT_PLATFORMS, nameOf } from './configurations.ts';
import { generateSource, generateTree } from './generate.ts';
import { remoteJudges } from './judges.ts';
import { launchOf } from './launch.ts';
import { OracleError } from './oclgrind.ts';
import { shrink } from './shrink.ts';
import { times } from './syntax.ts';

const { values: options } = parseArgs({
  options: {
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '200' },
    seeds: { type: 'string' },
    platform: { type: 'string', default: DEFAULT_PLATFORMS.join() },
    'per-seed': { type: 'string', default: '2' },
    all: { type: 'boolean', default: false },
    save: { type: 'string', default: join(tmpdir(), 'clc-mismatches') },
    shrink: { type: 'boolean', default: false },
  },
});

const platforms = options.platform.split(',');
const perSeed = Number(options['per-seed']);
if (!(perSeed >= 1)) throw new Error('--per-seed needs a count of platforms');
const judges = remoteJudges();
const folder = mkdtempSync(join(tmpdir(), 'clc-differential-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

const headline = ({ message }) => message.split('\n')[0];
const kindOf = (mismatch) =>
  headline(mismatch)
    .replace(/0x\w+|\d+|\(.*\)/g, '')
    .slice(0, 60);

function shrunkSource(seed, mismatch) {
  return shrink(generateTree(seed), async (candidate) => {
    try {
      const found = await findMismatch(candidate, launchOf(seed), [mismatch.configuration], folder, judges);
      return found !== undefined && kindOf(found) === kindOf(mismatch);
    } catch (error) {
      if (error instanceof OracleError) return false;
      throw error;
    }
  });
}

/** The file can go into `regressions` as it is. */
async function report(seed, mismatch) {
  const heading = `Seed ${seed}, ${nameOf(mismatch.configuration)}`;
  const file = join(options.save, `${seed}.cl`);
  console.log(`${heading}: ${mismatch.message}`);
  const source = options.shrink ? await shrunkSource(seed, mismatch) : generateSource(seed);
  mkdirSync(options.save, { recursive: true });
  writeFileSync(file, `// ${heading}: ${headline(mismatch)}\n${source}`);
  console.log(`  saved as ${file}`);
}

const seeds = options.seeds?.split(',').map(Number) ?? times(Number(options.count), (i) => Number(options.from) + i);
const totals = { agreed: 0, mismatched: 0, 'refused by Oclgrind': 0 };
for (const [i, seed] of seeds.entries()) {
  try {
    const configurations = options.all ? allConfigurations(platforms) : configurationsOf(seed, platforms, perSeed);
    const mismatch = await findMismatch(generateSource(seed), launchOf(seed), configurations, folder, judges);
    totals[mismatch ? 'mismatched' : 'agreed']++;
    if (mismatch) await report(seed, mismatch);
  } catch (error) {
    if (!(error instanceof OracleError)) throw error;
    totals['refused by Oclgrind']++;
    console.log(`Seed ${seed}: ${error.message}`);
  }
  if (i % 50 === 49 || i === seeds.length - 1) console.log(`through seed ${seed}:`, totals);
}
judges.close();
process.exitCode = totals.agreed === seeds.length ? 0 : 1;
