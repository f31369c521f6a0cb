import { onProgress } from '../../src/driver/workers/progress.ts';
import { dispatch } from '../../src/entries/sim.ts';

/** A kernel that stores `expression`. */
export const storing = (expression, name = 'k') => `kernel void ${name}(global int *out) { *out = ${expression}; }\n`;

export function storedBy(kernel) {
  const out = new Int32Array(1);
  dispatch(kernel, { global: [1], args: { out } });
  return out[0];
}

/** The labels of the steps that really ran during `action`. */
export async function stepsRunBy(action) {
  const labels = [];
  const stop = onProgress(({ label }) => labels.push(label));
  await action().finally(stop);
  return labels.sort().filter((_, i) => i % 2 === 0); // A step reports when it is queued and when it ends.
}
