/** Source files as people save and arrange them, with the clang in WebAssembly and a native one. */

import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportedFunctions, kernelNames } from '../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { Op } from '../../src/spirv/op.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { launch, range } from '../middle/spirv-to-nir/kernels.ts';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { compileTree, errorsOf } from './sources.ts';

const CLEAN = {
  'main.cl': `// Déjà vu
#include "inc/scale.h"
#include <bias.h>
kernel void run(global int *out, global struct { int x; } *unnamed) {
  out[0] = SCALE(__LINE__) + BIAS;
  for (int i = 0; i < 4; i++) out[1 + i] = __FILE__[i] + header[i] + __DATE__[7 + i] + __TIME__[4 + i];
}
`,
  'inc/scale.h': '#pragma once\n#define SCALE(x) \\\n  (x * 10) /* µ */\nconstant char header[] = __FILE__;\n',
  'lib/bias.h': '#define BIAS 3\n',
};

const FORMS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16LE with CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
  'no final newline': (text) => text.trimEnd(),
};

describe.each([
  { name: 'in WebAssembly', clang: undefined, test },
  { name: 'native', clang: 'clang-19', test: (name, body) => oracleTest('clang-19', name, body) },
])('$name', ({ clang, test }) => {
  const build = (tree, options) => compileTree(tree, { flags: ['-I$/lib'], clang, ...options });
  const bytesOf = async (tree, options) => Buffer.from(writeSpirv((await build(tree, options)).module));
  const namesOf = (paths) => paths.map((path) => basename(path)).sort();

  test('file names and dates in the source are the same everywhere', async () => {
    const { module } = await build(CLEAN);
    const sums = [0, 1, 2, 3].map((i) =>
      ['main', 'inc/', '1970', '0:00'].reduce((sum, text) => sum + text.charCodeAt(i), 0),
    );
    expect(launch(module, { out: new Int32Array(5), args: [{ buffer: new Int32Array(1) }] })).toEqual([53, ...sums]);
  });

  test('every way to save a file gives the same bytes', async () => {
    const clean = await bytesOf(CLEAN);
    for (const [form, save] of Object.entries(FORMS)) {
      const tree = Object.fromEntries(Object.entries(CLEAN).map(([name, text]) => [name, save(text)]));
      expect((await bytesOf(tree)).equals(clean), form).toBe(true);
    }
  });

  test('every folder gives the same bytes', async () => {
    const clean = await bytesOf(CLEAN);
    const names = ["it's (é) 日本 $x", ...(clang ? [] : ['a "b" c=d:1:2; e??-'])];
    for (const name of names)
      expect((await bytesOf(CLEAN, { folder: join(tempFolder(), name) })).equals(clean), name).toBe(true);
  });

  test('joined inputs need no final newline, and keep their own lines', async () => {
    const tree = {
      'a.cl': '#define N 4 // four',
      'sub/b.cl': '#warning here\nkernel void run(global int *p) { *p = N; }',
    };
    const { module, warnings, folder } = await build(tree, { inputs: ['a.cl', 'sub/b.cl'] });
    expect(launch(module, { out: new Int32Array(1) })).toEqual([4]);
    expect(warnings).toMatchObject([{ file: join(folder, 'sub/b.cl'), line: 1 }]);
  });

  test('a linked input finds headers beside its target, and both names are dependencies', async () => {
    const folder = writeTree(tempFolder(), { 'real/k.cl': '#include "n.h"\nkernel void run() {}', 'real/n.h': '' });
    symlinkSync('real/k.cl', join(folder, 'main.cl'));
    expect(namesOf((await build({}, { folder })).dependencies)).toEqual(['k.cl', 'main.cl', 'n.h']);
  });

  test('the files read and the places looked in are reported, also for a name from a macro', async () => {
    const tree = { 'main.cl': '#define NAME "bias.h"\n#include NAME', 'lib/bias.h': '' };
    const { dependencies, missing, folder } = await build(tree);
    expect(namesOf(dependencies)).toEqual(['bias.h', 'main.cl']);
    expect(missing).toContain(join(folder, 'bias.h'));
  });

  test('an error in a header has its place', async () => {
    const folder = join(tempFolder(), 'a b');
    const errors = await errorsOf(build({ 'main.cl': '#include "a.h"', 'a.h': '\n  nonsense x;' }, { folder }));
    expect(errors).toEqual([
      { file: join(folder, 'a.h'), line: 2, column: 3, message: "unknown type name 'nonsense'" },
    ]);
  });

  test('a header that includes itself meets the depth limit', async () => {
    const [error] = await errorsOf(build({ 'main.cl': '#include "a.h"', 'a.h': '#include "a.h"' }));
    expect(error.message).toMatch(/^include depth limit exceeded/);
  });

  test('a large unused library is left out, unless something may link to it', async () => {
    const unused = (i) =>
      `int unused${i}(int x)\n{\n#pragma unroll\nfor (;;) x = ${'x * '.repeat(300)}'}' + unused${i - 1}(x);\n}`;
    const tree = {
      'lib/big.h': [
        'typedef struct __attribute__((packed)) { int n; } box;\nint unused0(int x) { return x; }',
        ...range(100, (i) => unused(i + 1)),
        'constant int table[] = {BASE, 2};\nint leaf(int i) { return table[i]; }',
        '__attribute__((overloadable)) int open(box b) { return leaf(b.n); }',
      ].join('\n'),
      'main.cl': '#include <big.h>\n#warning one\nkernel void run(global box *p) {\n p->n == 0;\n p->n = open(*p);\n}',
    };
    const options = { flags: ['-I$/lib', '-DBASE=7'], folder: join(tempFolder(), 'é') };
    const { module, warnings, dependencies } = await build(tree, { ...options, kernelsOnly: true });
    expect(launch(module, { out: new Int32Array(1) })).toEqual([7]);
    expect(exportedFunctions(module)).toHaveLength(2);
    expect(warnings.map(({ file, line }) => [file, line])).toEqual([2, 4].map((line) => [dependencies[0], line]));
    expect(namesOf(dependencies)).toEqual(['big.h', 'main.cl']);
    expect(exportedFunctions((await build(tree, options)).module)).toHaveLength(103);
  });

  test('an empty file is an empty module', async () => {
    const { module } = await build({ 'main.cl': '' });
    expect(kernelNames(module)).toEqual([]);
    expect(module.instructions.some(({ opcode }) => opcode === Op.Function)).toBe(false);
  });
});

test.each([
  [/does not exist/, {}],
  [/it is a folder/, { 'main.cl/x': '' }],
  [/source size limit exceeded/, { 'main.cl': '#include "big.h"', 'big.h': Buffer.alloc(17 << 20, ' ') }],
])('an input that cannot be used: %s', async (message, tree) => {
  const [error] = await errorsOf(compileTree(tree));
  expect(error).toMatchObject({
    message: expect.stringMatching(message),
    file: expect.stringMatching(/main\.cl|big\.h/),
  });
});

test('Windows separators in an include and in a search path give the same bytes', async () => {
  const bytes = async (separator) => {
    const tree = {
      'main.cl': `#include <c${separator}k.h>`,
      'a/b/c/k.h': 'kernel void run(global int *p) { *p = 1; }',
    };
    return writeSpirv((await compileTree(tree, { flags: [`-I$/a${separator}b`] })).module);
  };
  expect(await bytes('\\')).toEqual(await bytes('/'));
});

test('nothing outside the readable folder can be included, even through a link', async () => {
  const outer = writeTree(tempFolder(), { 'secret.h': '', 'root/own.h': '' });
  const folder = join(outer, 'root');
  symlinkSync('../secret.h', join(folder, 'link.h'));
  const including = (name) => compileTree({ 'main.cl': `#include "${name}"` }, { folder, readableRoot: folder });
  await including('own.h');
  for (const name of ['../secret.h', join(outer, 'secret.h'), 'link.h'])
    expect((await errorsOf(including(name)))[0].message).toBe(`'${name}' file not found`);
});

test('after clang traps, the next compile gives the same bytes as before', async () => {
  const bytes = async () => writeSpirv((await compileTree(CLEAN, { flags: ['-I$/lib'] })).module);
  const before = await bytes();
  const [error] = await errorsOf(compileTree({ 'main.cl': `constant int x = ${'~'.repeat(200_000)}1;` }));
  expect(error.file).toMatch(/main\.cl$/);
  expect(await bytes()).toEqual(before);
});
