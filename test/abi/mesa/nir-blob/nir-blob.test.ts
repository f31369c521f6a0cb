import { expect, test } from 'vitest';
import { INTRINSIC_CODES } from '../../../../src/abi/mesa/nir-blob/opcodes.ts';
import { serializeNir } from '../../../../src/abi/mesa/nir-blob/serialize-nir.ts';
import { INTRINSICS } from '../../../../src/nir/intrinsics.ts';
import { printNir } from '../../../../src/nir/print.ts';
import { IS_CAMPAIGN } from '../../../support/campaign.ts';
import { feedDamaged } from '../../../support/damage.ts';
import { parseValid } from '../../../support/nir.ts';
import { deserializeNir } from './deserialize-nir.ts';
import { SAMPLES } from './samples.ts';

const roundTrip = (shader) => deserializeNir(serializeNir(shader));

test.each(Object.entries(SAMPLES))('a round trip keeps %s', (_, text) => {
  const shader = parseValid(text);
  expect(printNir(roundTrip(shader))).toBe(printNir(shader));
});

const NEVER_SERIALIZED = {
  goneBefore: ['deref_cast', 'debug_mark', 'debug_value'],
  madeAfter: [
    'load_given_local_id',
    'load_first_local_id',
    'load_buffer_start',
    'offset_address',
    'offset_address_signed',
  ],
  ofZebin: ['load_enqueued_workgroup_size', 'load_global_size', 'load_runtime_value'],
  refused: ['image_load', 'image_sample', 'image_store', 'image_query', 'image_fence', 'printf', 'dpas_intel'],
};

test('every intrinsic that can reach the serializer has a number', () => {
  const unnumbered = [...INTRINSICS.keys()].filter((name) => !(name in INTRINSIC_CODES));
  expect(unnumbered.sort()).toEqual(Object.values(NEVER_SERIALIZED).flat().sort());
});

// A mistake that the writer and the reader share survives a round trip. Mesa 24.1 reads these words as this kernel.
test("the words are Mesa's", () => {
  const blob = serializeNir(
    parseValid('%0 = load_subgroup_id.32\n%1 = iadd.32 %0, 5\nstore_shared %1, %0 (alignMul=4)'),
  );
  expect(Buffer.from(blob.subarray(0, 13)).toString('latin1')).toBe('\x05\0\0\0\x01\0\0\0main\0');
  expect(blob[13 + 37]).toBe(14);
  expect([...new Uint32Array(blob.buffer, 336)]).toEqual([
    ...[0, 0, 0, 0, 0], // Variables, inputs, uniforms, outputs, scratch.
    ...[1, 0xd, 0x6e69616d, 0, 0, 0, 0], // One function: an entry point with a name and a body, and no parameters.
    ...[1, 0, 1, 0, 0, 4], // Structured, no locals, one block of four instructions.
    0xb605, // load_const
    0x62001c94, // load_subgroup_id
    ...[0x6230a000, 0x20003], // iadd
    ...[0x6604, 0x10, 0xc, 0x40100], // store_shared
    ...[0, 0], // Constant data, transform feedback.
  ]);
});

test('constant data and initializers are kept', () => {
  const shader = parseValid('barrier');
  const initializer = Uint8Array.from({ length: 128 }, (_, i) => 255 - i);
  shader.constantData = Uint8Array.of(1, 2, 3);
  shader.variables.push({ name: 'table', mode: 'mem_constant', sizeBytes: 128, alignBytes: 8, initializer });
  expect(roundTrip(shader)).toMatchObject({ constantData: shader.constantData, variables: shader.variables });
});

test('a system value that Mesa keeps to 32 bits is widened after it is loaded', () => {
  const { instrs } = roundTrip(parseValid('%0 = load_local_invocation_index.64')).entry.body[0];
  expect(instrs.map(({ op, bitSize }) => `${op}.${bitSize}`)).toEqual(['load_local_invocation_index.32', 'u2u64.64']);
});

test('sources take whole words past 65,535 values', () => {
  const shader = parseValid('%0 = load_subgroup_id.32');
  const { instrs } = shader.entry.body[0];
  while (instrs.length < 66_000) instrs.push(shader.entry.create('iadd', [instrs.at(-1), instrs[0]], 32));
  const copy = roundTrip(shader).entry.body[0].instrs;
  expect(copy.slice(1).every(({ srcs }, i) => srcs[0] === copy[i] && srcs[1] === copy[0])).toBe(true);
  expect(copy).toHaveLength(66_000);
});

test.each(Object.entries(SAMPLES))('a damaged blob of %s is read or clearly refused', (_, text) => {
  const runs = IS_CAMPAIGN ? 25_000 : 600;
  expect(feedDamaged(serializeNir(parseValid(text)), deserializeNir, { runs })).toBeGreaterThan(runs / 4);
});
