import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { CONFIGURATIONS, configurationsOf, findMismatch, nameOf } from './compare.ts';
import { FIRST_SEED_WITH_EXTRAS } from './extras.ts';
import { generateSource, generateTree } from './generate.ts';
import { launchOf } from './launch.ts';
import { shrink } from './shrink.ts';
import { times } from './syntax.ts';

const SEEDS = [...times(12, Number), ...times(8, (i) => FIRST_SEED_WITH_EXTRAS + i)];
const REGRESSIONS = new URL('regressions/', import.meta.url);

test('the seeds below go through every configuration', () => {
  expect(new Set(SEEDS.flatMap(configurationsOf).map(nameOf))).toEqual(new Set(CONFIGURATIONS.map(nameOf)));
});

for (const seed of SEEDS) {
  oracleTest('oclgrind-kernel', `random kernel ${seed} agrees with Oclgrind`, async () => {
    const mismatch = await findMismatch(generateSource(seed), launchOf(seed), configurationsOf(seed), tempFolder());
    expect(mismatch).toBeUndefined();
  });
}

// The first line of each gives the seed of its launch, and the configuration that once went wrong.
for (const name of readdirSync(REGRESSIONS)) {
  oracleTest('oclgrind-kernel', `${name} agrees with Oclgrind`, async () => {
    const source = readFileSync(new URL(name, REGRESSIONS), 'utf8');
    const [, seed, failed] = source.match(/^\/\/ Seed (\d+), ([^:]+):/);
    const configurations = CONFIGURATIONS.filter((each) => nameOf(each) === failed);
    expect(configurations).toHaveLength(1);
    expect(await findMismatch(source, launchOf(Number(seed)), configurations, tempFolder())).toBeUndefined();
  });
}

oracleTest('oclgrind-kernel', 'a kernel that the two sides see differently is a mismatch', async () => {
  const source = generateSource(0).replace('done:;', 'done:;\n#if __OPENCL_C_VERSION__ >= 300\nh3 = 1;\n#endif');
  const mismatch = await findMismatch(source, launchOf(0), configurationsOf(1), tempFolder());
  expect(mismatch.message).toMatch(/^wrong value: out\[19\]/);
});

test('shrinking keeps what makes a kernel fail, and little else', async () => {
  const shrunk = await shrink(generateTree(26), (source) => source.includes('atomic_max'));
  expect(shrunk).toContain('atomic_max');
  expect(shrunk.length).toBeLessThan(generateSource(26).length / 5);
});
