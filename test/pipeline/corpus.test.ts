import { expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { CORPUS, RUNTIME_CORPUS, runCase } from '../support/corpus.ts';

const NEEDS_EIGHT_LANES = ['subgroup_block_io'];

test.each(CORPUS)('$name gives its expected values on each generation', async (each) => {
  const { module } = await compileToSpirv({ files: [each.file], flags: each.options, fp64: each.fp64 });
  for (const platform of ['adl', 'dg2', ...(NEEDS_EIGHT_LANES.includes(each.name) ? [] : ['bmg'])]) {
    const kernel = compileFor(module, each.kernel, platform, { validate: true });
    expect(runCase(dispatch, kernel, each, { seed: 1 })).toBeGreaterThan(0);
  }
});

test.each(RUNTIME_CORPUS)('$name gives its expected values as a zebin', async (each) => {
  const { module } = await compileToSpirv({ files: [each.file], flags: each.options, runtimeFeatures: true });
  for (const platform of ['adl', 'dg2', 'bmg']) {
    const kernel = compileFor(module, each.kernel, platform, { abi: 'zebin', validate: true });
    expect(runCase(dispatch, kernel, each, { seed: 1 })).toBeGreaterThan(0);
  }
});
