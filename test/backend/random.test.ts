import { expect, test } from 'vitest';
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
