import { test } from 'vitest';
import { expectComponents, INTEGERS, randomIntegers } from './expressions.ts';

const abs = (x) => (x < 0n ? -x : x);
const median = (...values) => values.sort((x, y) => Number(x - y))[1];

function casesFor({ name, bits, isSigned, wrap, saturate }, width) {
  const [same, unsigned] = [name + width, (isSigned ? `u${name}` : name) + width];
  const size = BigInt(bits);
  const digits = (x) => BigInt.asUintN(bits, x).toString(2).padStart(bits, '0');
  const rotate = (x, y) =>
    BigInt(
      `0b${digits(x)
        .repeat(2)
        .substr(Number(y & (size - 1n)), bits)}`,
    );
  const cases = [
    [unsigned, 'abs(x)', abs],
    [unsigned, 'abs_diff(x, y)', (x, y) => abs(x - y)],
    [same, 'add_sat(x, y)', (x, y) => saturate(x + y)],
    [same, 'sub_sat(x, y)', (x, y) => saturate(x - y)],
    [same, 'mad_sat(x, y, z)', (x, y, z) => saturate(x * y + z)],
    [same, 'hadd(x, y)', (x, y) => (x + y) >> 1n],
    [same, 'rhadd(x, y)', (x, y) => (x + y + 1n) >> 1n],
    [same, 'clamp(x, min(y, z), max(y, z))', median],
    [same, 'mul_hi(x, y)', (x, y) => (x * y) >> size],
    [same, 'mad_hi(x, y, z)', (x, y, z) => wrap(((x * y) >> size) + z)],
    [same, 'clz(x)', (x) => BigInt(/^0*/.exec(digits(x))[0].length)],
    [same, 'ctz(x)', (x) => BigInt(/0*$/.exec(digits(x))[0].length)],
    [same, 'popcount(x)', (x) => BigInt(digits(x).replaceAll('0', '').length)],
    [same, 'rotate(x, y)', (x, y) => wrap(rotate(x, y))],
    [same, 'bitselect(x, y, z)', (x, y, z) => (x & ~z) | (y & z)],
    [same, 'select(x, y, z)', (x, y, z) => ((width ? digits(z)[0] === '1' : z !== 0n) ? y : x)],
  ];
  const wider = Object.values(INTEGERS).find((type) => type.bits === 2 * bits && type.isSigned === isSigned);
  if (wider) {
    cases.push([wider.name + width, `upsample(x, as_${unsigned}(y))`, (x, y) => (x << size) + BigInt.asUintN(bits, y)]);
  }
  if (bits === 32) cases.push([same, 'mad24(x >> 8, y >> 8, z)', (x, y, z) => wrap((x >> 8n) * (y >> 8n) + z)]);
  return cases;
}

test.each([
  ['char', '', 'adl'],
  ['uchar', '4', 'dg2'],
  ['short', '3', 'dg2'],
  ['ushort', '', 'adl'],
  ['int', '', 'dg2'],
  ['uint', '2', 'adl'],
  ['long', '2', 'adl'],
  ['ulong', '', 'dg2'],
])('the integer functions of %s%s on %s agree with bigints', async (name, width, platform) => {
  const operand = (seed) => [name + width, randomIntegers(INTEGERS[name], 1200, seed)];
  await expectComponents({ x: operand(1), y: operand(2), z: operand(3) }, casesFor(INTEGERS[name], width), {
    platform,
  });
});
