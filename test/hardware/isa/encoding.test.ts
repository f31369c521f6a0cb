import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/hardware/isa/decode.ts';
import { disassemble } from '../../../src/hardware/isa/disassemble.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { instruction } from '../../../src/hardware/isa/instruction.ts';
import { MATH } from '../../../src/hardware/isa/opcodes.ts';
import { grf, immediate, SCALAR } from '../../../src/hardware/isa/operand.ts';
import { brokenRule } from '../../../src/hardware/isa/validate.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { seededRandom } from '../../../src/sim/random.ts';
import { igaDisassemble } from '../../support/iga.ts';
import { oracleTest } from '../../support/oracle.ts';
import { alu, token } from './assembly.ts';

const [ADL, DG2] = [targetFor('adl'), targetFor('dg2')];
const long = (inst) => ({ ...inst, compact: false });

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
    const listing = (bytes) => withoutForm(igaDisassemble(bytes, target.platform).replace(/\{Compacted\}| +/g, ''));
    expect(listing(code)).toBe(listing(encode(instructions.map(long), target).code));
  });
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
