// npm run ulp [-- --count 20000 --seed 1 --platform adl --type float,double --only sin,cos]
// Prints each maths function's worst error on the simulator beside its limit, and fails if one is over.

import { inspect, parseArgs } from 'node:util';
import { FORMATS } from './formats.ts';
import { FUNCTIONS, functionsOf } from './functions.ts';
import { compileFunctions, sweep } from './sweep.ts';

const { values: options } = parseArgs({
  options: {
    count: { type: 'string', default: '20000' },
    seed: { type: 'string', default: '1' },
    platform: { type: 'string', default: 'adl' },
    type: { type: 'string', default: 'half,float,double' },
    only: { type: 'string' },
  },
});

const types = options.type.split(',');
const isChosen = ({ name }) => options.only?.split(',').includes(name.split(',')[0]) ?? true;
const kernels = {};
for (const type of types)
  kernels[type] = await compileFunctions(functionsOf(type).filter(isChosen), type, options.platform);

function cell(fn, type) {
  if (!kernels[type].has(fn)) return '';
  // Floats lie nearest to their limits, and doubles are slow.
  const count = Math.ceil(Number(options.count) / (type === 'float' ? 1 : 4));
  const worst = sweep(fn, kernels[type].get(fn)(), FORMATS[type], count, Number(options.seed));
  if (worst.ulps > worst.limit) {
    console.error(`${fn.name} is over its limit for ${type}: ${inspect(worst, { breakLength: 200 })}`);
    process.exitCode = 1;
  }
  return `${worst.ulps.toFixed(2)} (${worst.limit})`;
}

console.log(`| Function | ${types.join(' | ')} |\n|---|${'---|'.repeat(types.length)}`);
for (const fn of FUNCTIONS.filter(isChosen))
  console.log(`| ${fn.name} | ${types.map((type) => cell(fn, type)).join(' | ')} |`);
