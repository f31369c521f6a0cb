import { expect, test } from 'vitest';
import { checkOverloads, listOverloads } from './overloads.ts';

test('a sample of all built-in overloads compiles and runs', async () => {
  const sample = (await listOverloads([])).filter((_, i) => i % 601 === 0);
  expect(sample.length).toBeGreaterThan(15);
  expect(await checkOverloads(sample, { platform: 'dg2' })).toEqual([]);
});
