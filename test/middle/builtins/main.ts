// npm run overloads [-- --std CL1.2 --only REGEX --every N]
// Compiles and runs every overload of every built-in function. Batches take turns on adl and dg2.

import { parseArgs } from 'node:util';
import { checkOverloads, describeOverload, listOverloads } from './overloads.ts';

const BATCH = 60;

const { values: options } = parseArgs({
  options: {
    std: { type: 'string', default: 'CL3.0' },
    only: { type: 'string', default: '' },
    every: { type: 'string', default: '1' },
  },
});

const flags = [`-cl-std=${options.std}`];
const overloads = (await listOverloads(flags))
  .filter((overload) => new RegExp(options.only).test(describeOverload(overload)))
  .filter((_, i) => i % Number(options.every) === 0);
console.log(`${overloads.length} overloads of ${new Set(overloads.map(({ name }) => name)).size} functions`);

let failed = 0;
for (let start = 0; start < overloads.length; start += BATCH) {
  const platform = (start / BATCH) % 2 ? 'dg2' : 'adl';
  const failures = await checkOverloads(overloads.slice(start, start + BATCH), { flags, platform });
  for (const failure of failures) console.log(`FAIL ${platform} ${failure}`);
  failed += failures.length;
}
console.log(`${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
