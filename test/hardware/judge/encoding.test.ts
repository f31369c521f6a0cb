import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/hardware/isa/decode.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { MATH, OPCODES, SYNC } from '../../../src/hardware/isa/opcodes.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { igaKnows } from '../../support/iga.ts';
import { oracleTest } from '../../support/oracle.ts';
import { compactionCases, shortFormOf, shortImmediates } from './compaction-cases.ts';
import { encodingCases, fieldsOf, samplesOf } from './encoding-cases.ts';
import { fixtureFile, makeFixture, readFixture } from './fixture.ts';
import { igaText } from './iga-syntax.ts';
import { JUDGED_PLATFORMS, textsFor } from './texts.ts';

const hex = (bytes) => Buffer.from(bytes).toString('hex');

describe.each(JUDGED_PLATFORMS)('%s', (platform) => {
  const target = targetFor(platform);
  const judged = readFixture(platform);
  const programs = encodingCases(target);
  const theirBytes = (program) => judged(igaText(program, target)).code;
  const theirInstructions = () => programs.flatMap((program) => decode(theirBytes(program), target).instructions);

  test("each case has iga64's bytes", () => {
    for (const program of programs) {
      expect.soft(hex(encode(program, target).code), igaText(program, target)).toBe(hex(theirBytes(program)));
    }
  });

  test('every field has a case for each value that it can hold', () => {
    const seen = new Map();
    const { absentOpcodes } = target.encoding;
    const layouts = target.encoding.layouts();
    for (const [name, { own, dst, srcs, last }] of Object.entries(layouts)) {
      if (absentOpcodes.includes(name === 'matrix' ? 'dpas' : name)) continue;
      for (const field of [...own, ...dst, ...srcs.flat(), ...last]) seen.set(field, new Set());
    }
    for (const inst of theirInstructions())
      for (const [field, owner] of fieldsOf(inst, target)) seen.get(field).add(field.encode(owner));
    const unseen = [...seen].flatMap(([field, values]) => {
      const wanted = field.values ? samplesOf(field).filter((value) => field.values[value] !== undefined) : [];
      const missing = wanted
        .filter((value) => !values.has(value))
        .map((value) => `${field.name} ${field.values[value]}`);
      return values.size === 0 ? [field.name] : missing;
    });
    expect(unseen).toEqual([]);
  });

  test('each entry of the compaction tables gives the short form that iga64 gives', () => {
    const cases = compactionCases(target);
    expect(cases.filter(({ inst }) => !inst).map(({ entry }) => entry)).toEqual([]);
    for (const inst of [...cases.flatMap((each) => each.inst ?? []), ...shortImmediates(target)]) {
      expect.soft(hex(shortFormOf(inst, target)), igaText([inst], target)).toBe(hex(theirBytes([inst])));
    }
  });
});

for (const platform of JUDGED_PLATFORMS) {
  const name = `the fixture for ${platform} is what iga64 gives`;
  if (!igaKnows(platform)) test.skip(`${name} (needs the iga64 that test/vgpu/current unpacks)`);
  else
    oracleTest('iga64', name, () => {
      expect(makeFixture(textsFor(platform), platform)).toBe(readFileSync(fixtureFile(platform), 'utf8'));
    });
}

test('every opcode and function has a case on some GPU', () => {
  const all = JUDGED_PLATFORMS.flatMap((platform) => encodingCases(targetFor(platform)).flat());
  const functionsOf = (opcode) => new Set(all.filter((inst) => inst.opcode === opcode).map(({ func }) => func));
  expect(new Set(all.map(({ opcode }) => opcode))).toEqual(new Set(Object.keys(OPCODES)));
  expect(functionsOf('math')).toEqual(new Set(Object.values(MATH)));
  expect(functionsOf('sync')).toEqual(new Set(Object.values(SYNC)));
});
