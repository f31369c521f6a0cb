/** The interpreter is the definition. Generated code and the short cut for messages must be just like it. */

import { describe, expect, test } from 'vitest';
import { dispatch, SimulationError } from '../../src/entries/sim.ts';
import { instruction } from '../../src/hardware/isa/instruction.ts';
import { MATH, SYNC } from '../../src/hardware/isa/opcodes.ts';
import { ARF, arf, grf, immediate, nullRegister, SCALAR, TYPE_BYTES } from '../../src/hardware/isa/operand.ts';
import { InstructionSource } from '../../src/sim/generate/instruction-source.ts';
import { alu, token, wait } from '../hardware/isa/assembly.ts';
import { launchOf } from '../support/corpus.ts';
import { Dice } from '../support/dice.ts';
import { compileCases } from './compiled.ts';
import { DG2, kernelOf, NO_MASK, PROLOGUE, send, serialized, sync } from './kernels.ts';

const PROGRAMS = Number(process.env.FUZZ_RUNS ?? 120);
const CONDITIONS = ['z', 'nz', 'l', 'le', 'g', 'ge'];
const INTEGERS = ['d', 'ud', 'd', 'ud', 'w', 'uw', 'b', 'ub'];
// biome-ignore format: a table
const FLOATS = [0, -0, 1, -1.5, 2 ** 24, 2 ** -24, 1 + 2 ** -23, 1 + 2 ** -12, 2 ** 31, -(2 ** 31), 2 ** 32, 255.5, 1e-45, 1e-38, 3e38, Infinity, -Infinity, NaN];
// biome-ignore format: a table
const ARITIES = {
  integer: { mov: 1, not: 1, lzd: 1, add: 2, mul: 2, and: 2, or: 2, xor: 2, shl: 2, shr: 2, asr: 2, sel: 2, cmp: 2, addc: 2, subb: 2, mach: 2, add3: 3, mad: 3, bfn: 3, csel: 3 },
  float: { mov: 1, rndd: 1, rndu: 1, rndz: 1, math: 1, add: 2, mul: 2, sel: 2, cmp: 2, mad: 3, csel: 3 },
};
/** Integers are in g10 to g17 and floats in g18 to g25. Results go there, or to g26 to g41. */
const [FIRST, FIRST_FLOAT, FIRST_RESULT, END] = [10, 18, 26, 42];

function randomSource(dice, type, execSize, isTernary) {
  const reg = type === 'f' ? FIRST_FLOAT + dice.below(4) : FIRST + dice.below(4);
  const regions = [SCALAR, [1, 1, 0], [1, 1, 0], [2, 1, 0], ...(isTernary || execSize < 4 ? [] : [[0, 2, 1]])];
  const src = grf(reg, type, TYPE_BYTES[type] * dice.below(4), dice.pick(regions));
  return { ...src, negate: dice.oneIn(6), abs: type === 'f' && dice.oneIn(6) };
}

function randomInstruction(dice) {
  const isFloat = dice.oneIn(3);
  const [opcode, arity] = dice.pick(Object.entries(ARITIES[isFloat ? 'float' : 'integer']));
  const execSize = dice.pick(['addc', 'subb', 'mach'].includes(opcode) ? [1, 8] : [1, 4, 8, 16]);
  const types = Array.from({ length: arity }, () => (isFloat ? 'f' : dice.pick(INTEGERS)));
  if (!isFloat && (opcode === 'mul' || opcode === 'mad')) types[arity - 1] = dice.pick(['w', 'uw']);
  const srcs = types.map((type) => randomSource(dice, type, execSize, arity === 3));
  if (opcode === 'bfn') for (const src of srcs) src.negate = false;
  if (arity < 3 && !isFloat && opcode !== 'mul' && dice.oneIn(4)) {
    srcs[arity - 1] = immediate(dice.pick(['d', 'ud', 'w', 'uw', 'v']), Number(dice.bits(32)));
  }
  const type = isFloat !== (opcode === 'mov' && dice.oneIn(2)) ? 'f' : dice.pick(INTEGERS);
  const reg = dice.oneIn(3) ? srcs[0].reg || FIRST : FIRST_RESULT + dice.below(12);
  let dst = grf(reg, type, TYPE_BYTES[type] * dice.below(2), [0, 1, dice.oneIn(4) && execSize < 16 ? 2 : 1]);
  if (TYPE_BYTES[type] === 4 && ['mul', 'mov'].includes(opcode) && dice.oneIn(3)) dst = arf(ARF.acc, type);
  const hasCondition =
    opcode === 'cmp' ||
    opcode === 'csel' ||
    (!['math', 'bfn'].includes(opcode) && dice.oneIn(opcode === 'sel' ? 2 : 6));
  return alu(opcode, execSize, dst, srcs, {
    func: opcode === 'math' ? dice.pick([MATH.inv, MATH.sqrt, MATH.rsq]) : opcode === 'bfn' ? dice.below(256) : 0,
    swsb: opcode === 'math' ? token(1) : undefined,
    condition: hasCondition ? dice.pick(CONDITIONS) : 'none',
    predicate: dice.oneIn(3) ? 'normal' : 'none',
    predicateInvert: dice.oneIn(2),
    flag: dice.below(4),
    channelOffset: execSize <= 8 && dice.oneIn(2) ? 8 : 0,
    noMask: dice.oneIn(5),
    accWrite: opcode === 'mach' && dice.oneIn(2),
  });
}

/** A `mach` only has a meaning after its `mul`. */
function withItsProduct(inst) {
  if (inst.opcode !== 'mach') return [inst];
  const { execSize, channelOffset, srcs } = inst;
  const factors = [srcs[0], grf(FIRST, 'uw')];
  return [alu('mul', execSize, arf(ARF.acc, 'd'), factors, { channelOffset, noMask: true }), inst];
}

/** V8 does not say which NaN comes out of an operation. */
function withPlainNans({ args: [{ buffer }], ...counts }, body) {
  const floats = new Float32Array(buffer.buffer);
  for (const { dst } of body.filter(({ dst }) => dst.type === 'f')) {
    const start = 8 * ((dst.file === 'grf' ? dst.reg : END - 3) - FIRST);
    for (let i = start; i < start + 17; i++) if (Number.isNaN(floats[i])) floats[i] = Number.NaN;
  }
  return { ...counts, buffer };
}

function randomData(dice) {
  const data = Uint32Array.from({ length: 8 * (END - FIRST) }, () => Number(dice.bits(32)));
  const floats = new Float32Array(data.buffer).subarray(8 * (FIRST_FLOAT - FIRST), 8 * (FIRST_RESULT - FIRST));
  for (let i = 0; i < floats.length; i++)
    floats[i] = dice.oneIn(2) ? dice.pick(FLOATS) : (dice.below(2 ** 25) - 2 ** 24) * 2 ** (dice.below(40) - 30);
  return data;
}

/** Loads the registers from the buffer, runs `body`, and stores them again with the flags and the accumulators. */
function programAround(body) {
  const transfer = (kind) =>
    [0, 1, 2, 3].flatMap((part) => {
      const registers = grf(FIRST + 8 * part);
      const block = { kind, space: 'global', form: 'block', elementBytes: 4, count: 64 };
      return [
        alu('addc', 1, grf(5), [grf(2, 'ud', 0, SCALAR), immediate('ud', 256 * part)], NO_MASK),
        alu('add', 1, grf(5, 'ud', 4), [arf(ARF.acc, 'ud', 0, SCALAR), grf(2, 'ud', 4, SCALAR)], NO_MASK),
        kind === 'load'
          ? send(block, 1, registers, grf(5), undefined, NO_MASK)
          : send(block, 1, nullRegister(), grf(5), registers, NO_MASK),
      ];
    });
  const keepDenormals = alu('mov', 1, arf(ARF.control), [immediate('ud', 0x80)], NO_MASK);
  const keepOthers = [
    alu('mov', 16, grf(END - 3), [arf(ARF.acc)], NO_MASK),
    ...[0, 1].map((i) => alu('mov', 1, grf(END - 1, 'ud', 4 * i), [arf(ARF.flag + i, 'ud', 0, SCALAR)], NO_MASK)),
  ];
  return serialized([...PROLOGUE, keepDenormals, ...transfer('load'), ...body, ...keepOthers, ...transfer('store')]);
}

/** The counts and the buffers, or the error. */
function outcome(kernel, launch, generateCode) {
  const copy = structuredClone(launch);
  try {
    return { ...dispatch(kernel, { ...copy, generateCode }), args: copy.args };
  } catch (error) {
    if (error instanceof SimulationError) return error.message;
    throw error;
  }
}

test('random instructions give the same bits, under every mask', () => {
  const generated = new Set();
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const dice = new Dice(seed);
    const body = Array.from({ length: 12 }, () => randomInstruction(dice)).flatMap(withItsProduct);
    for (const inst of body) if (InstructionSource.of(inst, DG2)) generated.add(inst.opcode);
    const kernel = kernelOf(programAround(body), { progMask: 2 });
    const launch = { global: [dice.pick([16, 16, 11, 5])], args: [{ buffer: randomData(dice) }] };
    const [expected, actual] = ['never', 'always'].map((mode) => withPlainNans(outcome(kernel, launch, mode), body));
    expect(actual, `seed ${seed}`).toEqual(expected);
  }
  expect(generated).toEqual(new Set(Object.values(ARITIES).flatMap(Object.keys)));
});

test('a fused multiply-add is rounded once', () => {
  const data = new Float32Array(8 * (END - FIRST));
  // The exact result is just above the middle between two floats, and the nearest double is that middle.
  data.set([2 ** -80, 1 + 2 ** -12], 8 * (FIRST_FLOAT - FIRST));
  const [tiny, factor] = [0, 4].map((at) => grf(FIRST_FLOAT, 'f', at, SCALAR));
  const kernel = kernelOf(programAround([alu('mad', 8, grf(FIRST, 'f'), [tiny, factor, factor])]));
  dispatch(kernel, { global: [8], args: [{ buffer: data }], generateCode: 'always' });
  expect(data[0]).toBe(1 + 2 ** -11 + 2 ** -23);
});

test('a missing wait is reported at the same instruction', () => {
  const move = (to, from) => alu('mov', 8, grf(to), [grf(from)]);
  const kernel = kernelOf([
    sync(SYNC.nop, { swsb: wait(1) }),
    move(20, 10),
    move(21, 20),
    move(22, 10),
    instruction('nop', 1),
  ]);
  const launch = { global: [8], args: [{ buffer: new Uint8Array(4) }] };
  expect(outcome(kernel, launch, 'never')).toMatch(/it reads g20.*\n.*mov\(8\) g21/);
  expect(outcome(kernel, launch, 'always')).toBe(outcome(kernel, launch, 'never'));
});

describe('compiled kernels', async () => {
  const cases = await compileCases(['blit', 'sgemm_tiled', 'mandelbrot', 'memcpy_tail', 'half_storage', 'vec_swizzle']);

  test('give the same values and counts', () => {
    for (const { each, kernel } of cases) {
      const launch = launchOf(each.runs[0]);
      // The first run prepares the messages, which only later code can then take in.
      const expected = outcome(kernel, launch, 'never');
      expect(outcome(kernel, launch, 'always'), each.name).toEqual(expected);
    }
  });

  test('stop at the same access when their buffers are too short', () => {
    for (const { each, kernel } of cases) {
      const launch = launchOf(each.runs[0]);
      launch.args = launch.args.map((arg) =>
        arg.buffer ? { buffer: arg.buffer.slice(0, arg.buffer.length >> 1) } : arg,
      );
      expect(outcome(kernel, launch, 'never'), each.name).toMatch('out of bounds');
      expect(outcome(kernel, launch, 'always'), each.name).toBe(outcome(kernel, launch, 'never'));
    }
  });
});
