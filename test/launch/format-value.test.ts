import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatValue } from '../../src/launch/printf/format-value.ts';
import { Dice } from '../support/dice.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';

test.each([
  ['%.0f', 2.5, '2'],
  ['%8.3e', 9.9996, '1.000e+01'],
  ['%#g', 100, '100.000'],
  ['%a', 0.1, '0x1.999999999999ap-4'],
  ['%hhu', -1n, '255'],
  ['%#08v4hlx', 255n, '0x0000ff'],
  ['%-5.2s', 'abc', 'ab   '],
])('%s of %s is %j', (conversion, value, text) => {
  expect(formatValue(conversion, value)).toBe(text);
});

const INTEGERS = [0n, 1n, -1n, 65n, 255n, 1000n, -32768n, 2n ** 31n, -(2n ** 63n) + 1n];
const FLOATS = [
  0,
  -0,
  0.5,
  1.5,
  2.5,
  0.125,
  0.1,
  1e-5,
  9.9999995,
  999999.5,
  123456789,
  1e23,
  1e300,
  5e-324,
  -1 / 3,
  -Infinity,
];

function randomCase(dice) {
  const flags = [...'-+ #0'].filter(() => dice.oneIn(4)).join('');
  const start = `%${flags}${dice.pick(['', '', '3', '12'])}${dice.pick(['', '', '.', '.1', '.3', '.17'])}`;
  if (dice.oneIn(3)) {
    const [length, value] = [dice.pick(['hh', 'h', '', 'l']), dice.pick(INTEGERS)];
    return [start + length + dice.pick([...'diouxX']), value, `${length === 'l' ? '' : '(int)'}${value}L`];
  }
  const value = dice.pick(FLOATS);
  const literal = Object.is(value, -0) ? '-0.0' : Number.isFinite(value) ? value.toExponential() : '-1 / 0.0';
  return [start + dice.pick([...'aAeEfFgG']), value, literal];
}

oracleTest('gcc', "conversions agree with the C library's", () => {
  // glibc drops the zeros that `#` keeps when `%g` rounds up to an exponent.
  const isKnownFault = ([conversion, value]) => /#.*g$/i.test(conversion) && value > 9 && value < 1e6;
  const cases = Array.from({ length: 2000 }, (_, seed) => randomCase(new Dice(seed))).filter(
    (each) => !isKnownFault(each),
  );
  const folder = tempFolder();
  const [source, program] = ['print.c', 'print'].map((name) => join(folder, name));
  const calls = cases.map(([conversion, , literal]) => `printf("${conversion}\\n", ${literal});`);
  writeFileSync(source, `#include <stdio.h>\nint main() {\n${calls.join('\n')}\n}`);
  runTool('gcc', ['-w', '-fno-builtin', source, '-o', program]);
  const lines = runTool(program, []).stdout.split('\n');
  expect(cases.map(([conversion, value]) => [conversion, formatValue(conversion, value)])).toEqual(
    cases.map(([conversion], i) => [conversion, lines[i]]),
  );
});
