import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { zebinsOf } from './kernels.ts';

const kernelsOf = (calls) =>
  calls.map(([call], i) => `kernel void k${i}(int one, constant char *text) { ${call}; }`).join('\n');

const run = (kernel) => dispatch(kernel, { global: [1], args: { one: 1, text: new Int8Array(4) } }).output;

const PRINTED = [
  ['printf("%d %u %ld %lx", (long)-one, (long)-one, -one, (uint)-one)', '-1 4294967295 -1 ffffffff'],
  ['printf("%zu %lld %hhd", sizeof(long), -5L * one, 200 * one)', '8 -5 -56'],
  [
    'printf("%v2u %v3d %v3hhx|%d", (uchar2)(200, one), (short3)(-one), (uchar3)(one, 255, 3), 7)',
    '200,1 -1,-1,-1 1,ff,3|7',
  ],
  [
    'printf("%.1f %.2v2hf %.1v2lf %.17g", (half)one, (half2)(one, 0.25), (double2)(one, 2), one / 3.0)',
    '1.0 1.00,0.25 1.0,2.0 0.33333333333333331',
  ],
  ['printf("%d", one, 2, 3.0f); printf("%d%%", 4)', '14%'],
  ['printf(one ? "yes %d" : "no %x", 12 * one)', 'yes 12'],
  ['printf("%s %s", one ? "left" : "right", "skipped" + 4 * one)', 'left ped'],
  ['constant char *names[] = {"zero", "one", "two"}; printf("%s", names[one])', 'one'],
  ['constant char grid[3][4] = {"ab", "cde", "f"}; printf("%s|%s", grid[one], grid[2])', 'cde|f'],
  ['printf("é→ \\\\n %s", "ü")', 'é→ \\n ü'],
];

test('printf converts its arguments to what the format says, and follows pointers among literals', async () => {
  const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n${kernelsOf(PRINTED)}`;
  const zebinOf = await zebinsOf(source, { fp64: true });
  expect(PRINTED.map((_, i) => run(zebinOf(`k${i}`, i & 1 ? 'adl' : 'dg2')))).toEqual(PRINTED.map(([, text]) => text));
});

const REFUSED = [
  ['printf("%d %d", one)', '"%d" has no argument: there is only 1'],
  ['printf("%f", one)', '"%f" needs a float, but argument 2 is an integer'],
  ['printf("%d %d", one, 1.0f)', '"%d" needs an integer, but argument 3 is a float'],
  ['printf("%s", one)', '"%s" needs a string literal, but argument 2 is an integer'],
  ['printf("%s", text + one)', '"%s" needs a string literal, and cannot print from a buffer'],
  ['printf("%v4hlf", (float2)one)', '"%v4hlf" needs a vector of 4 floats, but argument 2 is a vector of 2 floats'],
  [
    'printf("%v2hd", (int2)one)',
    '"%v2hd" needs a vector of 2 16-bit integers, but argument 2 is a vector of 2 32-bit integers',
  ],
  ['printf("%*d", 3, one)', '"%*d" takes its width or precision from an argument, which OpenCL C does not allow'],
  ['printf("%n", &one)', '"%n" is no conversion of OpenCL C'],
  ['printf("100%")', '"%" is no conversion of OpenCL C'],
  ['printf(text)', 'the format must be a string literal'],
];

test('a format that does not fit its arguments is an error on its line', async () => {
  const zebinOf = await zebinsOf(kernelsOf(REFUSED));
  for (const [i, [, message]] of REFUSED.entries()) {
    const diagnostics = [expect.objectContaining({ line: i + 1, message: `printf: ${message}` })];
    expect(() => zebinOf(`k${i}`)).toThrow(expect.objectContaining({ diagnostics }));
  }
});

test('a full buffer loses whole records, and printf then returns -1', async () => {
  // A record takes 1,096 bytes, which do not divide the buffer.
  const vectors = Array(8).fill('(long16)7');
  const zebinOf = await zebinsOf(`kernel void run(global int *results) {
    results[get_global_id(0)] = printf("${'%v16ld,'.repeat(vectors.length)}\\n", ${vectors});
  }`);
  const results = new Int32Array(4096);
  const lines = dispatch(zebinOf(), { global: [results.length], args: { results } }).output.split('\n');
  const fitting = Math.floor((2 ** 22 - 4) / 1096);
  expect(new Set(lines)).toEqual(new Set(['7,'.repeat(128), '']));
  expect(lines).toHaveLength(fitting + 1);
  expect(results.toSorted()).toEqual(new Int32Array(results.length).fill(-1, 0, -fitting));
});
