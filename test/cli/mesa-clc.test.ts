import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Op } from '../../src/spirv/op.ts';
import { printSpirv } from '../../src/spirv/print-spirv.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { runBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const root = writeTree(tempFolder(), {
  'tree/include/check.h': `void nir_printf_abort(void);
    #define check(x) if (!(x)) { printf("at " __FILE__); nir_printf_abort(); }
    static inline uint checked(uint x) { check(x); return x; }\n`,
  'tree/lib/api.h': 'uint half_of(uint whole);\n',
  'tree/lib/a.cl': `#include "api.h"
    #include <check.h>
    static uint own(void) { return 1; }
    uint quarter_of(uint whole) { check(whole); return half_of(half_of(checked(whole))) + own(); }\n`,
  'tree/lib/b.cl': `#include "api.h"
    static uint own(void) { return __OPENCL_C_VERSION__; }
    uint half_of(uint whole) { return whole / 2.0 + own(); }
    __attribute__((reqd_work_group_size(32, 1, 1))) kernel void fill(global uint *out) { *out = half_of(*out); }\n`,
  'build/one.cl': 'uint version(void) { return __OPENCL_C_VERSION__; }\n',
  'build/my file.cl': 'uint two(void) { return 2; }\n',
  'build/broken.cl': '\nuint f(void) { return nothing; }\n',
  'build/stub.h': '\nstatic void pause(void) { __asm__("nop"); }\n',
  'build/stub1.cl': '#include "stub.h"\nvoid f(void) { pause(); }\n',
  'build/stub2.cl': '#include "stub.h"\nvoid g(void) { pause(); }\nvoid h(void) { __asm__("nop"); }\n',
  'build/circle.cl': 'struct Node { constant struct Node *next; };\nconstant struct Node ring = { &ring };\n',
  'build/old.spv': 'old',
});
const cwd = join(root, 'build');
const mesaClc = (args, env?) => runBin('mesa_clc', args, { cwd, env });
const read = (name) => readFileSync(join(cwd, name), 'utf8');
const moduleIn = (name) => readSpirv(readFileSync(join(cwd, name)));

/** As meson would call it. */
const JOB = [
  ...['-o', 'lib.spv', '--depfile', 'lib.d', '../tree/lib/api.h', '../tree/lib/a.cl', '../tree/lib/b.cl', '--'],
  ...[`-I${root}/tree/include`, '-fmacro-prefix-map=../tree/=', `-fmacro-prefix-map=${root}/tree/=`, '-cl-std=cl2.0'],
];

function stringsIn(module) {
  const constants = new Map(module.instructions.map(({ id, operands }) => [id, operands[0]]));
  return module.instructions
    .filter(({ opcode }) => opcode === Op.ConstantComposite)
    .map(({ operands }) => String.fromCharCode(...operands.slice(0, -1).map((id) => constants.get(id))));
}

test('each file is compiled alone, and all are linked as a library', () => {
  expect(mesaClc(JOB)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  const text = printSpirv(moduleIn('lib.spv'));
  const symbols = [...text.matchAll(/LinkageAttributes "(.*)" (\w+)/g)].map(([, name, kind]) => `${kind} ${name}`);
  expect(symbols.sort()).toEqual(['Export half_of', 'Export quarter_of', 'Import nir_printf_abort']);
  expect(text).toMatch(/OpEntryPoint Kernel %\d+ "fill".*LocalSize 32 1 1/s);
  expect(text.match(/OpName %\d+ "whole"/g)).toHaveLength(2);
});

test('the depfile and __FILE__ spell paths as the command line does', () => {
  mesaClc(JOB);
  expect(read('lib.d')).toMatch(/^lib\.spv: [^\n\\]*\n$/);
  expect(read('lib.d').trim().split(' ').slice(1).sort()).toEqual([
    '../tree/lib/a.cl',
    '../tree/lib/api.h',
    '../tree/lib/b.cl',
    `${root}/tree/include/check.h`,
  ]);
  expect(stringsIn(moduleIn('lib.spv')).sort()).toEqual(['at include/check.h', 'at lib/a.cl']);
});

oracleTest('spirv-val', 'the library is valid', () => {
  mesaClc(JOB);
  expect(runTool('spirv-val', ['lib.spv'], { cwd }).stderr).toBe('');
});

test('options may follow files, and files may follow the dashes', () => {
  expect(mesaClc(['one.cl', '--32', '-dboth.d', '--out=both.spv', '--', 'my file.cl']).status).toBe(0);
  expect(printSpirv(moduleIn('both.spv'))).toMatch(
    /Physical32.*"version" Export.*"two" Export.*OpConstant %\d+ 120\n/s,
  );
  expect(read('both.d')).toBe('both.spv: one.cl my\\ file.cl\n');
});

test("the cache is used, unless Mesa's switch for its own is off", () => {
  const CLC_CACHE_DIR = tempFolder();
  mesaClc('-o uncached.spv one.cl', { CLC_CACHE_DIR, MESA_SHADER_CACHE_DISABLE: 'true' });
  expect(readdirSync(CLC_CACHE_DIR)).toEqual([]);
  mesaClc('-o cached.spv one.cl', { CLC_CACHE_DIR });
  expect(readdirSync(CLC_CACHE_DIR)).not.toEqual([]);
  expect(read('cached.spv')).toBe(read('uncached.spv'));
});

test('--help answers without compiling', () => {
  expect(mesaClc('gone.cl -h')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Usage: mesa_clc /) });
});

test.each([
  ['-o old.spv -- -DX', 255, 'No input file(s).\nUsage: mesa_clc'],
  ['one.cl', 255, 'No output specified.\nUsage: mesa_clc'],
  ['-o old.spv -v one.cl', 1, "mesa_clc: invalid option -- 'v'\nUnrecognized option"],
  ['-o old.spv one.cl gone.cl', 1, 'Failed to open gone.cl\n'],
  ['-o old.spv one.cl -- -I ../tree', 1, 'mesa_clc: write -I and its value as one word'],
  ['-o old.spv broken.cl', 1, "broken.cl:2:23: error: use of undeclared identifier 'nothing'"],
  ['-o old.spv one.cl one.cl', 1, 'one.cl: error: duplicate symbol "version"'],
  ['-o old.spv circle.cl', 1, 'circle.cl: error: not supported: an initialiser that leads back to its own variable'],
  ['-o one.cl one.cl', 1, 'one.cl: error: this file is an input'],
])('%j exits with %i, and leaves the old output', (args, expected, message) => {
  const { status, stderr } = mesaClc(args);
  expect([status, stderr.slice(0, message.length), read('old.spv')]).toEqual([expected, message, 'old']);
});

test.each([
  ['mesa_clc', '-o stubs.spv --depfile stubs.d stub1.cl stub2.cl'],
  ['clc', 'link --create-library -o stubs.spv --depfile stubs.d stub1.cl stub2.cl'],
])('%s reports each unsupported function at its place, and writes nothing', (bin, args) => {
  const { status, stderr } = runBin(bin, args, { cwd });
  expect([status, stderr]).toEqual([
    1,
    'stub.h:2:27: error: not supported: inline assembly\nstub2.cl:3:16: error: not supported: inline assembly\n',
  ]);
  expect(['stubs.spv', 'stubs.d'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});
