import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { findMismatch } from './compare.ts';
import { allConfigurations, configurationsOf, nameOf } from './configurations.ts';
import { generateSource, generateTree } from './generate.ts';
import { launchOf } from './launch.ts';
import { shrink } from './shrink.ts';
import { times } from './syntax.ts';

const SEEDS = times(24, Number);
const TOOLS = ['oclgrind-kernel', 'iga64'];
const REGRESSIONS = new URL('regressions/', import.meta.url);

test('the seeds below go through every configuration', () => {
  const used = SEEDS.flatMap((seed) => configurationsOf(seed));
  expect(new Set(used.map(nameOf))).toEqual(new Set(allConfigurations().map(nameOf)));
});

for (const seed of SEEDS) {
  oracleTest(TOOLS, `random kernel ${seed} agrees with Oclgrind`, async () => {
    const mismatch = await findMismatch(generateSource(seed), launchOf(seed), configurationsOf(seed), tempFolder());
    expect(mismatch).toBeUndefined();
  });
}

// The first line of each gives the seed of its launch, and the configuration that once went wrong.
for (const name of readdirSync(REGRESSIONS)) {
  oracleTest(TOOLS, `${name} agrees with Oclgrind`, async () => {
    const source = readFileSync(new URL(name, REGRESSIONS), 'utf8');
    const [, seed, failed] = source.match(/^\/\/ Seed (\d+), ([^:]+):/);
    const configurations = allConfigurations().filter((each) => nameOf(each) === failed);
    expect(configurations).toHaveLength(1);
    const launch = launchOf(Number(seed));
    launch.args.length = source.match(/kernel void test\((.*)\)/)[1].split(',').length - 1;
    expect(await findMismatch(source, launch, configurations, tempFolder())).toBeUndefined();
  });
}

oracleTest(TOOLS, 'a kernel that the two sides see differently is a mismatch', async () => {
  const source = generateSource(0).replace('done:;', 'done:;\n#if __OPENCL_C_VERSION__ >= 300\nh3 = 1;\n#endif');
  const mismatch = await findMismatch(source, launchOf(0), configurationsOf(1), tempFolder());
  expect(mismatch.message).toMatch(/^wrong value: out\[19\]/);
});

test('shrinking keeps what makes a kernel fail, and little else', async () => {
  const fails = (source) => source.includes('atomic_max');
  // The frame of a kernel always stays, so a short one has too little to lose.
  const suits = (source) => fails(source) && source.length > 10_000;
  const seed = Array.from({ length: 500 }).findIndex((_, each) => suits(generateSource(each)));
  const shrunk = await shrink(generateTree(seed), fails);
  expect(shrunk).toContain('atomic_max');
  expect(shrunk.length).toBeLessThan(generateSource(seed).length / 5);
});
