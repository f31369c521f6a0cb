import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { generate, PLATFORMS, run, STRESSES, WIDTHS } from './harness.ts';
import { expectedOutput, OUTPUTS, randomInput, randomLanesKernel } from './random-lanes.ts';

const KERNELS_EACH = 3;
const cases = PLATFORMS.flatMap((platform) =>
  WIDTHS.flatMap((simd) => STRESSES.map((stress) => [platform, simd, stress])),
).map((each, index) => [...each, index * KERNELS_EACH]);

test.each(cases)('random programs agree with the NIR interpreter: %s SIMD%i %j', (platform, simd, stress, first) => {
  // The second thread has only three lanes.
  const items = simd + 3;
  for (let seed = first; seed < first + KERNELS_EACH; seed++) {
    const [shader, input] = [randomLanesKernel(seed, simd), randomInput(seed)];
    const expected = expectedOutput(shader, simd, items, input);
    const kernel = generate(shader, platform, simd, { stress });
    expect(run(kernel, items, input, items * OUTPUTS, seed), `seed ${seed}`).toEqual(expected);
    if (stress.spillAll) expect(kernel.stats.fills).toBeGreaterThan(0);
  }
});

oracleTest('iga64', "Intel's decoder reads random programs without a warning", () => {
  const file = join(tempFolder(), 'kernel.bin');
  for (const [platform, simd, stress, seed] of cases.filter(([, , stress]) => !stress.noSchedule)) {
    writeFileSync(file, generate(randomLanesKernel(seed, simd), platform, simd, { stress, validate: false }).code);
    expect(runTool('iga64', ['-d', '-Wall', platform === 'adl' ? '-p=12p1' : '-p=12p71', file]).stderr).toBe('');
  }
});
