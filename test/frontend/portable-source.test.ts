import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../src/entries/index.ts';
import { storedBy, storing } from '../driver/fixtures.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

/** Compiles `main.cl` of a tree. Paths in `flags` start with `./`. */
async function build(tree, { flags = [], link = [], ...options } = {}) {
  const folder = writeTree(tempFolder(), tree);
  const settings = {
    flags: flags.map((flag) => flag.replace('./', `${folder}/`)),
    link: link.map((file) => join(folder, file)),
  };
  const files = [join(folder, 'main.cl')];
  const result = await compile({ files, platform: 'adl', cache: false, emit: 'source', ...settings, ...options });
  return { ...result, folder, kernel: result.kernels.k };
}

/** What the source stores when it is built alone, by a driver whose own macros are those of `flags`. */
async function elsewhere({ source }, ...flags) {
  expect(source).not.toMatch(/^\s*#\s*include/m);
  return storedBy((await build({ 'main.cl': source }, { flags, emit: 'isa', fp64: true })).kernel);
}

async function expectBoth(value, tree, options) {
  const { kernel } = await build(tree, options);
  expect([storedBy(kernel), await elsewhere(kernel)]).toEqual([value, value]);
  return kernel;
}

const guarded = (name, text) => `/* ${name} */\n#ifndef ${name}\n#define ${name}\n${text}\n#endif // ${name}\n`;

test('headers, forced files and macros from flags come along', async () => {
  const tree = {
    'main.cl': `#include <a.h>\n  # /* spaced */ include \\\n"sub/b.h" // "c.h"\n/*\n#include "no.h"\n*/\n${storing('A + B + C + F(1) + G + H')}`,
    'first/a.h': '#include_next <a.h>\r\n#define A (NEXT + 1)',
    'second/a.h': '\ufeff#if __has_include("a.h") && !__has_include(<no.h>)\n#define NEXT 10\n#endif\n// ends in \\',
    'sub/b.h': '#include "../c.h"\n#ifndef GONE\n#define B 200\n#endif',
    'c.h': 'enum { C = 3000 };',
    'forced.h': 'enum { G = 40000 };',
    'macros.h': '#define H 500000\nthis is never compiled',
  };
  const flags = [
    '-I./first',
    '-I./second',
    '-DF(x)=x*6000000',
    '-DGONE',
    '-UGONE',
    '-include./forced.h',
    '-imacros./macros.h',
  ];
  const { source } = (await build(tree, { flags })).kernel;
  expect(await elsewhere({ source: source.replace('#include "no.h"', '') })).toBe(6543211);
});

test("the driver's macros choose the branch, and the header", async () => {
  const tree = {
    'main.cl': `#ifdef cl_intel_subgroups\n#include "intel.h"\n#elif VENDOR\n#include "other.h"\n#else\n#include <stdio.h>\n#endif
      #define TEXT(x) #x\n#define FILE_OF(kind) TEXT(impl/kind.h)\n#define PASTE(a, b) a ## b
      #include FILE_OF(KIND)\n#include PASTE(SECOND_, HEADER)\n${storing('VALUE + EXTRA + __LINE__')}`,
    'intel.h': '#define KIND fast\n#define SECOND_HEADER "one.h"',
    'other.h': '#define KIND plain\n#define SECOND_HEADER "two.h"',
    'impl/fast.h': '#define VALUE 100',
    'impl/plain.h': '#define VALUE 200',
    'one.h': '#define EXTRA 1000',
    'two.h': '#define EXTRA 2000',
  };
  const { kernel, dependencies, folder } = await build(tree);
  expect([storedBy(kernel), await elsewhere(kernel)]).toEqual([1113, 1113]);
  expect(await elsewhere(kernel, '-Ucl_intel_subgroups', '-DVENDOR')).toBe(2213);
  await expect(elsewhere(kernel, '-Ucl_intel_subgroups')).rejects.toThrow('<stdio.h> was not found');
  expect(dependencies).toContain(join(folder, 'impl/plain.h'));
  expect(kernel.source).not.toContain(folder);
});

test('#pragma once holds, even when the first inclusion is skipped', async () => {
  const tree = {
    'main.cl': `#ifdef cl_intel_subgroups\n#include "a.h"\n#endif\n#include "a.h"\n#include "./a.h"\n${storing('f()')}`,
    'a.h': '#pragma once\n#include "b.h"\nint f(void) { return B; }',
    'b.h': '#pragma once\n#include "a.h"\nenum { B = 7 };',
  };
  const kernel = await expectBoth(7, tree);
  expect(await elsewhere(kernel, '-Ucl_intel_subgroups')).toBe(7);
});

test('guarded headers are copied once, however many ways lead to them', async () => {
  const includes = (count) => Array.from({ length: count }, (_, i) => `#include "h${count - 1 - i}.h"\n`).join('');
  const headers = Array.from({ length: 30 }, (_, i) => [
    `h${i}.h`,
    guarded(`H${i}`, `${includes(i)}enum { E${i} = ${i} };`),
  ]);
  const kernel = await expectBoth(29, {
    ...Object.fromEntries(headers),
    'main.cl': includes(30) + storing('E29 + E0'),
  });
  expect(kernel.source.match(/enum/g)).toHaveLength(30);
});

test('templates are copied each time: without a guard, with an undefined one, and by themselves', async () => {
  await expectBoth(1234, {
    'main.cl': `#define F a\n#include "t.h"\n#undef T\n#undef F\n#define F b\n#include "t.h"\n#include "self.h"
      ${storing('1000 * a() + 100 * b() + 10 * three + four')}`,
    't.h': guarded('T', 'int F(void) { return __COUNTER__ + 1; }'),
    'self.h': `#ifdef ITEM\nenum { ITEM };\n#undef ITEM\n#else
      #define ITEM three = 3\n#include __FILE__\n#define ITEM four = 4\n#include "self.h"\n#endif`,
  });
});

test('a literal in Latin-1 keeps its bytes', async () => {
  await expectBoth(2233, {
    'main.cl': Buffer.from(`// é\n${storing('1000 * sizeof("é") + (uchar)"é"[0]')}`, 'latin1'),
  });
});

test('linked files keep their own macros and private names, and share their headers', async () => {
  const own = (
    n,
    type,
  ) => `#include "shared.h"\n#ifndef N\n#define N ${n}\n#endif\ntypedef ${type} real; enum { BIAS = N };
    static real helper(real x) { return x * BIAS; }\nstatic constant int table[] = {\n#include "data.inc"\n};\n`;
  const tree = {
    'main.cl': own(2, 'int') + storing('helper(table[0]) + area((Box){ 10, 10 }) + last()'),
    'lib/area.cl': `${own(3, 'float')}int area(Box b) { return helper(product(b)) + table[1]; }`,
    'lib/last.cl': `${own(1000, 'uint')}int last(void) { return helper(4); }`,
    'inc/shared.h':
      'typedef struct { int w, h; } Box;\nint area(Box); int last(void);\nstatic int product(Box b) { return b.w * b.h; }',
    'inc/data.inc': '5, 7',
  };
  await expectBoth(4317, tree, { flags: ['-I./inc'], link: ['lib/area.cl', 'lib/last.cl'] });
});

test("doubles stay off, and a type that changes size fails the driver's build", async () => {
  const choosing = (macro, wide) => `#ifdef ${macro}\ntypedef ${wide} real;\n#else\ntypedef int real;\n#endif
    kernel void k(global real *out) { *out = sizeof(real); }`;
  await expectBoth(4, { 'main.cl': choosing('cl_khr_fp64', 'double') });
  const { kernel } = await build({ 'main.cl': choosing('VENDOR', 'long') });
  await expect(elsewhere(kernel, '-DVENDOR')).rejects.toThrow('real_must_have_4_bytes');
});

test('the options are those that every driver takes', async () => {
  const optionsOf = async (options) => (await build({ 'main.cl': storing(1) }, options)).kernel.sourceOptions;
  expect(await optionsOf()).toBe('-cl-std=CL3.0 -cl-single-precision-constant');
  const flags = ['-cl-std=CL1.2', '-cl-mad-enable', '-Wall', '-O3', '-DA', '-cl-intel-no-prera-scheduling'];
  expect(await optionsOf({ flags, fp64: true })).toBe('-cl-std=CL1.2 -cl-mad-enable');
});

test('what cannot be one source is refused', async () => {
  const { spirv } = await build({ 'main.cl': storing(1) });
  await expect(build({ 'main.cl': storing(1, 'other'), 'a.spv': spirv }, { link: ['a.spv'] })).rejects.toThrow(
    'a.spv is SPIR-V',
  );
  await expect(build({ 'main.cl': spirv })).rejects.toThrow('emit=source needs OpenCL C');
  await expect(build({ 'main.cl': storing(1) }, { flags: ['-fwrapv'] })).rejects.toThrow(
    'the flag -fwrapv with emit=source',
  );
  const level = { 'main.cl': '#include "a.h"', 'a.h': `\n${storing('__INCLUDE_LEVEL__')}` };
  await expect(build(level)).rejects.toThrow(/a\.h:2: .*changes when its headers are inlined/);
  const twice = (type) => `typedef struct { ${type} a; } S;\n`;
  const clash = {
    'main.cl': `${twice('int')}int f(S);\n${storing('f((S){ 1 })')}`,
    'f.cl': `${twice('int')}int f(S s) { return s.a; }`,
  };
  await expect(build(clash, { link: ['f.cl'] })).rejects.toThrow(/f\.cl:2: .*declare what they share in one header/);
});
