import { expect, test } from 'vitest';
import { dispatch, LaunchError, packArgs } from '../../src/entries/sim.ts';
import { kernelOf } from './kernels.ts';

const scalar = (name, size) => ({ kind: 'scalar', scalar: name, size });
const field = (name, offset, layout) => ({ name, offset, layout });
const SHAPE = {
  kind: 'struct',
  size: 16,
  fields: [
    field('weight', 0, scalar('half', 2)),
    field('tag', 4, {
      kind: 'union',
      size: 4,
      fields: [field('i', 0, scalar('int', 4)), field('f', 0, scalar('float', 4))],
    }),
    field('pair', 8, { kind: 'array', element: scalar('short', 2), length: 2, size: 4 }),
  ],
};

const arg = (name, offset, size, addressSpace, layout) => ({ name, type: 'T', offset, size, addressSpace, layout });
const KERNEL = {
  ...kernelOf([], { totalShared: 20 }),
  argsSize: 64,
  args: [
    arg('out', 0, 8, 'global', scalar('float', 4)),
    arg('tile', 8, 8, 'local', scalar('int', 4)),
    arg('where', 16, 12, 'private', { kind: 'vector', scalar: 'float', length: 3, size: 16 }),
    arg('shape', 32, 16, 'private', SHAPE),
    arg('big', 48, 8, 'private', scalar('long', 8)),
  ],
};
const ARGS = { tile: { local: 100 }, where: [1, 2, 3], shape: { weight: 1, tag: { f: 2 }, pair: [1, -1] }, big: -2n };
const launch = (args, sizes) =>
  dispatch(KERNEL, { global: [8], args: { out: new Float32Array(1), ...ARGS, ...args }, ...sizes });

test('packArgs lays out the system values and the arguments', () => {
  const sizes = { global: [64, 6], local: [16, 2], offset: [5, 6] };
  const { bytes, sharedBytes } = packArgs(KERNEL, { ...sizes, args: { ...ARGS, out: 0x1_0000_2000 } });
  // biome-ignore format: a row for each part
  expect([...new Uint32Array(bytes.buffer)]).toEqual([
    4, 3, 1, 0x0002_0010, 0x0002_0001, 5, 6, 0,
    0x2000, 1,
    32, 0x4000_0000,
    0x3f80_0000, 0x4000_0000, 0x4040_0000, 0,
    0x3c00, 0x4000_0000, 0xffff_0001, 0,
    0xffff_fffe, 0xffff_ffff, 0, 0,
  ]);
  expect(sharedBytes).toBe(132);
});

test('the default local size divides the global size', () => {
  const localOf = (global) => [
    ...new Uint16Array(packArgs(KERNEL, { global, args: { ...ARGS, out: 0 } }).bytes.buffer, 12, 3),
  ];
  expect([[1000], [7, 100], [521]].map(localOf)).toEqual([
    [250, 1, 1],
    [7, 25, 1],
    [1, 1, 1],
  ]);
  expect(launch({}, { global: [0] }).threads).toBe(0);
});

test.each([
  ['argument out must be a Float32Array, not Int32Array', { out: new Int32Array(1) }],
  ['argument out must be a Float32Array, not Array', { out: [1] }],
  ['argument tile must be { local: byteCount }, not 4', { tile: 4 }],
  ['argument where must be an array of 3 elements', { where: [1, 2] }],
  ['argument where[1] must be a number, not x', { where: [1, 'x', 3] }],
  ['argument shape.pair[0] must be an integer of 16 bits, not 70000', { shape: { ...ARGS.shape, pair: [70000, 0] } }],
  ['argument shape has no field extra', { shape: { ...ARGS.shape, extra: 1 } }],
  ['argument shape.tag must be an object with one of the fields i, f', { shape: { ...ARGS.shape, tag: {} } }],
  ['argument big must be an integer of 64 bits, not 1.5', { big: 1.5 }],
  ['unknown argument typo; the kernel takes out, tile, where, shape, big', { typo: 1 }],
  ['needs 65568 bytes of shared memory', { tile: { local: 65536 } }],
  ['global must be an array', {}, { global: 8 }],
  ['is not a multiple of local', {}, { local: [3] }],
  ['too large for this kernel', {}, { global: [1024], local: [1024] }],
  ['takes 5 arguments, not 0', {}, { args: [] }],
  ['unknown launch option globalOffset', {}, { globalOffset: [1] }],
  ['maxInstructions must be a positive number', {}, { maxInstructions: Number.NaN }],
  ['argument out (T) is missing', {}, { args: {} }],
])('%s', (message, args, sizes) => {
  expect(() => launch(args, sizes)).toThrow(LaunchError);
  expect(() => launch(args, sizes)).toThrow(message);
});

test('a required size is the default, and the only choice', () => {
  const kernel = kernelOf([], { localSize: [8, 2, 1] });
  const args = [{ buffer: new Uint8Array(1) }];
  expect(dispatch(kernel, { global: [16, 2], args }).threads).toBe(4);
  expect(() => dispatch(kernel, { global: [16, 2], local: [16, 1], args })).toThrow('the kernel requires [8,2,1]');
});
