import { expect, test } from 'vitest';
import { halfToNumber, numberToHalf } from '../../../src/support/float16.ts';
import { evaluate, expectComponents, INTEGERS, randomIntegers } from './expressions.ts';
import { compileKernels, launch } from './kernels.ts';

test.each([
  ['uchar', 2, 4],
  ['uchar', 16, 8],
  ['ushort', 4, 16],
  ['uint', 8, 2],
  ['ulong', 4, 4],
])('shuffles of %s%i by a mask of %i', async (name, size, maskSize) => {
  const random = (width, seed) => [name + width, randomIntegers(INTEGERS[name], 32 * width, seed)];
  const inputs = { x: random(size, 1), y: random(size, 2), mask: random(maskSize, 3) };
  const pick = (...sources) =>
    inputs.mask[1].map((index, i) => {
      const start = Math.floor(i / maskSize) * size;
      const elements = sources.flatMap(([, values]) => values.slice(start, start + size));
      return elements[Number(index % BigInt(elements.length))];
    });
  const outputs = ['shuffle(x, mask)', 'shuffle2(x, y, mask)'].map((code) => [name + maskSize, code]);
  expect(await evaluate(inputs, outputs)).toEqual([pick(inputs.x), pick(inputs.x, inputs.y)]);
});

test.each([
  ['vload_half', 'vstore_half', 'float', 1, 1],
  ['vload_half3', 'vstore_half3', 'double3', 3, 3],
  ['vloada_half3', 'vstorea_half3', 'float3', 3, 4],
  ['vload_half16', 'vstorea_half16', 'float16', 16, 16],
])('%s and %s of %s', async (load, store, type, components, stride) => {
  const modes = ['rte', 'rtz', 'rtp', 'rtn'];
  const kernelNamed = await compileKernels(`
    kernel void run(global const half *in, ${modes.map((mode) => `global half *${mode}`)}) {
      size_t id = get_global_id(0);
      prefetch((global const short *)in, 4);
      ${type} v = convert_${type}(${load}(id, in) * 1.375f);
      ${modes.map((mode) => `${store}_${mode}(v, id, ${mode});`).join('\n')}
    }`);
  const count = 96;
  // Steps through all signs and exponents, but keeps clear of NaN.
  const halves = Uint16Array.from({ length: count * stride }, (_, i) => ((i * 331) % 0x7c01) | (i << 15));
  const outputs = modes.map(() => new Uint16Array(halves.length).fill(7));
  launch(kernelNamed('run'), count, [halves, ...outputs]);
  const expected = (mode) =>
    halves.map((bits, i) => (i % stride < components ? numberToHalf(halfToNumber(bits) * 1.375, mode) : 7));
  expect(outputs).toEqual(modes.map(expected));
});

test('wide vectors of doubles keep their order through the loop over a library function', async () => {
  const bases = Array.from({ length: 48 }, (_, i) => i + 1);
  await expectComponents({ x: ['double16', bases], y: ['double16', bases.map((x) => x % 5)] }, [
    ['double16', 'pow(x, y)', (x, y) => x ** y],
    ['double16', 'ldexp(x, 3)', (x) => 8 * x],
  ]);
});

test('a wide vector of doubles costs one copy of a library function', async () => {
  const kernelNamed = await compileKernels(`
    kernel void one(global double *p) { p[get_global_id(0)] = erfc(p[get_global_id(0)]); }
    kernel void eight(global double8 *p) { p[get_global_id(0)] = erfc(p[get_global_id(0)]); }`);
  expect(kernelNamed('eight').code.length).toBeLessThan(2 * kernelNamed('one').code.length);
});

test.each(['half', 'double'])(
  'vectors of %s mix with integers, scalars and pointers as their components do',
  async (type) => {
    const xs = [0.3, -7.5, 100, 0, -1, 2.25, 1e-5, 33, -0.125];
    const inputs = (width) => ({
      x: [type + width, xs],
      y: [type + width, xs.toReversed()],
      n: [`int${width}`, xs.map((_, i) => BigInt(i - 4))],
    });
    const cases = (width) => [
      ...['ldexp(x, n)', `fmax(x, (${type})1)`, 'nextafter(x, y)', '(modf(x, &y), y)', 'frexp(x, &n)'].map((code) => [
        type + width,
        code,
      ]),
      ...['n', '(remquo(x, y, &n), n)', 'ilogb(x)'].map((code) => [`int${width}`, code]),
    ];
    expect(await evaluate(inputs(3), cases(3))).toEqual(await evaluate(inputs(''), cases('')));
  },
);
