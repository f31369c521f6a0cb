import { expect, test } from 'vitest';
import { targetFor } from '../../src/hardware/targets.ts';
import { igaKnows, reread } from '../support/iga.ts';
import { oracleTest } from '../support/oracle.ts';
import { generate, PLATFORMS, run, STRESSES } from './harness.ts';
import { expectedOutput, OUTPUTS, randomInput, randomLanesKernel } from './random-lanes.ts';

const KERNELS_EACH = 3;
const cases = [...PLATFORMS, 'bmg']
  .flatMap((platform) =>
    targetFor(platform).simdWidths.flatMap((simd) => STRESSES.map((stress) => [platform, simd, stress])),
  )
  .map((each, index) => [...each, index * KERNELS_EACH]);

function expectAgreement(platform, simd, stress, seed, transform = (kernel) => kernel, arrayDwords = 0) {
  // The second thread has only three lanes.
  const items = simd + 3;
  const [shader, input] = [randomLanesKernel(seed, simd, arrayDwords), randomInput(seed)];
  const expected = expectedOutput(shader, simd, items, input);
  const kernel = transform(generate(shader, platform, simd, { stress, privateRegisters: arrayDwords > 0 }));
  expect(run(kernel, items, input, items * OUTPUTS, seed), `seed ${seed}`).toEqual(expected);
  if (stress.spillAll) expect(kernel.stats.fills).toBeGreaterThan(0);
}

for (const [platform, simd, stress, first] of cases) {
  const name = `${platform} SIMD${simd} ${JSON.stringify(stress)}`;

  test(`a random program agrees with the NIR interpreter: ${name}`, () => {
    expectAgreement(platform, simd, stress, first);
  });

  oracleTest('iga64', `so do others, as iga64 reads them if it can: ${name}`, () => {
    const transform = igaKnows(platform) ? reread : undefined;
    for (let seed = first + 1; seed < first + KERNELS_EACH; seed++)
      expectAgreement(platform, simd, stress, seed, transform);
  });

  oracleTest('iga64', `and one whose private memory is in registers: ${name}`, () => {
    expectAgreement(platform, simd, stress, first, igaKnows(platform) ? reread : undefined, 6 + (first % 7));
  });
}
