/** Whatever is wrong with a module, it is accepted or gets a CompileError. */

import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { link } from '../../src/spirv/link.ts';
import { printSpirv } from '../../src/spirv/print-spirv.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { reflect } from '../../src/spirv/reflect.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { IS_CAMPAIGN } from '../support/campaign.ts';
import { compileFor } from '../support/compile.ts';
import { feedDamaged } from '../support/damage.ts';
import { oracleTest } from '../support/oracle.ts';
import { CALLEE, CALLER, FRAGMENT } from './modules.ts';
import { feedMutants } from './mutate.ts';
import { assemble, compileGlsl } from './tools.ts';

const RUNS = IS_CAMPAIGN ? 10_000 : 250;

async function sourceModule(name) {
  const file = fileURLToPath(new URL(`../foreign/${name}.cl`, import.meta.url));
  return writeSpirv((await compileToSpirv({ files: [file] })).module);
}

const linking = (bytes, other) => [bytes, (mutant) => reflect(link([mutant, other]))];

/** Each gives a sound module, and what to do with its mutants. */
const CONSUMERS = {
  printed: () => [assemble(CALLEE), (bytes) => printSpirv(readSpirv(bytes))],
  'linked as the callee': () => linking(assemble(CALLEE), assemble(CALLER)),
  'linked as the caller': () => linking(assemble(CALLER), assemble(CALLEE)),
  'linked through casts': async () => linking(await sourceModule('main'), await sourceModule('shapes')),
  reflected: () => [compileGlsl('frag', FRAGMENT), reflect],
  compiled: async () => [
    link([await sourceModule('main'), await sourceModule('shapes')]),
    (bytes) => compileFor(readSpirv(bytes), 'measure', 'dg2'),
  ],
};

for (const [name, prepare] of Object.entries(CONSUMERS)) {
  oracleTest(['spirv-as', 'glslangValidator'], `a damaged module is ${name}, or refused`, async () => {
    const [bytes, consume] = await prepare();
    const { accepted, faults } = feedMutants(bytes, consume, RUNS);
    expect(faults).toEqual([]);
    expect(accepted).toBeGreaterThan(RUNS / 20);
    expect(feedDamaged(bytes, consume, { runs: RUNS })).toBeGreaterThan(RUNS / 4);
  });
}
