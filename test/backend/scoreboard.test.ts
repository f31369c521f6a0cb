import { describe, expect, test } from 'vitest';
import { insertScoreboard } from '../../src/backend/emit/insert-scoreboard.ts';
import { decode } from '../../src/hardware/isa/decode.ts';
import { formatInstruction } from '../../src/hardware/isa/disassemble.ts';
import { encode } from '../../src/hardware/isa/encode.ts';
import { instruction } from '../../src/hardware/isa/instruction.ts';
import { MATH } from '../../src/hardware/isa/opcodes.ts';
import { grf, immediate, SCALAR } from '../../src/hardware/isa/operand.ts';
import { NO_SWSB } from '../../src/hardware/isa/swsb.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { alu } from '../hardware/isa/assembly.ts';
import { generate, PLATFORMS, run } from './harness.ts';
import { OUTPUTS, randomInput, randomLanesKernel } from './random-lanes.ts';

const move = (type) => (to, from, fields) => alu('mov', 8, grf(to, type), [grf(from, type)], fields);
const [int, float] = [move('d'), move('f')];
const math = (to, from) => alu('math', 8, grf(to, 'f'), [grf(from, 'f')], { func: MATH.inv });
const scalar = (to, from, type = 'd') => alu('mov', 1, grf(1, type, 4 * to), [grf(1, type, 4 * from, SCALAR)]);
const filler = (count) => Array.from({ length: count }, (_, i) => alu('mov', 8, grf(50 + i), [immediate('ud', 0)]));

/** Each instruction's annotation, or `-`. One that was added starts with `sync`. */
function waitsOf(platform, instructions, mayBeDisabled = false) {
  const target = targetFor(platform);
  const code = instructions.map((each) => ({ instruction: each, mayBeDisabled, hiddenReads: null, reloc: -1 }));
  return insertScoreboard(code, target, false)
    .map(({ instruction: each }) => {
      const text = formatInstruction(each, target);
      const waits = text.match(/\w?@\d|\$\d+(\.\w+)?|all(rd|wr)/g)?.join('') ?? '-';
      return each.opcode === 'sync' ? `sync:${waits}` : waits;
    })
    .join(' ');
}

// biome-ignore format: a table
test.each([
  ['a distance is exact', 'adl', [int(2, 3), ...filler(2), int(4, 2)], '- - - @3'],
  ['a wait covers older results', 'adl', [int(2, 3), int(4, 3), int(5, 4), int(6, 2)], '- - @1 -'],
  ['a distance is at most 7', 'adl', [int(2, 3), ...filler(8), int(4, 2)], `${'- '.repeat(9)}@7`],
  ['a result that has left the pipe needs none', 'adl', [int(2, 3), ...filler(10), int(4, 2)], `${'- '.repeat(11)}-`],
  ["a distance counts in its writer's pipe", 'dg2', [float(2, 3), ...filler(2), int(4, 2)], '- - - F@1'],
  ['a pipe keeps its own writes in order', 'dg2', [int(2, 3), int(3, 4), int(2, 4)], '- - -'],
  ['two pipes do not', 'dg2', [int(2, 3), float(3, 4)], '- I@1'],
  ['scalars of one GRF are told apart', 'dg2', [scalar(0, 7), scalar(1, 7), scalar(2, 0)], '- - I@2'],
  ['but not from a write of the whole GRF', 'dg2', [int(1, 3), scalar(1, 7)], '- I@1'],
  ['nor across pipes', 'dg2', [scalar(0, 7), scalar(1, 6, 'f')], '- I@1'],
  ['a token is awaited once', 'adl', [math(2, 3), float(4, 2), float(5, 2)], '$0 $0.dst -'],
  ['a source is free before the result is ready', 'adl', [math(2, 3), float(3, 4), float(5, 2)], '$0 $0.src $0.dst'],
  ['math waits for a token through a sync', 'adl', [math(2, 3), math(4, 2)], '$0 sync:$0.dst $1'],
  ['or through the instruction before it', 'adl', [math(2, 3), int(8, 9), math(4, 2)], '$0 $0.dst $1'],
  ['a loop waits for its last round', 'adl', [int(4, 2), int(2, 3), instruction('while', 8, { jip: 0 })], '@1 - -'],
  ['a skipped wait is repeated', 'dg2', [math(2, 3), instruction('if', 8, { jip: 3, uip: 3 }), float(4, 2), instruction('endif', 8, { jip: 4 }), float(5, 2)], '$0 - $0.dst - $0.dst'],
])('%s', (_, platform, instructions, waits) => expect(waitsOf(platform, instructions)).toBe(waits));

test('where blocks run disabled, a NoMask instruction does not count on a masked wait', () => {
  const code = () => [math(2, 3), float(4, 2), float(5, 2, { noMask: true })];
  expect([false, true].map((flag) => waitsOf('adl', code(), flag))).toEqual(['$0 $0.dst -', '$0 $0.dst $0.dst']);
});

describe.each(PLATFORMS)('on %s', (platform) => {
  test('the simulator misses the waits that are taken out of straight code', () => {
    const target = targetFor(platform);
    const kernel = generate(randomLanesKernel(3, 16), platform, 16);
    const { instructions } = decode(kernel.code, target);
    const straight = instructions.slice(
      0,
      instructions.findIndex(({ jip }) => jip >= 0),
    );
    const waiting = straight.filter(({ swsb, opcode }) => swsb.mode === 'dst' && opcode !== 'sync').slice(0, 10);
    expect(waiting.length).toBeGreaterThan(2);
    for (const inst of waiting) {
      const { code } = encode(
        instructions.map((each) => (each === inst ? { ...each, swsb: NO_SWSB } : each)),
        target,
      );
      const broken = { ...kernel, code, progData: { ...kernel.progData, programSize: code.length } };
      expect(() => run(broken, 16, randomInput(3), 16 * OUTPUTS)).toThrow('missing scoreboard wait');
    }
  });
});
