/** Every integer operation and intrinsic, at legal and odd widths and lengths, on the simulator against BigInt. */

import { expect, test } from 'vitest';
import { writeSpirv } from '../../../src/spirv/write-spirv.ts';
import { launch, range } from '../../middle/spirv-to-nir/kernels.ts';
import { validate } from '../../spirv/tools.ts';
import { Dice } from '../../support/dice.ts';
import { oracleTest } from '../../support/oracle.ts';
import { translate } from './modules.ts';

const SLOT_BYTES = 32;
const ITEMS = 32;

const digits = (value, bits) => value.toString(2).padStart(bits, '0');
const leadingZeros = (text) => BigInt(`${text}1`.indexOf('1'));
const reversed = (text, unit) =>
  text
    .match(new RegExp(`.{${unit}}`, 'g'))
    .reverse()
    .join('');
const order = (a, b) => BigInt(a > b) - BigInt(a < b);

/** Rows of [IR that computes %r from %a, %b and the shift amount %n, the expected lane or null where it is poison]. */
function operations(lanes, bits, { divides }) {
  const of = (scalar) => (lanes ? `<${lanes} x ${scalar}>` : scalar);
  const [T, BOOL, size] = [of(`i${bits}`), of('i1'), BigInt(bits)];
  const suffix = `${lanes ? `v${lanes}` : ''}i${bits}`;
  const call = (name, args, result = T) =>
    `call ${result} @llvm.${name}.${suffix}(${args.map((arg) => (arg.includes(' ') ? arg : `${T} ${arg}`)).join(', ')})`;
  const binary = (opcode, expected, second = '%b') => [`%r = ${opcode} ${T} %a, ${second}`, expected];
  const intrinsic = (name, args, expected) => [`%r = ${call(name, args)}`, expected];
  const through = (width, first, second, expected) => [
    `%t = ${first} ${T} %a to ${of(width)}\n%r = ${second} ${of(width)} %t to ${T}`,
    expected,
  ];
  const signed = (value) => BigInt.asIntN(bits, value);

  const rows = [
    binary('add', (a, b) => a + b),
    binary('sub', (a, b) => a - b),
    binary('mul', (a, b) => a * b),
    binary('and', (a, b) => a & b),
    binary('or', (a, b) => a | b),
    binary('xor', (a, b) => a ^ b),
    binary('shl', (a, _, n) => a << n, '%n'),
    binary('lshr', (a, _, n) => a >> n, '%n'),
    binary('ashr', (a, _, n) => signed(a) >> n, '%n'),
    intrinsic('abs', ['%a', 'i1 false'], (a) => (signed(a) < 0n ? -a : a)),
    intrinsic('ctpop', ['%a'], (a) => BigInt(digits(a, bits).replaceAll('0', '').length)),
    intrinsic('ctlz', ['%a', 'i1 false'], (a) => leadingZeros(digits(a, bits))),
    intrinsic('cttz', ['%a', 'i1 false'], (a) => leadingZeros(reversed(digits(a, bits), 1))),
    intrinsic('bitreverse', ['%a'], (a) => BigInt(`0b${reversed(digits(a, bits), 1)}`)),
    intrinsic('fshl', ['%a', '%b', '%n'], (a, b, n) => (((a << size) | b) << n) >> size),
    intrinsic('fshr', ['%a', '%b', '%n'], (a, b, n) => ((a << size) | b) >> n),
    intrinsic('fshr', ['%a', '%a', '%n'], (a, _, n) => ((a << size) | a) >> n),
    [`%t = icmp ne ${T} %a, %b\n%r = select ${BOOL} %t, ${T} %n, ${T} %a`, (a, b, n) => (a !== b ? n : a)],
  ];
  if (bits % 16 === 0) rows.push(intrinsic('bswap', ['%a'], (a) => BigInt(`0b${reversed(digits(a, bits), 8)}`)));
  for (const narrow of [1, 5, 32, 40, 64, 70].filter((width) => width < bits)) {
    rows.push(through(`i${narrow}`, 'trunc', 'sext', (a) => BigInt.asIntN(narrow, a)));
    rows.push(through(`i${narrow}`, 'trunc', 'zext', (a) => BigInt.asUintN(narrow, a)));
  }
  for (const amount of [1n, 64n, size - 1n].filter((each) => each < size)) {
    const constant = lanes ? `splat (i${bits} ${amount})` : amount;
    rows.push(
      binary('shl', (a) => a << amount, constant),
      binary('ashr', (a) => signed(a) >> amount, constant),
    );
  }

  for (const [sign, read] of Object.entries({ u: (value) => value, s: signed })) {
    const least = sign === 's' ? -(1n << (size - 1n)) : 0n;
    const clamp = (value) => (value < least ? least : value >= least + (1n << size) ? least - 1n : value);
    const on = (compute) => (a, b) => compute(read(a), read(b));
    const exact = { add: on((a, b) => a + b), sub: on((a, b) => a - b), mul: on((a, b) => a * b) };
    const relations = { lt: (a, b) => a < b, le: (a, b) => a <= b, gt: (a, b) => a > b, ge: (a, b) => a >= b };
    const widened = bits > 1 ? `zext ${BOOL} %t to ${T}` : `freeze ${T} %t`;
    for (const [name, holds] of Object.entries(relations))
      rows.push([`%t = icmp ${sign}${name} ${T} %a, %b\n%r = ${widened}`, on((a, b) => BigInt(holds(a, b)))]);
    for (const [name, compute] of Object.entries(exact)) {
      const pair = `{ ${T}, ${BOOL} }`;
      const text = `%p = ${call(`${sign}${name}.with.overflow`, ['%a', '%b'], pair)}\n%t = extractvalue ${pair} %p, 1`;
      rows.push([`${text}\n%r = ${widened}`, (a, b) => BigInt(clamp(compute(a, b)) !== compute(a, b))]);
      if (name !== 'mul') rows.push(intrinsic(`${sign}${name}.sat`, ['%a', '%b'], (a, b) => clamp(compute(a, b))));
    }
    rows.push(
      intrinsic(
        `${sign}min`,
        ['%a', '%b'],
        on((a, b) => (order(a, b) < 0n ? a : b)),
      ),
    );
    rows.push(
      intrinsic(
        `${sign}max`,
        ['%a', '%b'],
        on((a, b) => (order(a, b) > 0n ? a : b)),
      ),
    );
    if (bits > 1) rows.push(intrinsic(`${sign}cmp`, ['%a', '%b'], on(order)));
    if (!divides) continue;
    const defined = (compute) => on((a, b) => (b === 0n || (a === least && b === -1n) ? null : compute(a, b)));
    rows.push(
      binary(
        `${sign}div`,
        defined((a, b) => a / b),
      ),
      binary(
        `${sign}rem`,
        defined((a, b) => a % b),
      ),
    );
  }
  return { T, rows };
}

function moduleFor({ T, rows }) {
  const slot = (name, buffer, count, index) =>
    `%${name}.at = getelementptr [${count} x [${SLOT_BYTES} x i8]], ptr addrspace(1) ${buffer}, i64 %id, i64 ${index}`;
  const loads = ['a', 'b', 'n'].map(
    (name, i) => `${slot(name, '%in', 3, i)}\n%${name} = load ${T}, ptr addrspace(1) %${name}.at, align 8`,
  );
  const steps = rows.map(([text], i) =>
    `${text}\n${slot('r', '%out', rows.length, i)}\nstore ${T} %r, ptr addrspace(1) %r.at, align 8`.replace(
      /%[rtp]\b/g,
      `$&${i}`,
    ),
  );
  return translate([...loads, ...steps].join('\n'));
}

const toBytes = (value) => Buffer.from(value.toString(16).padStart(2 * SLOT_BYTES, '0'), 'hex').reverse();
const fromBytes = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`);

const TYPES = [
  ...[1, 2, 8, 16, 24, 32, 33, 64, 65, 128, 130].map((bits) => [0, bits]),
  ...[
    [4, 1],
    [7, 1],
    [3, 8],
    [2, 24],
    [5, 16],
    [1, 32],
    [2, 64],
  ],
].map(([lanes, bits]) => ({ lanes, bits, ...operations(lanes, bits, { divides: bits <= 65 }) }));

test.each(TYPES)('$T', (type) => {
  const { bits, rows } = type;
  const dice = new Dice(bits);
  const lanes = range(type.lanes || 1, (lane) => BigInt(lane * bits));
  const edge = () =>
    bits <= 64 ? dice.bits(bits) : (dice.bits(64) << BigInt(dice.pick([0, 64, bits - 64]))) - dice.bits(64);
  const operand = () => BigInt.asUintN(bits, dice.oneIn(8) ? 1n << BigInt(bits - 1) : edge());
  const inputs = range(ITEMS, (item) =>
    lanes.map(() => {
      const a = operand();
      return [a, item % 8 ? operand() : a, BigInt(dice.below(bits))];
    }),
  );
  const packed = inputs.flatMap((item) =>
    range(3, (i) => toBytes(item.reduce((all, lane, j) => all | (lane[i] << lanes[j]), 0n))),
  );
  const out = launch(moduleFor(type), {
    out: new Uint8Array(ITEMS * rows.length * SLOT_BYTES),
    args: [{ buffer: Buffer.concat(packed) }],
    local: [ITEMS],
    simd: 8,
    platform: bits % 3 ? 'dg2' : 'adl',
  });

  const wrong = inputs.flatMap((item, id) =>
    rows.flatMap(([text, expected], row) => {
      const start = (id * rows.length + row) * SLOT_BYTES;
      const result = fromBytes(out.slice(start, start + SLOT_BYTES));
      return item.flatMap((operands, lane) => {
        const [got, want] = [BigInt.asUintN(bits, result >> lanes[lane]), expected(...operands)];
        return want === null || got === BigInt.asUintN(bits, want) ? [] : `${text} of ${operands}: ${got}, not ${want}`;
      });
    }),
  );
  expect(wrong.slice(0, 5)).toEqual([]);
});

oracleTest('spirv-val', 'the SPIR-V for each type is valid', () => {
  for (const type of TYPES) validate(writeSpirv(moduleFor(type)));
});
