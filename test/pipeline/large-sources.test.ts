import { expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { tablesAsStrings } from '../../src/frontend/edits/tables-as-strings.ts';
import { estimateExpansion } from '../../src/frontend/macro-growth.ts';
import { compileTree } from '../frontend/sources.ts';
import { launch, moduleOf, range } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';

const LENGTH = 17_000;
const READS_TABLE = `kernel void run(global int *out) {
  for (int i = 0; i < 3; i++) out[i] = T[out[i]];
  out[3] = sizeof T / sizeof T[0];
}`;
const PLACES = [0, 4321, LENGTH - 1];
const readBack = (module) => launch(module, { out: Int32Array.of(...PLACES, 0) });

test.each([
  ['uchar', (i) => (i * 7) % 256, true],
  ['char', (i) => (i % 256) - 128, true],
  ['unsigned short', (i) => i * 3, true],
  ['short', (i) => -i, true],
  ['uint', (i) => i * 100_003, true],
  ['int', (i) => -i * 100_003, true],
  // Its name says `int`, so clang refuses the string and gets the list.
  ['long int', (i) => i, true],
  ['float', (i) => i, false],
])('a long table of %s keeps its values and its length', async (type, valueAt, isEdited) => {
  const source = `constant ${type} T[] = {\n${range(LENGTH, valueAt).join(', // , 5\n')},\n};\n${READS_TABLE}`;
  expect(tablesAsStrings(source).text !== source).toBe(isEdited);
  expect(readBack(await moduleOf(source))).toEqual([...PLACES.map((i) => valueAt(i) | 0), LENGTH]);
});

test.each(['010', '1 + 1', '256', '[7] = 1', "'a'", ''])("a table that holds '%s' is left as a list", (element) => {
  const source = `constant uchar T[] = {${range(LENGTH, (i) => (i === 9 ? element : 1))}};`;
  expect(tablesAsStrings(source).text).toBe(source);
});

test('a long table in a header keeps its declared length, and the lines after it', async () => {
  const { module, warnings } = await compileTree({
    'table.h': `constant uint T[${LENGTH + 5}] = {${range(LENGTH).join(',\n')}};\nint f(void) { return 1 / 0; }`,
    'main.cl': `#include "table.h"\n${READS_TABLE}`,
  });
  expect(readBack(module)).toEqual([...PLACES, LENGTH + 5]);
  expect(warnings).toMatchObject([{ line: LENGTH + 1 }]);
});

const HUGE = 1 << 17;
const hugeList = (valueAt) => `{${range(HUGE, valueAt)}}`;
const isBytes = (source) => tablesAsStrings(source).text.includes('__clc_bytes_T');

test.each([
  ['static constant int T[]', (i) => 5 - i * 16_001, HUGE],
  [`__constant const ushort T[${HUGE + 3}]`, (i) => (i * 7) % 65_536, HUGE + 3],
])('a huge table, %s, is defined by its bytes', async (declaration, valueAt, length) => {
  const { module, llvm, warnings } = await compileTree({
    'main.cl': `${declaration}\n= ${hugeList(valueAt)};\nint f(void) { return T[9] / 0; }\n${READS_TABLE}`,
  });
  expect(llvm).toMatch(/^@T = .* x i8\]/m);
  expect(readBack(module)).toEqual([...PLACES.map(valueAt), length]);
  expect(warnings).toMatchObject([{ line: 3 }]);
});

test.each([
  ['a misleading type', 'typedef float u32;\nconstant u32 T[] = LIST;\nKERNEL', 4],
  ['an attribute', '__attribute__((aligned(64)))\nconstant int T[] = LIST;\nKERNEL', 64],
  ['a use in an initialiser', 'constant int T[] = LIST;\nconstant int U = T[1];\nKERNEL', 4],
])('a huge table with %s is compiled as written', async (_, template, alignment) => {
  const source = template.replace('LIST', hugeList(String)).replace('KERNEL', READS_TABLE);
  expect(isBytes(source)).toBe(true);
  const { module, llvm } = await compileTree({ 'main.cl': source });
  expect(llvm).toMatch(new RegExp(`^@T = [^"]* x (i32|float)\\][^"]*align ${alignment}`, 'm'));
  expect(readBack(module)).toEqual([...PLACES, HUGE]);
});

test.each([
  ['{', '}', false],
  ['BEGIN', 'END', true],
])("a huge table within a kernel's %s %s hides one outside it", async (begin, end, isMistaken) => {
  const source = `#define BEGIN {\n#define END }\nconstant int T[${HUGE}] = {1};
    kernel void first(global int *out) ${begin} constant int T[] = ${hugeList(String)}; *out = T[*out]; ${end}
    ${READS_TABLE}`;
  expect(isBytes(source)).toBe(isMistaken);
  expect(readBack(await moduleOf(source))).toEqual([1, 0, 0, HUGE]);
});

test('a table of structs that is written in 16-bit units keeps its bytes', async () => {
  const module = await moduleOf(`typedef struct { char tag; long wide; float real; } Row;
    constant Row T[] = {${range(12_000, (i) => `{${i % 100}, ${i}L << 32, ${i}.5f}`)}};
    kernel void run(global int *out) { Row row = T[*out]; vstore3((int3)(row.tag, row.wide >> 32, row.real * 2), 0, out); }`);
  expect(launch(module, { out: Int32Array.of(11_999, 0, 0) })).toEqual([99, 11_999, 23_999]);
});

test('integers within a table that is written in 16-bit units keep their bytes', async () => {
  const module =
    await moduleOf(`constant struct { short head[3]; int body[70000]; } T = {{-1, 2, 3}, {${range(70_000, (i) => 5 - i * 30_001)}}};
    kernel void run(global int *out) { out[0] = T.head[out[0]]; out[1] = T.body[out[1]]; }`);
  expect(launch(module, { out: Int32Array.of(0, 69_999) })).toEqual([-1, 5 - 69_999 * 30_001]);
});

test('the growth of macros is estimated without expanding them', () => {
  const source = `#define TWICE(x) x \\\n x\n#define FOUR(y, z) TWICE(TWICE(y))\n#define SELF SELF\nSELF\nFOUR(FOUR(a, b), c)`;
  expect(estimateExpansion(source)).toEqual({ tokens: 17, line: 6 });
});

test('what the cases of a huge switch share is computed once', async () => {
  const mixed = (i) => `align(w[${i}], w[${i + 1}], n)`;
  const cases = range(
    32,
    (k) => `case ${k}: ${range(32, (i) => `r[${(i + k) % 32}] = ${mixed(i)};`).join(' ')} break;`,
  );
  const module = await moduleOf(`
    static uint align(uint a, uint b, uint n) {
      switch (n & 3) { case 0: return b; case 1: return a << 24 | b >> 8; case 2: return a << 16 | b >> 16; }
      return a << 8 | b >> 24;
    }
    kernel void run(global uint *out) {
      out += 34 * get_global_id(0);
      uint w[33], r[32], n = out[33];
      for (int i = 0; i < 33; i++) w[i] = out[i];
      switch (n >> 2 & 31) { ${cases.join('\n')} }
      for (int i = 0; i < 32; i++) out[i] = r[i];
    }`);
  const inputs = [0, 5, 70, 127].map((n) => [...range(33, (i) => Math.imul(i + n, 0x9e3779b1) >>> 0), n]);
  const expected = inputs.flatMap((words) => {
    const [shift, k] = [BigInt(8 * (words[33] & 3)), words[33] >> 2];
    const mix = (i) => Number(BigInt.asUintN(32, ((BigInt(words[i]) << 32n) | BigInt(words[i + 1])) >> shift));
    return words.map((word, at) => (at < 32 ? mix((at - k) & 31) : word));
  });
  const kernel = compileFor(module, 'run', 'dg2', { simd: 8 });
  const buffer = Uint32Array.from(inputs.flat());
  dispatch(kernel, { global: [4], args: [{ buffer }] });
  expect([...buffer]).toEqual(expected);
  expect(kernel.stats.instructions).toBeLessThan(4000);
});
