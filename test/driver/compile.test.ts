import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CompileError, compile, compileLibrary, inspect } from '../../src/entries/index.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { storedBy, storing } from './fixtures.ts';

const folder = writeTree(tempFolder(), {
  'two.cl': `${storing(1, 'one')}${storing(2, 'two')}`,
  'odd.cl': storing(1, '__proto__') + storing(2, 'class') + storing(3, 'café') + storing(4, 'cafè'),
  'main.cl': `#include "value.h"\nint twice(int);\n${storing('twice(VALUE)')}`,
  'inc/value.h': '#define VALUE 21\n',
  'lib/math.cl': '\nint twice(int x) { return 2 * x; }\n',
  'lib/noisy.cl': '\n\nint twice(int x) { printf("%d", x); return x; }\n',
  'head.cl': '#define VALUE 5 // no final newline',
  'body.cl': `#warning careful\n${storing('VALUE')}`,
  'partly.cl': `${storing(1, 'good')}kernel void bad(void) {\n  printf("%d", 1);\n}\n`,
  'empty.cl': '',
  'doubles.cl': `#ifdef cl_khr_fp64\n${storing(1)}#endif\n`,
  'cut.spv': Uint8Array.of(3, 2, 0x23, 7, 0, 0, 1, 0),
});
const at = (name) => join(folder, name);
const build = (files, options = {}) =>
  compile({ files: [files].flat().map(at), platform: 'adl', cache: false, ...options });
const failure = (...args) => build(...args).then(expect.unreachable, (error) => error);
const INCLUDE = { flags: [`-I${at('inc')}`] };

test('every kernel of a file is compiled, or the entry alone', async () => {
  const { kernels, prefixes } = await build('two.cl');
  expect(Object.values(kernels).map(storedBy)).toEqual([1, 2]);
  expect(prefixes).toEqual({ one: 'gfx12_clc_one', two: 'gfx12_clc_two' });
  const chosen = await build('two.cl', { entry: 'two', platform: 'DG2', simd: 32 });
  expect(chosen.prefixes).toEqual({ two: 'gfx125_clc_two' });
  expect(chosen.kernels.two).toMatchObject({ platform: 'dg2', progData: { progMask: 4 } });
});

test('emit chooses the optional fields, and never changes the code', async () => {
  const optional = (kernel) => ['nir', 'spirv', 'asm', 'header'].filter((field) => field in kernel);
  const kernels = [];
  for (const emit of [undefined, 'isa', ['header'], 'spirv,asm'])
    kernels.push((await build('two.cl', { emit })).kernels.one);
  expect(kernels.map(optional)).toEqual([['nir'], [], ['header'], ['spirv', 'asm']]);
  expect(new Set(kernels.map(({ sha1 }) => sha1)).size).toBe(1);
  expect(kernels[2].header).toContain(kernels[3].asm);
});

test('D, std and includeDirs mean what they do in a query or a config file', async () => {
  writeTree(folder, { 'sum.cl': `#include <value.h>\n${storing('VALUE + A + __OPENCL_C_VERSION__')}` });
  const options = { files: at('sum.cl'), D: { A: 1000 }, std: '1.2', includeDirs: at('inc'), cache: false };
  expect(storedBy((await compile({ ...options, platform: 'adl' })).kernels.k)).toBe(1141);
  expect(storedBy((await inspect({ ...options, D: 'A=0', platform: 'adl' })).kernels.k.kernel)).toBe(141);
  const library = { ...options, files: at('lib/math.cl'), D: ['twice=renamed'], gfx: 12 };
  expect(await compileLibrary(library)).toMatchObject({ prefix: 'gfx12_clc_math', functions: [{ name: 'renamed' }] });
  await expect(compileLibrary({ ...library, gfxVersion: 9 })).rejects.toThrow('they differ');
});

test('an option that has no effect gets a warning, which -w silences', async () => {
  const flags = ['-cl-intel-256-GRF-per-thread', '-cl-kernel-arg-info', '-cl-mad-enable', '-O3'];
  const message = 'the option -cl-intel-256-GRF-per-thread has no effect here';
  expect((await build('two.cl', { flags })).warnings).toMatchObject([{ file: at('two.cl'), message }]);
  expect((await build('two.cl', { flags: [...flags, '-w'] })).warnings).toEqual([]);
});

test('a prefix names one kernel, and starts the names of several', async () => {
  expect((await build('two.cl', { prefix: 'p' })).prefixes).toEqual({ one: 'p_one', two: 'p_two' });
  const { kernels } = await build('two.cl', { prefix: 'p', entry: 'one', emit: 'header' });
  expect(kernels.one.header).toContain(`const char *p_sha1 = "${kernels.one.sha1}";`);
});

test('any kernel name is an own key, and gets an identifier of its own', async () => {
  const { kernels, prefixes } = await build('odd.cl');
  expect(Object.keys(kernels)).toEqual(['__proto__', 'class', 'café', 'cafè']);
  expect(new Set(Object.values(prefixes).filter((prefix) => /^\w+$/.test(prefix))).size).toBe(4);
});

test('files are joined in order, and a warning names its own file', async () => {
  const { kernels, warnings, dependencies } = await build(['head.cl', 'body.cl']);
  expect(storedBy(kernels.k)).toBe(5);
  expect(warnings).toMatchObject([{ file: at('body.cl'), line: 1, message: expect.stringContaining('careful') }]);
  expect(dependencies).toEqual([at('head.cl'), at('body.cl')]);
});

test('linked sources and SPIR-V run, and all count as dependencies', async () => {
  const linked = await build('main.cl', { ...INCLUDE, link: [at('lib/math.cl')] });
  expect(storedBy(linked.kernels.k)).toBe(42);
  expect(linked.dependencies.sort()).toEqual(['inc/value.h', 'lib/math.cl', 'main.cl'].map(at));
  expect(linked.missing).toContain(at('value.h'));

  writeFileSync(at('whole.spv'), linked.spirv);
  expect((await build('whole.spv')).kernels.k.code).toEqual(linked.kernels.k.code);
  writeFileSync(
    at('math.spv'),
    (await compileLibrary({ files: [at('lib/math.cl')], gfxVersion: 12, cache: false })).spirv,
  );
  expect(storedBy((await build('main.cl', { ...INCLUDE, link: [at('math.spv')] })).kernels.k)).toBe(42);
});

test('an error after linking names the linked file', async () => {
  const { diagnostics } = await failure('main.cl', { ...INCLUDE, link: [at('lib/noisy.cl')] });
  expect(diagnostics).toMatchObject([
    { file: at('lib/noisy.cl'), line: 3, message: expect.stringContaining('printf') },
  ]);
});

test('an unsupported feature fails only the kernel that uses it', async () => {
  expect(await failure('partly.cl')).toMatchObject({ diagnostics: [{ file: at('partly.cl'), line: 3 }] });
  expect(storedBy((await build('partly.cl', { entry: 'good' })).kernels.good)).toBe(1);
});

test('a failure tells what to watch for its repair', async () => {
  const error = await failure('main.cl', { link: [at('lib/math.cl'), at('gone.spv')] });
  expect(error).toBeInstanceOf(CompileError);
  expect(error).toMatchObject({ name: 'CompileError', diagnostics: [{ file: at('main.cl'), line: 1, column: 10 }] });
  expect(error.dependencies).toEqual([at('main.cl'), at('lib/math.cl')]);
  expect(error.missing).toEqual(expect.arrayContaining([at('value.h'), at('gone.spv')]));
});

test.each([
  ['empty.cl', {}, /empty.cl: error: .*(empty|no kernel)/],
  ['lib/math.cl', {}, 'math.cl: error: the file defines no kernel'],
  ['doubles.cl', {}, /defines no kernel; the source asks for cl_khr_fp64.*--fp64/],
  ['two.cl', { entry: 'three' }, "kernel entry point 'three' not found; the kernels are: one, two"],
  ['gone.cl', {}, /gone.cl: error: /],
  ['inc', {}, /inc: error: /],
  ['cut.spv', {}, /cut.spv: error: invalid SPIR-V/],
  [['two.cl', 'cut.spv'], {}, 'a SPIR-V file cannot be joined'],
  [[], {}, 'files must be at least one path'],
  ['two.cl', { platform: 'skl' }, "unknown platform 'skl'"],
  ['two.cl', { platform: undefined }, "the option 'platform' is required"],
  ['two.cl', { emit: 'isa,elf' }, "emit[1] must be one of isa, nir, spirv, asm, header, source, not 'elf'"],
  ['two.cl', { prefix: '*/' }, 'prefix must be a C identifier'],
  ['two.cl', { timeout: 0 }, 'timeout must be a number of seconds'],
  ['two.cl', { readableRoot: 'nowhere' }, 'readableRoot must be a folder that exists'],
  ['two.cl', { define: [] }, "unknown option 'define'"],
])('%j with %j is refused', async (files, options, message) => {
  const error = await failure(files, options);
  expect(error).toBeInstanceOf(CompileError);
  expect(error.message).toMatch(message);
});

test('odd folder names, symlinks and Windows separators give the same bytes', async () => {
  const files = { 'k.cl': `#include "v.h"\n${storing('V + sizeof __FILE__')}`, 'a/b/v.h': '#define V 3\n' };
  const plain = writeTree(tempFolder(), files);
  const odd = writeTree(join(tempFolder(), `l'été "1" $x`), files);
  symlinkSync(odd, join(plain, 'link'));
  const results = [];
  for (const [root, separator] of [
    [plain, '/'],
    [odd, '/'],
    [join(plain, 'link'), '/'],
    [plain, '\\'],
  ]) {
    const path = (...parts) => [root, ...parts].join(separator);
    const options = { files: [path('k.cl')], flags: ['-I', path('a', 'b')], emit: 'nir,spirv,header' };
    results.push((await compile({ ...options, platform: 'adl', cache: false })).kernels);
  }
  for (const kernels of results) expect(kernels).toEqual(results[0]);
});

test('a library is named for its file and version unless given a prefix', async () => {
  const options = { files: [at('lib/math.cl')], gfxVersion: 9, cache: false };
  const library = await compileLibrary(options);
  expect(library.header).toContain('gfx9_clc_math_nir[]');
  expect(library).toMatchObject({ functions: [{ name: 'twice' }], dependencies: options.files });
  expect((await compileLibrary({ ...options, prefix: 'p' })).header).toContain(' p_nir[]');
  await expect(compileLibrary({ ...options, gfxVersion: 10 })).rejects.toThrow('must be one of 8, 9, 11, 12, 20');
});

test('inspect shows each stage, and ties instructions to source lines', async () => {
  const { llvm, spirvText, kernels } = await inspect({ files: [at('two.cl')], platform: 'dg2', cache: false });
  expect(llvm).toContain('spir_kernel void @two');
  expect(spirvText).toContain('OpEntryPoint Kernel');
  expect(kernels.two.nirText).toContain('store_global');
  expect(kernels.two.listing.map(({ position }) => position)).toContainEqual(
    expect.objectContaining({ file: at('two.cl'), line: 2 }),
  );
  expect(kernels.two.kernel.sha1).toBe((await build('two.cl', { platform: 'dg2' })).kernels.two.sha1);
});
