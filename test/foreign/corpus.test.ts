/** The corpus across the border, in both directions: a sample here, and all of it with `npm run foreign`. */

import { expect } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { save } from '../spirv/tools.ts';
import { IS_CAMPAIGN } from '../support/campaign.ts';
import { compileFor } from '../support/compile.ts';
import { ALL_CASES, runCase } from '../support/corpus.ts';
import { oracleTest } from '../support/oracle.ts';
import { ocloc, oclocDevice, PRODUCERS } from './producers.ts';

const SAMPLE = ['bvh_traverse', 'packed_records', 'subgroup_shuffle', 'colour_lut', 'pool_accounts'];
/** Debian 12's tools do not know the integer dot product. */
const known = ALL_CASES.filter(({ features }) => !features.includes('integer-dot'));
const cases = known.filter(({ name }) => IS_CAMPAIGN || SAMPLE.includes(name));

/** LLVM 15's optimiser makes a 2-bit integer there, which its translator refuses. */
const canProduce = (producer, { name }) => name !== 'pool_accounts' || producer.name !== 'llvm-spirv at -O2';

/** A producer may lack what another case needs, but not what the sample does. */
function produce(producer, each, { skip }) {
  try {
    return producer.compile(each);
  } catch (error) {
    if (!IS_CAMPAIGN) throw error;
    return skip(error.message);
  }
}

for (const each of cases) {
  for (const producer of PRODUCERS.filter((producer) => canProduce(producer, each))) {
    oracleTest(producer.tools, `${each.name} from ${producer.name} gives its expected values`, (context) => {
      const module = readSpirv(produce(producer, each, context));
      for (const platform of ['adl', 'dg2']) {
        const abi = each.tier === 'runtime' ? 'zebin' : 'mesa';
        const kernel = compileFor(module, each.kernel, platform, { abi, validate: true });
        expect(runCase(dispatch, kernel, each)).toBeGreaterThan(0);
      }
    });
  }
}

/** Its `ocloc` also aborts on this valid module, which current versions compile. */
const consumable = known.filter(({ name }) => name !== 'staging_layout');

for (const each of consumable.filter((each, i) => cases.includes(each) || i % 13 === 0)) {
  oracleTest('ocloc', `ocloc compiles our SPIR-V of ${each.name}`, async () => {
    const { module } = await compileToSpirv({ files: [each.file], flags: each.options, fp64: each.fp64 });
    const binary = ocloc(['-spirv_input', '-file', save(writeSpirv(module)), '-device', oclocDevice(each.fp64)], '');
    expect(Buffer.from(binary).includes(each.kernel)).toBe(true);
  });
}
