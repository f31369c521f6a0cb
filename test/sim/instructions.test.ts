import fc from 'fast-check';
import { expect, test } from 'vitest';
import { instruction } from '../../src/hardware/isa/instruction.ts';
import { MATH } from '../../src/hardware/isa/opcodes.ts';
import { ARF, arf, CR0, grf, immediate, indirect, nullRegister, SCALAR, VXH } from '../../src/hardware/isa/operand.ts';
import { alu, negated, token } from '../hardware/isa/assembly.ts';
import { evaluate, NO_MASK, send } from './kernels.ts';

const MIN = -(2 ** 31);
const MAX = 2 ** 31 - 1;
const sources = (inputs, type) => inputs.map((_, i) => grf(10 + i, type));
const setModes = (bits) => alu('mov', 1, arf(ARF.control), [immediate('ud', bits)], NO_MASK);
const ints = (...values) => Int32Array.from(values);
const floats = (...values) => Float32Array.from(values);

// biome-ignore format: a table
test.each([
  ['add', 'd', { saturate: true }, [[MAX, MIN, 1], [1, -1, 2]], [MAX, MIN, 3]],
  ['avg', 'd', {}, [[MAX, -3], [MAX, 0]], [MAX, -1]],
  ['asr', 'd', {}, [[-8, -8], [1, 33]], [-4, -4]],
  ['shr', 'ud', {}, [[-8], [29]], [7]],
  ['shl', 'd', {}, [[3, -1], [31, 32]], [MIN, -1]],
  ['rol', 'ud', {}, [[MIN + 1, 5], [1, 0]], [3, 5]],
  ['ror', 'ud', {}, [[3], [1]], [MIN + 1]],
  ['lzd', 'ud', {}, [[0, 1, -1]], [32, 31, 0]],
  ['fbh', 'd', {}, [[0, -1, -2, 1]], [-1, -1, 31, 31]],
  ['fbl', 'ud', {}, [[0, 12, MIN]], [-1, 2, 31]],
  ['cbit', 'ud', {}, [[-1, MIN, 0]], [32, 1, 0]],
  ['bfrev', 'ud', {}, [[1, 6]], [MIN, 0x60000000]],
  ['bfe', 'd', {}, [[4, 0, 8], [4, 3, 28], [0xf0, -1, MIN]], [-1, 0, -8]],
  ['bfi1', 'ud', {}, [[3], [4]], [0x70]],
  ['bfi2', 'ud', {}, [[0x70], [0x1d], [0xfff]], [0xfdf]],
  ['bfn', 'ud', { func: (0xaa & 0xcc) | (~0xaa & 0xf0) }, [[0xf0], [0x12], [0x34]], [0x14]],
  ['add3', 'd', {}, [[MAX], [1], [5]], [MIN + 5]],
  ['dp4a', 'd', {}, [[100], [0x01ff0203], [0x04050607]], [132]],
  ['sel', 'ud', { condition: 'l' }, [[-1], [2]], [2]],
  ['csel', 'd', { condition: 'g' }, [[1, 1], [2, 2], [5, 0]], [1, 2]],
  ['cmp', 'ud', { condition: 'g' }, [[-1, 0], [0, 0]], [-1, 0]],
])('%s on %s', (opcode, type, fields, inputs, expected) => {
  const inst = alu(opcode, 8, grf(13, type), sources(inputs, type), fields);
  expect(evaluate([inst], inputs.map((values) => ints(...values)))).toEqual(expected);
});

const E = 2 ** -23;
const DENORMAL = 2 ** -140;
const rounding = (mode) => ['rte', 'rtp', 'rtn', 'rtz'].indexOf(mode) << CR0.roundingShift;

// biome-ignore format: a table
test.each([
  ['mad', 'is fused', 0, {}, [[-1 - 2 * E], [1 + E], [1 + E]], [E * E]],
  ['mad', 'rounds once', 0, {}, [[2 ** -80, -(2 ** -80)], [1 + 2 ** -12, 1 + 2 ** -12], [1 + 2 ** -12, 1 + 2 ** -12]], [1 + 2 ** -11 + E, 1 + 2 ** -11]],
  ['add', 'rounds up', rounding('rtp'), {}, [[1, -1], [1e-30, -1e-30]], [1 + E, -1]],
  ['add', 'rounds down', rounding('rtn'), {}, [[1, 1], [-1e-30, -1]], [1 - E / 2, -0]],
  ['mul', 'rounds toward zero', rounding('rtz'), {}, [[2 ** 127], [4]], [2 ** 127 * (2 - E)]],
  ['mul', 'flushes denormals', 0, {}, [[-DENORMAL, 2 ** -100], [2 ** 100, 2 ** -40]], [-0, 0]],
  ['mul', 'keeps denormals', CR0.keepFloatDenormals, {}, [[2 ** -100], [2 ** -40]], [DENORMAL]],
  ['mov', 'never flushes', 0, {}, [[DENORMAL]], [DENORMAL]],
  ['mov', 'saturates', 0, { saturate: true }, [[NaN, -1, 2, 0.5]], [0, 0, 1, 0.5]],
  ['sel', 'prefers a number', 0, { condition: 'ge' }, [[NaN, 1, -0], [2, NaN, 0]], [2, 1, 0]],
  ['rnde', 'ties to even', 0, {}, [[0.5, 1.5, -2.5, -0.5]], [0, 2, -2, -0]],
  ['math', 'takes base 2', 0, { func: MATH.exp, swsb: token(1) }, [[3, -Infinity]], [8, 0]],
])('%s %s', (opcode, _, modes, fields, inputs, expected) => {
  const body = [setModes(modes), alu(opcode, 8, grf(13, 'f'), sources(inputs, 'f'), fields)];
  expect(evaluate(body, inputs.map((values) => floats(...values)), { Result: Float32Array })).toEqual(expected);
});

test('floats truncate and saturate to integers', () => {
  const convert = alu('mov', 8, grf(13, 'd'), [grf(10, 'f')]);
  expect(evaluate([convert], [floats(-1.9, 3e9, -Infinity, NaN)])).toEqual([-1, MAX, MIN, 0]);
});

test('halves round as cr0 says', () => {
  const half = grf(13, 'hf', 0, [16, 8, 2]);
  const body = [setModes(rounding('rtp')), alu('mov', 8, half, [grf(10, 'f')])];
  expect(evaluate(body, [floats(1.0001, 1e-9, -1e9)])).toEqual([0x3c01, 1, 0xfbff]);
});

test('math can be made inexact', () => {
  const root = [alu('math', 8, grf(13, 'f'), [grf(10, 'f')], { func: MATH.sqrt, swsb: token(1) })];
  const [exact, rough] = [false, true].map((inexactMath) => evaluate(root, [floats(3, 4)], { inexactMath }));
  expect(Math.abs(rough[0] - exact[0])).toBeOneOf([2, 3]);
  expect(rough[1]).toBe(exact[1]);
});

test.each(['d', 'ud'])('mul and mach make a 64-bit product of %s', (type) => {
  const lanes = fc.int32Array({ minLength: 8, maxLength: 8 });
  const property = fc.property(lanes, lanes, fc.boolean(), (a, b, accWrite) => {
    const body = [
      alu('mul', 8, arf(ARF.acc, type), [grf(10, type), grf(11, 'uw', 0, [16, 8, 2])]),
      alu('mach', 8, grf(13, type), [grf(10, type), grf(11, type)], { accWrite }),
    ];
    const wide = (value) => BigInt(type === 'd' ? value : value >>> 0);
    const expected = [...a].map((x, i) => Number(BigInt.asIntN(32, (wide(x) * wide(b[i])) >> (accWrite ? 32n : 0n))));
    expect(evaluate(body, [a, b])).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  ['addc', [1, 0]],
  ['subb', [0, 1]],
])('%s leaves its carry in the accumulator', (opcode, expected) => {
  const body = [
    alu(opcode, 8, grf(20), [grf(10), grf(11)], { accWrite: true }),
    alu('mov', 8, grf(13), [arf(ARF.acc)]),
  ];
  expect(evaluate(body, [ints(-1, 1), ints(1, 2)])).toEqual(expected);
});

test('a source may overlap its destination', () => {
  const body = [alu('mov', 8, grf(13), [grf(10)]), alu('mov', 4, grf(13, 'ud', 4), [grf(13, 'ud', 0, [4, 4, 1])])];
  expect(evaluate(body, [ints(1, 2, 3, 4, 5)])).toEqual([1, 1, 2, 3, 4]);
});

test('the most negative dword is its own negation', () => {
  const shift = alu('asr', 8, grf(13, 'd'), [negated(grf(10, 'd')), grf(11)]);
  expect(evaluate([shift], [ints(-(2 ** 31)), ints(1)]).map((bits) => bits | 0)).toEqual([-(2 ** 30)]);
});

test('negation in a logic instruction inverts', () => {
  expect(evaluate([alu('and', 8, grf(13), [negated(grf(10)), grf(11)])], [ints(6), ints(15)])).toEqual([9]);
});

test('each channel of a VxH region has its own address', () => {
  const body = [
    alu('shl', 8, arf(ARF.address, 'uw'), [grf(11, 'uw', 0, [16, 8, 2]), immediate('uw', 2)]),
    alu('mov', 8, grf(13), [indirect(0, 'ud', 320, [VXH, 1, 0])]),
  ];
  expect(evaluate(body, [ints(5, 6, 7), ints(2, 0, 1)])).toEqual([7, 5, 6]);
});

test('unwritten registers hold junk', () => {
  expect(evaluate([alu('mov', 8, grf(13), [grf(77)])], [ints(0, 0, 0, 0)])).not.toContain(0);
});

const when = (condition, a, b) => alu('cmp', 8, nullRegister('d'), [a, b], { condition });
const IF_FLAG = { predicate: 'normal' };

test('lanes leave a loop one by one, and take either side of a branch', () => {
  const [count, total] = [grf(10, 'd'), grf(13, 'd')];
  const body = [
    when('le', count, immediate('d', 0)),
    instruction('break', 8, { ...IF_FLAG, jip: 9, uip: 9 }),
    alu('and', 8, nullRegister(), [count, immediate('d', 1)], { condition: 'nz' }),
    instruction('if', 8, { ...IF_FLAG, jip: 6, uip: 7 }),
    alu('add', 8, total, [total, immediate('d', 100)]),
    instruction('else', 8, { jip: 7, uip: 7 }),
    alu('add', 8, total, [total, immediate('d', 1)]),
    instruction('endif', 8, { jip: 9 }),
    alu('add', 8, count, [count, immediate('d', -1)]),
    instruction('while', 8, { jip: 0 }),
  ];
  expect(evaluate(body, [ints(0, 1, 2, 5)])).toEqual([0, 100, 101, 302]);
});

test('a predicate can combine a group of flags', () => {
  const body = [
    when('z', grf(10), immediate('ud', 1)),
    alu('mov', 8, grf(13), [immediate('ud', 9)], { predicate: 'any2h' }),
  ];
  expect(evaluate(body, [ints(0, 1, 0, 0)])).toEqual([9, 9, 0, 0]);
});

test('lanes beyond the group start disabled', () => {
  const body = [alu('mov', 8, grf(13), [arf(ARF.state, 'ud', 8, SCALAR)])];
  expect(evaluate(body, [ints(0, 0, 0, 0)], { global: [3] })).toEqual([7, 7, 7, 0]);
});

// biome-ignore format: a table
test.each([
  ['add', [[1, 2, 3]], [10, 11, 13]],
  ['inc', [[0, 0]], [10, 11]],
  ['imin', [[-1, 5, 0]], [10, -1, -1]],
  ['umin', [[-1, 5, 0]], [10, 10, 5]],
  ['cmpxchg', [[9, 10, 0], [1, 2, 3]], [10, 10, 2]],
  ['xor', [[3, 0]], [10, 9]],
])('atomic %s returns each old value in turn', (op, operands, expected) => {
  const atomic = (op, returns) => ({ kind: 'atomic', space: 'shared', op, elementBytes: 4, returns });
  const body = [
    alu('mov', 8, grf(20), [immediate('ud', 0)]),
    alu('mov', 8, grf(21), [immediate('ud', 10)]),
    send(atomic('xchg', false), 8, nullRegister(), grf(20), grf(21)),
    send(atomic(op, true), 8, grf(13), grf(20), op === 'inc' ? undefined : grf(10)),
  ];
  expect(evaluate(body, operands.map((values) => ints(...values)), { progData: { totalShared: 4 } })).toEqual(expected);
});
