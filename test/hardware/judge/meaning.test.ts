import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/hardware/isa/decode.ts';
import { MATH, OPCODES } from '../../../src/hardware/isa/opcodes.ts';
import { TYPE_BYTES } from '../../../src/hardware/isa/operand.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { readFixture } from './fixture.ts';
import { meaningsFor } from './meaning-cases.ts';
import { runBare } from './run-bare.ts';
import { JUDGED_PLATFORMS } from './texts.ts';

// biome-ignore format: a table
const ARRAYS = {
  ub: Uint8Array, b: Int8Array, uw: Uint16Array, w: Int16Array, ud: Uint32Array, d: Int32Array, uq: BigUint64Array, q: BigInt64Array,
  hf: Uint16Array, f: Float32Array, df: Float64Array,
};

const decodedFor = (platform) => {
  const [target, judged] = [targetFor(platform), readFixture(platform)];
  return meaningsFor(target).map((each) => ({
    ...each,
    decoded: () => decode(judged(each.text).code, target).instructions,
  }));
};

describe.each(JUDGED_PLATFORMS)('on %s, the simulator does what iga64 means by', (platform) => {
  test.each(decodedFor(platform))('$text', ({ decoded, from, inputs, to, expected }) => {
    const registers = Object.fromEntries(inputs.map((values, i) => [10 + i, ARRAYS[from].from(values)]));
    const result = runBare(decoded(), targetFor(platform), registers, Math.min(expected.length, 16));
    expect([...new ARRAYS[to](result, 0, expected.length)]).toEqual(expected);
  });
});

test('every opcode, function, condition, predicate and type has a meaning that is tested', () => {
  const all = JUDGED_PLATFORMS.flatMap((platform) => decodedFor(platform).flatMap(({ decoded }) => decoded()));
  const rowsOf = (key) =>
    JUDGED_PLATFORMS.flatMap((platform) => {
      const { own, last } = targetFor(platform).encoding.layouts().basic;
      return [...own, ...last].find(({ name }) => name === key).values.filter(Boolean);
    });
  // Messages have tests of their own, and the simulator's scoreboard gives `sync` its meaning.
  expect(new Set([...all.map(({ opcode }) => opcode), 'send', 'sync'])).toEqual(new Set(Object.keys(OPCODES)));
  expect(new Set(all.filter(({ opcode }) => opcode === 'math').map(({ func }) => func))).toEqual(
    new Set(Object.values(MATH)),
  );
  for (const key of ['condition', 'predicate'])
    expect(new Set(all.map((inst) => inst[key]))).toEqual(new Set(rowsOf(key)));
  expect(new Set(all.flatMap(({ srcs }) => srcs.map(({ type }) => type)))).toEqual(new Set(Object.keys(TYPE_BYTES)));
});
