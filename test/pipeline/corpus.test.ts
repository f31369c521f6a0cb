import { expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { CORPUS, RUNTIME_CORPUS, runCase } from '../support/corpus.ts';

test.each(CORPUS)('$name gives its expected values on both generations', async (each) => {
  const { module } = await compileToSpirv({ files: [each.file], flags: each.options, fp64: each.fp64 });
  for (const platform of ['adl', 'dg2']) {
    const kernel = compileFor(module, each.kernel, platform, { validate: true });
    expect(runCase(dispatch, kernel, each, { seed: 1 })).toBeGreaterThan(0);
  }
});

test.each(RUNTIME_CORPUS)('$name gives its expected values as a zebin', async (each) => {
  const { module } = await compileToSpirv({ files: [each.file], flags: each.options, runtimeFeatures: true });
  for (const platform of ['adl', 'dg2']) {
    const kernel = compileFor(module, each.kernel, platform, { abi: 'zebin', validate: true });
    expect(runCase(dispatch, kernel, each, { seed: 1 })).toBeGreaterThan(0);
  }
});
