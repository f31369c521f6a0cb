import { expect, test } from 'vitest';
import { instruction } from '../../../src/hardware/isa/instruction.ts';
import { MATH } from '../../../src/hardware/isa/opcodes.ts';
import { ARF, arf, grf, immediate, indirect, nullRegister, SCALAR, VXH } from '../../../src/hardware/isa/operand.ts';
import { brokenRule, validateInstructions } from '../../../src/hardware/isa/validate.ts';
import { canSend, describeMessage, parseMessage } from '../../../src/hardware/messages/descriptors.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { alu, negated, token, wait } from './assembly.ts';

const [ADL, DG2, BMG] = ['adl', 'dg2', 'bmg'].map(targetFor);
const strided = (reg, type, stride, offset = 0) => grf(reg, type, offset, [4 * stride, 4, stride]);
const STORE = { kind: 'store', space: 'global', form: 'vector', elementBytes: 4, count: 2 };

function send(message, srcs, changes = {}) {
  const fields = { ...describeMessage(message, 16, DG2).send, ...changes };
  return instruction('send', 16, { srcs, send: fields, swsb: token(0) });
}

// Each row is a rule, an instruction that breaks it, and the nearest one that does not.
// biome-ignore format: a table
test.each([
  ['more than two registers', DG2, (bad) => alu('mov', 16, grf(2), [strided(10, 'ud', bad ? 2 : 1)])],
  ['more than two registers', DG2, (bad) => alu('mov', bad ? 32 : 16, grf(2), [immediate('ud', 0)])],
  ['inside its register file', DG2, (bad) => alu('mov', 16, grf(bad ? 127 : 126), [grf(2)])],
  ['aligned to its type', DG2, (bad) => alu('mov', 1, grf(2, 'ud', bad ? 2 : 4), [immediate('ud', 0)])],
  ['wider than the execution size', DG2, (bad) => alu('mov', bad ? 4 : 8, grf(2), [grf(4)])],
  ['cross a register boundary', DG2, (bad) => alu('mov', 16, grf(2), [grf(4, 'ud', 0, bad ? [16, 16, 1] : [8, 8, 1])])],
  ['overwrites a source', DG2, (bad) => alu('mov', 16, grf(2), [grf(bad ? 2 : 3, 'ud', 0, SCALAR)])],
  ['byte stride and offset', DG2, (bad) => alu('mov', 8, grf(2, bad ? 'f' : 'ud'), [strided(4, bad ? 'f' : 'ud', 2)])],
  ['VxH source', DG2, (bad) => alu('mov', 8, grf(2), [indirect(0, bad ? 'f' : 'ud', 0, [VXH, 1, 0])])],
  ['stride of the execution type', DG2, (bad) => alu('mov', 8, strided(2, 'uw', bad ? 1 : 2), [grf(4)])],
  ['packed bytes', DG2, (bad) => alu('mov', 8, grf(2, 'ub'), [grf(4, bad ? 'uw' : 'ub')])],
  ['integers and halves', DG2, (bad) => alu('mov', 8, strided(2, 'w', bad ? 1 : 2), [grf(4, 'hf')])],
  ['only the first source', DG2, (bad) => alu('add', 8, grf(2), [grf(4, 'ub'), grf(5, bad ? 'ub' : 'uw')])],
  ['64-bit', ADL, (bad) => alu('mov', 4, grf(2, bad ? 'uq' : 'ud'), [immediate('ud', 0)])],
  ['cannot work on 64-bit', BMG, (bad) => alu(bad ? 'and' : 'add', 16, grf(2, 'uq'), [grf(4, 'uq'), grf(6, 'uq')])],
  ['cannot work on doubles', BMG, (bad) => alu(bad ? 'rndd' : 'mov', 16, grf(2, 'df'), [grf(4, 'df')])],
  ['only a mov converts', BMG, (bad) => alu('add', 16, grf(2, 'df'), [grf(4, 'df'), grf(6, bad ? 'f' : 'df', 0, SCALAR)])],
  ['a byte or a half', BMG, (bad) => alu('mov', 1, grf(2, 'q'), [grf(4, bad ? 'b' : 'w', 0, SCALAR)])],
  ['byte stride and offset', BMG, (bad) => alu('mov', 16, grf(2, 'q'), [strided(4, 'd', bad ? 1 : 2)])],
  ['more than two registers', BMG, (bad) => alu('mov', 32, grf(2, bad ? 'uq' : 'ud'), [immediate('ud', 0)])],
  ['packed byte or word', BMG, (bad) => alu('mov', 8, grf(2, 'uw'), [strided(4, 'uw', bad ? 4 : 2)])],
  ['indirect source cannot be a byte', BMG, (bad) => alu('mov', 8, grf(2), [indirect(0, bad ? 'ub' : 'uw', 0, [VXH, 1, 0])])],
  ['selected from dwords', BMG, (bad) => alu('sel', 8, strided(2, 'w', 2, bad ? 4 : 8), [grf(4, 'd'), grf(5, 'd')], { condition: 'l' })],
  ['second source of words', BMG, (bad) => alu('add', 8, strided(2, 'ub', 2), [grf(4, 'uw'), bad ? grf(5, 'uw') : immediate('uw', 1)])],
  ['written to one register', BMG, (bad) => alu('mov', bad ? 32 : 16, grf(2), [indirect(0, 'ud', 0, [8, 8, 1])])],
  ['no vf immediates', BMG, (bad) => alu('mov', 4, grf(2, 'f'), [immediate(bad ? 'vf' : 'f', 0)])],
  ['needs a token', BMG, (bad) => ({ ...send({ kind: 'end' }, [grf(127), nullRegister()]), swsb: bad ? wait(1, 'all') : token(1) })],
  ['cannot be a dword', ADL, (bad) => alu('mul', 8, grf(2), [grf(4), grf(5, bad ? 'ud' : 'uw')])],
  ['word factor', ADL, (bad) => alu('mul', 8, grf(2), [negated(grf(4)), { ...grf(5, 'w'), negate: bad }])],
  ['at most 8 integer dwords', DG2, (bad) => alu('addc', bad ? 16 : 8, grf(2), [grf(4), grf(6)], { accWrite: true })],
  ['invert the accumulator', DG2, (bad) => alu('and', 8, grf(2), [{ ...arf(ARF.acc), negate: bad }, grf(6)])],
  ['has no add3', ADL, (bad) => alu(bad ? 'add3' : 'mad', 8, grf(2), [grf(4), grf(5), grf(6, 'uw')])],
  ['predicate or a condition', ADL, (bad) => alu('sel', 8, grf(2), [grf(4), grf(5)], { condition: bad ? 'none' : 'l' })],
  ['past the flag register', DG2, (bad) => alu('cmp', 16, nullRegister(), [grf(4), grf(6)], { condition: 'z', channelOffset: 16, flag: bad ? 1 : 2 })],
  ['cannot name a pipe', ADL, (bad) => alu('mov', 8, grf(2), [grf(4)], { swsb: wait(1, bad ? 'int' : 'inferred') })],
  ['needs a token', DG2, (bad) => alu('math', 8, grf(2, 'f'), [grf(4, 'f')], { func: MATH.inv, swsb: bad ? wait(1) : token(1) })],
  ['cannot overlap', DG2, (bad) => send(STORE, [grf(10), grf(bad ? 13 : 14)])],
  ['payload of 8 registers', DG2, (bad) => send(STORE, [grf(10), grf(20)], { exDescriptor: (bad ? 2 : 4) << 6 })],
  ['inside the general registers', DG2, (bad) => send(STORE, [grf(10), grf(bad ? 125 : 124)])],
  ['no such SIMD16 message', DG2, (bad) => send(STORE, [grf(10), grf(20)], bad ? { sfid: 12 } : {})],
  ['reaches the last register', DG2, (bad) => ({ ...send({ ...STORE, kind: 'load' }, [grf(bad ? 121 : 120), nullRegister()]), dst: grf(124) })],
  ['wait for the instruction before', DG2, (bad) => ({ ...send({ kind: 'end' }, [grf(127), nullRegister()]), swsb: wait(bad ? 2 : 1) })],
  ['first source can be an architecture', ADL, (bad) => alu('and', 1, grf(2), [arf(ARF.flag, 'ud', 0, SCALAR), grf(4, 'ud', 0, SCALAR)][bad ? 'toReversed' : 'slice']())],
  ['needs a destination', ADL, (bad) => alu('mad', 8, bad ? nullRegister('f') : grf(2, 'f'), [grf(4, 'f'), grf(5, 'f'), grf(6, 'f')])],
  ['written with stride 1', ADL, (bad) => alu('mov', 4, arf(ARF.acc, 'ud', 0, [0, 1, bad ? 2 : 1]), [immediate('ud', 0)])],
  ['only one addend', ADL, (bad) => alu('add', 8, grf(2), [arf(ARF.acc), bad ? arf(ARF.acc) : grf(4)])],
  ['negate an unsigned dword', ADL, (bad) => alu('cmp', 8, nullRegister(), [negated(grf(4, bad ? 'ud' : 'd')), grf(6)], { condition: 'z' })],
  ['cbit takes no modifier', ADL, (bad) => alu('cbit', 8, grf(2), [{ ...grf(4), negate: bad }])],
  ['halves is at most SIMD8', ADL, (bad) => alu('math', bad ? 16 : 8, grf(2, 'hf'), [grf(4, 'hf')], { func: MATH.inv, swsb: token(1) })],
  ['cannot set a flag', ADL, (bad) => alu('math', 8, grf(2, 'f'), [grf(4, 'f')], { func: MATH.inv, swsb: token(1), condition: bad ? 'z' : 'none' })],
  ['g112 or above', DG2, (bad) => ({ ...send({ kind: 'end' }, [grf(bad ? 111 : 112), nullRegister()]), swsb: wait(1) })],
])('rule %#: %s', (rule, target, make) => {
  expect(brokenRule([make(true)], 0, target)).toContain(rule);
  expect(brokenRule([make(false)], 0, target)).toBeUndefined();
});

test('the first instruction must be sure to run', () => {
  const upperHalf = (noMask) => [alu('mov', 16, grf(2), [grf(4)], { channelOffset: 16, noMask })];
  expect(() => validateInstructions(upperHalf(false), ADL)).toThrow('must have an enabled channel');
  expect(() => validateInstructions(upperHalf(true), ADL)).not.toThrow();
});

test('the error names the instruction and the rule', () => {
  const program = [
    instruction('break', 16, { jip: 1, uip: 1 }),
    instruction('endif', 16, { jip: 2 }),
    instruction('nop', 1),
  ];
  expect(() => validateInstructions(program, DG2)).toThrow(
    /instruction 0 \(break\(16\).*UIP of break must be its while/,
  );
});

test.each([
  [ADL, 16, STORE],
  [ADL, 8, { kind: 'atomic', space: 'global', op: 'imin', elementBytes: 8, returns: true }],
  [ADL, 16, { kind: 'atomic', space: 'shared', op: 'fmax', elementBytes: 4, returns: false }],
  [ADL, 8, { kind: 'load', space: 'scratch', form: 'owords', elementBytes: 4, count: 16 }],
  [ADL, 32, { kind: 'load', space: 'scratch', form: 'owords', elementBytes: 4, count: 32 }],
  [DG2, 16, { kind: 'load', space: 'shared', form: 'scalar', elementBytes: 2, count: 1 }],
  [DG2, 1, { kind: 'fence', space: 'global', scope: 'gpu', flush: 'evict' }],
  [ADL, 8, { kind: 'fence', space: 'global', flush: 'invalidate' }],
  [ADL, 16, { kind: 'load', space: 'surface', surface: 3, form: 'vector', elementBytes: 4, count: 2, channelMask: 5 }],
  [ADL, 1, { kind: 'store', space: 'global', form: 'scattered', elementBytes: 8, count: 2 }],
  [ADL, 8, { kind: 'store', space: 'scratch', form: 'hwords', elementBytes: 4, count: 16, offsetBytes: 96 }],
  [DG2, 16, { ...STORE, space: 'surface', surface: 7, caching: 'cached' }],
  [DG2, 16, { kind: 'atomic', space: 'surface', surface: 'bindless', op: 'add', elementBytes: 4, returns: true }],
  [DG2, 8, { kind: 'load', space: 'state', form: 'block', elementBytes: 4, count: 8, viaDataPort: true }],
  [DG2, 8, { kind: 'writeImage', surface: 2, coordinates: 3, channelMask: 15 }],
  [DG2, 16, { kind: 'sample', op: 'sample', surface: 1, sampler: 2, parameters: 2, channels: 3 }],
])('message %# parses back', (target, execSize, message) => {
  const { send } = describeMessage(message, execSize, target);
  expect(parseMessage(instruction('send', execSize, { send }), target)).toEqual(message);
});

test('a target lacks some messages', () => {
  const floatAdd = { kind: 'atomic', space: 'global', op: 'fadd', elementBytes: 4, returns: false };
  expect([canSend(floatAdd, 8, ADL), canSend(floatAdd, 8, DG2), canSend(STORE, 32, DG2)]).toEqual([false, true, false]);
});
