import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/hardware/isa/decode.ts';
import { disassemble } from '../../../src/hardware/isa/disassemble.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { instruction } from '../../../src/hardware/isa/instruction.ts';
import { BFN, MATH, SYNC } from '../../../src/hardware/isa/opcodes.ts';
import { ARF, arf, grf, immediate, indirect, nullRegister, SCALAR, VXH } from '../../../src/hardware/isa/operand.ts';
import { brokenRule } from '../../../src/hardware/isa/validate.ts';
import { describeMessage } from '../../../src/hardware/messages/descriptors.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { seededRandom } from '../../../src/sim/random.ts';
import { oracleTest, runTool, tempFolder } from '../../support/oracle.ts';
import { alu, negated, token, wait } from './assembly.ts';

const [ADL, DG2] = [targetFor('adl'), targetFor('dg2')];
const igaPlatform = (target) => `-p=${target === ADL ? '12p1' : '12p71'}`;
const long = (inst) => ({ ...inst, compact: false });

function iga(target, mode, input) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'in'), input);
  runTool('iga64', [mode, igaPlatform(target), join(folder, 'in'), '-o', join(folder, 'out')]);
  return readFileSync(join(folder, 'out'));
}

const send = (message, execSize, target, dst, srcs, fields) =>
  instruction('send', execSize, { dst, srcs, send: describeMessage(message, execSize, target).send, ...fields });
const vector = (kind, space, count) => ({ kind, space, form: 'vector', elementBytes: 4, count });

// biome-ignore format: a table
const SAMPLES = [
  [DG2, '(W) mov (1) r2.1<1>:ud 0x12345678:ud', alu('mov', 1, grf(2, 'ud', 4), [immediate('ud', 0x12345678)], { noMask: true })],
  [DG2, '(~f1.1) add (8|M8) (sat)r3.1<2>:w -r4.2<16;8,2>:w -3:w {I@2}', alu('add', 8, grf(3, 'w', 2, [0, 1, 2]), [negated(grf(4, 'w', 4, [16, 8, 2])), immediate('w', -3)], { predicate: 'normal', predicateInvert: true, flag: 3, channelOffset: 8, saturate: true, swsb: wait(2, 'int') })],
  [ADL, '(f0.1.any16h) cmp (16) (le)f0.1 null<1>:f (abs)r5.0<8;8,1>:f -r7.3<0;1,0>:f {@3,$7.dst}', alu('cmp', 16, nullRegister('f'), [{ ...grf(5, 'f'), abs: true }, negated(grf(7, 'f', 12, SCALAR))], { predicate: 'any16h', flag: 1, condition: 'le', swsb: { ...token(7, 'dst'), distance: 3 } })],
  [ADL, 'addc (8) r9.0<1>:ud acc0.0<8;8,1>:ud r11.0<8;8,1>:ud {AccWrEn,$2.src}', alu('addc', 8, grf(9), [arf(ARF.acc), grf(11)], { accWrite: true, swsb: token(2, 'src') })],
  [ADL, 'mad (16) (gt)f1.0 r10.0<1>:f -r20.0<8;1>:f (abs)r30.5<0;0>:f r40.0<1>:f', alu('mad', 16, grf(10, 'f'), [negated(grf(20, 'f')), { ...grf(30, 'f', 20, SCALAR), abs: true }, grf(40, 'f')], { condition: 'g', flag: 2 })],
  [DG2, 'add3 (8) r10.1<2>:w 5:w r30.0<8;2>:w -3:w {A@7}', alu('add3', 8, grf(10, 'w', 2, [0, 1, 2]), [immediate('w', 5), grf(30, 'w', 0, [8, 4, 2]), immediate('w', -3)], { swsb: wait(7, 'all') })],
  [DG2, 'bfn.(s0&s1|~s0&s2) (16|M16) (eq)f0.0 r10.0<1>:ud r20.0<8;1>:ud r30.0<8;1>:ud r40.0<1>:ud', alu('bfn', 16, grf(10), [grf(20), grf(30), grf(40)], { channelOffset: 16, condition: 'z', func: (BFN.src0 & BFN.src1) | (~BFN.src0 & BFN.src2) })],
  [DG2, 'mov (8) r3.0<1>:ud r[a0.2,-36]<1,0>:ud {F@1}', alu('mov', 8, grf(3), [indirect(2, 'ud', -36, [VXH, 1, 0])], { swsb: wait(1, 'float') })],
  [ADL, 'mov (8) r[a0.2,66]<1>:uw r[a0.1,34]<8;8,1>:uw', alu('mov', 8, indirect(2, 'uw', 66, [0, 1, 1]), [indirect(1, 'uw', 34, [8, 8, 1])])],
  [DG2, 'math.rsqt (8) r3.0<1>:f r4.0<8;8,1>:f {$1}', alu('math', 8, grf(3, 'f'), [grf(4, 'f')], { func: MATH.rsq, swsb: token(1) })],
  [ADL, 'sync.allwr ($1,$3)', instruction('sync', 1, { func: SYNC.allwr, srcs: [immediate('ud', 10)] })],
  [DG2, 'store_quad.ugm.d32.xy.a64 (16) [r20:4] r30:4 {$3}', send(vector('store', 'global', 2), 16, DG2, nullRegister(), [grf(20), grf(30)], { swsb: token(3) })],
  [DG2, 'load.slm.d32x16t.a32 (1) r8:2 [r20:1] {$0}', send({ ...vector('load', 'shared', 16), form: 'block' }, 1, DG2, grf(8), [grf(20), nullRegister()], { swsb: token(0) })],
  [DG2, 'atomic_icas.ugm.d64.a64.uc.wb (8) r8:2 [r20:2] r30:4 {$0}', send({ kind: 'atomic', space: 'global', op: 'cmpxchg', elementBytes: 8, returns: true }, 8, DG2, grf(8), [grf(20), grf(30)], { swsb: token(0) })],
  [ADL, 'send.dc1 (16) r8 r20 null 0x0 0x08445CFD {@1,$9}', send(vector('load', 'global', 2), 16, ADL, grf(8), [grf(20), nullRegister()], { swsb: { ...token(9), distance: 1 } })],
  [ADL, 'L0:\n(f0.0) break (16) L0 L1\nL1:', instruction('break', 16, { predicate: 'normal', jip: 0, uip: 1 })],
];

/** Legal instructions, biased toward the shapes that compact. */
function randomInstructions(target, count) {
  const random = seededRandom(count);
  const pick = (...choices) => choices[random(choices.length)];
  const result = [];
  while (result.length < count) {
    const [opcode, arity] = pick(['mov', 1], ['add', 2], ['and', 2], ['shr', 2], ['mul', 2], ['mad', 3]);
    const type = pick('f', 'f', 'd', 'ud', 'uw', 'w', 'hf');
    const source = () => {
      const scalar = grf(random(120), type, 4 * random(8), SCALAR);
      return { ...pick(grf(random(120), type), scalar), negate: random(4) === 0 };
    };
    const srcs = Array.from({ length: arity }, source);
    if (arity < 3 && random(2)) srcs[arity - 1] = immediate(type, pick(random(4096) - 2048, 0x3f80_0000, 0x3c00));
    const inst = alu(opcode, pick(1, 8, 16), grf(random(120), type), srcs, { noMask: random(3) === 0 });
    if (!brokenRule([inst], 0, target)) result.push(inst);
  }
  return result;
}

describe.each(SAMPLES.map(([target, text, inst]) => ({ target, text, inst: long(inst) })))('$text', (sample) => {
  const { target, text, inst } = sample;
  const roundTrip = (code) => decode(code, target).instructions;

  test('survives a round trip', () => {
    const { code } = encode([inst], target);
    expect(encode(roundTrip(code), target).code).toEqual(code);
  });

  oracleTest('iga64', 'means what iga64 assembles', () => {
    expect(roundTrip(encode([inst], target).code)).toEqual(roundTrip(iga(target, '-a', `${text}\n`)));
  });
});

describe.each([ADL, DG2])('compaction on $platform', (target) => {
  const instructions = randomInstructions(target, 1500);
  const { code, offsets } = encode(instructions, target);
  const withoutForm = (text) => text.replace(/<1[;,]1,0>/g, '<8;8,1>').replace(/<8,8,1>/g, '<8;8,1>');

  test('shortens the code and keeps its meaning', () => {
    const listing = (bytes) =>
      withoutForm(
        disassemble(decode(bytes, target), target)
          .join('\n')
          .replace(/ compacted/g, ''),
      );
    expect(code.length % 16).toBe(0);
    expect(offsets.at(-1)).toBeLessThan(15 * instructions.length);
    expect(listing(code)).toBe(listing(encode(instructions.map(long), target).code));
  });

  oracleTest('iga64', 'iga64 reads both forms alike', () => {
    const listing = (bytes) => withoutForm(String(iga(target, '-d', bytes)).replace(/\{Compacted\}| +/g, ''));
    expect(listing(code)).toBe(listing(encode(instructions.map(long), target).code));
  });
});

oracleTest('iga64', 'each control index of the short form means to iga64 what it means to us', () => {
  const add = alu('add', 16, grf(2, 'd'), [grf(4, 'd'), grf(6, 'd')]);
  const short = encode([add, add], ADL).code.subarray(0, 8);
  const code = new Uint8Array(32 * 8).map((_, at) => (at % 8 === 3 ? (short[3] & 0xe0) | (at >> 3) : short[at % 8]));
  const listing = (bytes) => String(iga(ADL, '-d', bytes)).replace(/,?Compacted,?|[{} ]/g, '');
  expect(listing(encode(decode(code, ADL).instructions.map(long), ADL).code)).toBe(listing(code));
});

test('a short form with an entry that the tables lack is refused', () => {
  // A `mad`, with the compaction bit and control index 31.
  const code = new Uint8Array(Uint32Array.of(0x3f00005b, 0).buffer);
  expect(() => decode(code, DG2)).toThrow('no table entry');
});

test('branch targets follow compaction', () => {
  const mov = alu('mov', 16, grf(2, 'f'), [grf(4, 'f')]);
  const program = [instruction('if', 16, { jip: 3, uip: 3 }), mov, mov, instruction('endif', 16, { jip: 4 }), mov];
  const { code, offsets } = encode(program, ADL);
  expect([...offsets]).toEqual([0, 16, 24, 32, 48, 64]);
  expect(disassemble(decode(code, ADL), ADL).map((line) => line.replace(/ +/g, ' '))).toEqual([
    'if(16) JIP: LABEL0 UIP: LABEL0 { align1 1H };',
    'mov(16) g2<1>F g4<8,8,1>F { align1 1H compacted };',
    'mov(16) g2<1>F g4<8,8,1>F { align1 1H compacted };',
    '\nLABEL0:\nendif(16) JIP: LABEL1 { align1 1H };',
    '\nLABEL1:\nmov(16) g2<1>F g4<8,8,1>F { align1 1H };',
  ]);
});

test.each([
  ['bad reg', alu('mov', 8, grf(300), [grf(2)])],
  ['bad vstride', alu('mov', 8, grf(3), [grf(2, 'ud', 0, [3, 1, 0])])],
  ['only its last source', alu('add', 8, grf(3), [immediate('ud', 1), grf(2)])],
  ['not 16 bits wide', alu('mad', 8, grf(3, 'f'), [immediate('f', 0), grf(2, 'f'), grf(2, 'f')])],
  ['no scoreboard annotation holds', alu('mov', 8, grf(3), [grf(2)], { swsb: { ...token(1, 'src'), distance: 1 } })],
  ['jumps to instruction -1', instruction('endif', 8)],
])('encoding refuses: %s', (reason, inst) => {
  expect(() => encode([inst], DG2)).toThrow(reason);
});

test('Gfx12 has no three-source destination between multiples of 8 bytes', () => {
  const scalar = grf(4, 'f', 0, SCALAR);
  const mad = (offsetBytes) => [long(alu('mad', 1, grf(1, 'f', offsetBytes), [scalar, scalar, scalar]))];
  expect(decode(encode(mad(8), ADL).code, ADL).instructions[0].dst.offsetBytes).toBe(8);
  expect(() => encode(mad(4), ADL)).toThrow('bad three-source destination offset');
  // Version 0.1 wrote for Gfx12 what is right only for Gfx12.5.
  expect(() => decode(encode(mad(4), DG2).code, ADL)).toThrow('generate the module or header again');
});

test("math is never compacted, for Intel's decoder has no short form of it", () => {
  const [mov, math] = ['mov', 'math'].map((opcode) =>
    alu(opcode, 16, grf(2, 'f'), [grf(4, 'f')], { func: opcode === 'math' ? MATH.inv : 0 }),
  );
  expect([...encode([math, mov, mov], DG2).offsets]).toEqual([0, 16, 24, 32]);
});
