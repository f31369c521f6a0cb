import { describe, expect, test } from 'vitest';
import { dispatch, LaunchError } from '../../src/entries/sim.ts';
import { PIXEL_FORMATS } from '../../src/hardware/surfaces/formats.ts';
import { compileSource } from './compiled.ts';

const compile = await compileSource(`
#define COPY(suffix, type) \\
  kernel void get_##suffix(read_only image2d_t image, global type *out) { *out = read_image##suffix(image, (int2)(1, 0)); } \\
  kernel void put_##suffix(write_only image2d_t image, type value) { write_image##suffix(image, (int2)(1, 0), value); }
COPY(f, float4) COPY(i, int4) COPY(ui, uint4)

kernel void sample(read_only image1d_t image, sampler_t sampler, global float *at) {
  at[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
}
kernel void layers(read_write image2d_array_t image) {
  int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  write_imageui(image, at, read_imageui(image, at) * 2);
}`);
const KERNELS = Object.fromEntries(
  ['get_f', 'get_i', 'get_ui', 'put_f', 'put_i', 'put_ui'].map((name) => [name, compile(name)]),
);

/** For each type: its array, what is written, what that stores, and what reads back. */
// biome-ignore format: a table
const CHANNELS = {
  unormInt8: [Uint8Array, [0.2, 1.5, -1, 0.6], [51, 255, 0, 153], [0.2, 1, 0, 0.6]],
  unormInt16: [Uint16Array, [0.2, 1.5, NaN, 0.6], [13107, 65535, 0, 39321], [0.2, 1, 0, 0.6]],
  snormInt8: [Int8Array, [-2, 0.5, 1, 0], [-127, 64, 127, 0], [-1, 64 / 127, 1, 0]],
  snormInt16: [Int16Array, [-2, 0.25, 1, 0], [-32767, 8192, 32767, 0], [-1, 8192 / 32767, 1, 0]],
  signedInt8: [Int8Array, [-200, 200, -3, 4], [-128, 127, -3, 4]],
  signedInt16: [Int16Array, [-40000, 40000, -3, 4], [-32768, 32767, -3, 4]],
  signedInt32: [Int32Array, [-(2 ** 31), 2 ** 31 - 1, -3, 4], [-(2 ** 31), 2 ** 31 - 1, -3, 4]],
  unsignedInt8: [Uint8Array, [2 ** 32 - 1, 200, 3, 4], [255, 200, 3, 4]],
  unsignedInt16: [Uint16Array, [70000, 40000, 3, 4], [65535, 40000, 3, 4]],
  unsignedInt32: [Uint32Array, [2 ** 32 - 1, 2, 3, 4], [2 ** 32 - 1, 2, 3, 4]],
  halfFloat: [Uint16Array, [1, -2.5, 1e6, 0.5], [0x3c00, 0xc100, 0x7c00, 0x3800], [1, -2.5, Infinity, 0.5]],
  float: [Float32Array, [1.5, -0, 1e-3, 4], [1.5, -0, Math.fround(1e-3), 4]],
};
const ORDERS = { r: [0], rg: [0, 1], rgba: [0, 1, 2, 3], bgra: [2, 1, 0, 3] };

function read(image, suffix = 'f') {
  const out = new { f: Float32Array, i: Int32Array, ui: Uint32Array }[suffix](4);
  dispatch(KERNELS[`get_${suffix}`], { global: [1], args: { image, out } });
  return [...out];
}

test.each(PIXEL_FORMATS.filter(({ order }) => order in ORDERS))(
  '$order $type is written and read',
  ({ order, type }) => {
    const [View, value, stored, seen = stored] = CHANNELS[type];
    const channels = ORDERS[order];
    const suffix = type.startsWith('signed') ? 'i' : type.startsWith('unsigned') ? 'ui' : 'f';
    const image = { pixels: new View(2 * channels.length), size: [2, 1], order, type };
    dispatch(KERNELS[`put_${suffix}`], { global: [1], args: { image, value } });
    expect([...image.pixels]).toEqual([...channels.map(() => 0), ...channels.map((channel) => stored[channel])]);
    const expected = [0, 0, 0, 1].map((missing, channel) => (channels.includes(channel) ? seen[channel] : missing));
    expect(read(image, suffix)).toEqual(suffix === 'f' ? expected.map(Math.fround) : expected);
  },
);

test.each([
  ['a', [51], [0, 0, 0, 0.2]],
  ['intensity', [51], [0.2, 0.2, 0.2, 0.2]],
  ['luminance', [51], [0.2, 0.2, 0.2, 1]],
  ['srgba', [188, 0, 255, 51], [0.5029, 0, 1, 0.2]],
  ['sbgra', [188, 0, 255, 51], [1, 0, 0.5029, 0.2]],
])('%s is read', (order, pixel, expected) => {
  const image = { pixels: Uint8Array.from([...pixel.map(() => 0), ...pixel]), size: [2, 1], order, type: 'unormInt8' };
  expect(read(image)).toEqual(expected.map((value) => expect.closeTo(value, 4)));
});

test('an ImageData is an RGBA image', () => {
  const image = { data: new Uint8ClampedArray(8), width: 2, height: 1 };
  dispatch(KERNELS.put_f, { global: [1], args: { image, value: [1, 0.2, 0, 1] } });
  expect([...image.data]).toEqual([0, 0, 0, 0, 255, 51, 0, 255]);
});

test('layers that the hardware needs further apart come back tightly packed', () => {
  const image = {
    pixels: Uint8Array.from({ length: 12 }, (_, i) => i),
    size: [2, 3, 2],
    order: 'r',
    type: 'unsignedInt8',
  };
  dispatch(compile('layers', 'dg2'), { global: image.size, args: { image } });
  expect([...image.pixels]).toEqual(Array.from({ length: 12 }, (_, i) => 2 * i));
});

describe('on the pixels 10, 20, 30, 40', () => {
  const kernel = compile('sample');
  const image = { pixels: Float32Array.of(10, 20, 30, 40), size: [4], order: 'r', type: 'float' };
  const PIXELS = [-1.25, -0.001, 0.25, 2.75, 4.25, 6.5];
  // biome-ignore format: a table
  test.each([
    ['clampToEdge', 'nearest', [10, 10, 10, 30, 40, 40]],
    ['clamp', 'nearest', [0, 0, 10, 30, 0, 0]],
    ['repeat', 'nearest', [30, 40, 10, 30, 10, 30]],
    ['mirroredRepeat', 'nearest', [20, 10, 10, 30, 40, 20]],
    ['clampToEdge', 'linear', [10, 10, 10, 32.5, 40, 40]],
    ['clamp', 'linear', [0, 4.99, 7.5, 32.5, 10, 0]],
    ['repeat', 'linear', [32.5, 25.03, 17.5, 32.5, 17.5, 30]],
    ['mirroredRepeat', 'linear', [17.5, 10, 10, 32.5, 40, 20]],
  ])('%s with %s', (addressing, filter, expected) => {
    for (const normalized of addressing.startsWith('clamp') ? [false, true] : [true]) {
      const at = Float32Array.from(PIXELS, (x) => (normalized ? x / 4 : x));
      dispatch(kernel, { global: [at.length], args: { image, sampler: { normalized, addressing, filter }, at } });
      expect([...at]).toEqual(expected.map((value) => expect.closeTo(value, 3)));
    }
  });

  const sampler = { normalized: false, addressing: 'clamp', filter: 'nearest' };
  test.each([
    ['argument image must be { pixels, size, order, type }', { image: image.pixels }],
    ['argument image.order must be one of r, a, rg,', { image: { ...image, order: 'rgb' } }],
    ['argument image.type must be one of unormInt8, not float', { image: { ...image, order: 'bgra' } }],
    ['argument image is a 1d image, so its size must be [width]', { image: { ...image, size: [4, 1] } }],
    ["argument image's width must be an integer from 1 to 16384, not 0", { image: { ...image, size: [0] } }],
    ['argument image has 16 bytes, but 5 pixels of r float take 20', { image: { ...image, size: [5] } }],
    ['argument sampler.filter must be one of nearest, linear, not cubic', { sampler: { ...sampler, filter: 'cubic' } }],
    ['argument sampler must be normalized', { sampler: { ...sampler, addressing: 'repeat' } }],
  ])('%s', (message, args) => {
    const launch = () => dispatch(kernel, { global: [1], args: { image, sampler, at: new Float32Array(1), ...args } });
    expect(launch).toThrow(LaunchError);
    expect(launch).toThrow(message);
  });
});

test('a read-only format cannot be written', () => {
  const image = { pixels: new Uint8Array(8), size: [2, 1], order: 'srgba', type: 'unormInt8' };
  expect(() => dispatch(KERNELS.put_f, { global: [1], args: { image, value: [0, 0, 0, 0] } })).toThrow(
    'argument image is an image that the kernel may write, and srgba unormInt8 is read-only',
  );
});

test('channels must be of the kind that the kernel is known to take', () => {
  const [declared, out] = KERNELS.get_f.args;
  const kernel = { ...KERNELS.get_f, args: [{ ...declared, image: { ...declared.image, values: 'float' } }, out] };
  const image = { pixels: new Int32Array(2), size: [2, 1], order: 'r', type: 'signedInt32' };
  expect(() => dispatch(kernel, { global: [1], args: { image, out: new Float32Array(4) } })).toThrow(
    'argument image has signedInt32 channels, but the kernel takes them as float values',
  );
});
