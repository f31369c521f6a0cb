/** Measures the built package against its targets. Each peer is measured in the same run. */

import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { CODE_ROWS } from './code-rows.ts';
import { COMPILE_ROWS } from './compile-rows.ts';
import { Ocloc } from './ocloc.ts';
import { SIMULATOR_ROWS } from './simulator-rows.ts';
import { STRESS_ROWS } from './stress-rows.ts';

const ROWS = { ...COMPILE_ROWS, ...STRESS_ROWS, ...CODE_ROWS, ...SIMULATOR_ROWS };
const USAGE = `usage: npm run bench -- [--current] [--mesa FOLDER] [ROW...]
Rows: ${Object.keys(ROWS).join(', ')}. Run 'npm run build' first.
With --current the peer is the ocloc that test/vgpu/current unpacks, and not the installed one.
FOLDER holds the corpus as compiled by Mesa's intel_clc: adl/NAME.h and dg2/NAME.h.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { current: { type: 'boolean' }, mesa: { type: 'string' }, help: { type: 'boolean' } },
});
if (values.help || positionals.some((name) => !Object.hasOwn(ROWS, name))) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

const shown = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

function printFigure(row, { what, ours, peer, unit, max }) {
  if (ours === undefined) return console.log(`| ${row} | ${what} | | | |`);
  const result = ours / (peer ?? 1);
  const measured = `${[ours, peer]
    .filter((value) => value !== undefined)
    .map(shown)
    .join(' / ')} ${unit}`;
  const isMissed = !(result <= (max ?? Infinity));
  console.log(`| ${row} | ${what} | ${measured} | ${shown(result)} | ${max ?? ''}${isMissed ? ', MISSED' : ''} |`);
  if (isMissed) process.exitCode = 1;
}

const peers = { mesa: values.mesa, ocloc: new Ocloc(values.current) };
console.log(`${availableParallelism()} × ${cpus()[0].model}, Node ${process.version}\n`);
console.log('| Row | What | Measured | Result | At most |\n|---|---|---|---|---|');
for (const row of positionals.length > 0 ? positionals : Object.keys(ROWS)) {
  try {
    for (const figure of await ROWS[row](peers)) printFigure(row, figure);
  } catch (error) {
    console.error(`${row} failed: ${error.stderr || error.message}`);
    process.exitCode = 1;
  }
}
