import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/hardware/isa/decode.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { ACCESS_TYPES, ATOMIC_CODES, ATOMIC_TYPES, BTI } from '../../../src/hardware/messages/data-port.ts';
import { describeMessage, parseMessage } from '../../../src/hardware/messages/descriptors.ts';
import { bitsOf, SFID } from '../../../src/hardware/messages/message.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { oracleTest, runTool } from '../../support/oracle.ts';
import { readFixture } from './fixture.ts';
import { igaText } from './iga-syntax.ts';
import { messageCases } from './message-cases.ts';
import { igaName, LSC_ATOMIC_NAMES } from './message-names.ts';
import { runBare } from './run-bare.ts';
import { JUDGED_PLATFORMS } from './texts.ts';

const ADDRESS = 0x5000;
const floatBits = (value) => new Int32Array(Float32Array.of(value).buffer)[0];
const floats = (...values) => values.map(floatBits);

/** By iga64's name: what memory held, the two operands, and what it then holds. */
// biome-ignore format: a table
const ATOMIC_EFFECTS = {
  iinc: [12, 0, 0, 13], idec: [12, 0, 0, 11], load: [12, 5, 0, 12], store: [12, 5, 0, 5], iadd: [12, 5, 0, 17], isub: [12, 5, 0, 7],
  smin: [12, -5, 0, -5], smax: [-5, 12, 0, 12], umin: [-5, 12, 0, 12], umax: [12, -5, 0, -5], icas: [12, 12, 3, 3],
  and: [12, 10, 0, 8], or: [12, 10, 0, 14], xor: [12, 10, 0, 6],
  fadd: floats(1.5, 2, 0, 3.5), fsub: floats(1.5, 2, 0, -0.5), fmin: floats(-1, -2, 0, -2), fmax: floats(-2, -1, 0, -1), fcas: floats(0, -0, 3, 3),
};

describe.each(JUDGED_PLATFORMS)('%s', (platform) => {
  const target = targetFor(platform);
  const judged = readFixture(platform);
  const cases = messageCases(target);

  test('iga64 says of each descriptor what we mean by it', () => {
    for (const { message, inst } of cases) {
      const { code, meaning } = judged(igaText([inst], target));
      expect.soft(meaning.replace(/^.*?; /, ''), JSON.stringify(message)).toBe(igaName(message, inst.execSize, target));
      expect.soft(encode([inst], target).code).toEqual(code);
    }
  });

  test('so does the simulator', () => {
    for (const { message, inst } of cases) {
      const { src1Grfs } = describeMessage(message, inst.execSize, target);
      const parsed = parseMessage(inst, target, src1Grfs);
      expect
        .soft(igaName(parsed, inst.execSize, target), JSON.stringify(message))
        .toBe(igaName(message, inst.execSize, target));
    }
  });

  test('each atomic does what its name says', () => {
    const isPlain = ({ kind, space, elementBytes, returns }) =>
      kind === 'atomic' && space === 'global' && elementBytes === 4 && returns;
    const atomics = cases.filter(({ message, inst }) => isPlain(message) && inst.execSize === target.grfDwords);
    expect(atomics.length).toBe(Object.keys(target.hasLsc ? LSC_ATOMIC_NAMES : ATOMIC_CODES).length);
    for (const { message, inst } of atomics) {
      const [old, first, second, result] = ATOMIC_EFFECTS[LSC_ATOMIC_NAMES[message.op]];
      const cell = Int32Array.of(old);
      const registers = { 40: Int32Array.of(first), 41: Int32Array.of(second), 80: Int32Array.of(ADDRESS) };
      const body = decode(judged(igaText([inst], target)).code, target).instructions;
      const returned = runBare(body, target, registers, 1, {
        name: 'the cell',
        start: ADDRESS,
        bytes: new Uint8Array(cell.buffer),
      });
      expect.soft([new Int32Array(returned)[0], cell[0]], message.op).toEqual([old, result]);
    }
  });
});

test("every shared function and every type of the data ports' messages has a case", () => {
  const sends = JUDGED_PLATFORMS.flatMap((platform) => messageCases(targetFor(platform)).map(({ inst }) => inst.send));
  expect(new Set(sends.map(({ sfid }) => sfid))).toEqual(new Set(Object.values(SFID)));
  const seen = sends.map(({ sfid, descriptor }) => `${sfid} ${bitsOf(descriptor, 18, 14)}`);
  const accesses = Object.values(ACCESS_TYPES).flatMap(([sfid, types]) =>
    types.filter((type) => type >= 0).map((type) => `${sfid} ${type}`),
  );
  const atomics = Object.values(ATOMIC_TYPES).map((type) => `${SFID.dataPort1} ${type}`);
  expect([...accesses, ...atomics].filter((row) => !seen.includes(row))).toEqual([]);
});

oracleTest('iga64', 'the indices that stand for no entry of the binding table are those of iga64', () => {
  const load = { kind: 'load', space: 'surface', surface: 0, form: 'vector', elementBytes: 4, count: 1 };
  const { descriptor } = describeMessage(load, 8, targetFor('adl')).send;
  const nameOf = (index) =>
    runTool('iga64', ['-Xdsd', '-p=12p1', 'dc1', '0', String(descriptor | index)]).stdout.match(/BTI .*\((.*)\)/)[1];
  expect(Object.fromEntries(Object.entries(BTI).map(([name, index]) => [name, nameOf(index)]))).toEqual({
    bindless: 'SSO',
    shared: 'SLM',
    stateless: expect.stringMatching(/incoherent|non-coherent/i),
    coherent: expect.stringMatching(/(?<!in|non-)coherent/i),
  });
});
