import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storing } from '../driver/fixtures.ts';
import { runBin } from '../support/built-package.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const cwd = writeTree(tempFolder(), {
  'k.cl': `#include "my value.h"\n${storing('VALUE')}${storing(2, 'other')}`,
  'my value.h': '#define VALUE __OPENCL_C_VERSION__\n',
  'head.cl': 'int one(void) { return 1; } // no final newline',
  'broken.cl': `\n${storing('one() + nothing')}`,
  'double.cl': 'kernel void k(global double *out) { *out += 1; }\n',
});
const intelClc = (args, env?) => runBin('intel_clc', args, { cwd, env });
const read = (name) => readFileSync(join(cwd, name), 'utf8');

test('every spelling of the options gives the same header', () => {
  const { stdout, stderr, status } = intelClc('-p dg2 -e k -i k.cl');
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /^#include "intel\/compiler\/brw_kernel.h"\n.*\nconst char \*gfx125_clc_k_sha1 = "\w{40}";\n$/s,
  );
  for (const args of [
    '-Lpdg2 -ek -ik.cl --',
    '--platform=DG2 --entry k --i k.cl --llvm17',
    '-p adl -p dg2 -e k -i k.cl',
  ]) {
    expect(intelClc(args).stdout).toBe(stdout);
  }
  expect(intelClc('-p dg2 -e k -i k.cl -o out/k.h')).toMatchObject({ status: 0, stdout: '' });
  expect(read('out/k.h')).toBe(stdout);
});

test("OpenCL C 1.2 is the default, and Mesa's own arguments change it", () => {
  expect(intelClc('-p dg2 -e k -i k.cl').stdout).toContain('0x00000078,');
  const { stdout, stderr } = intelClc('-p dg2 --prefix p -e k --in k.cl -- -cl-std=cl2.0 -D__OPENCL_VERSION__=200');
  expect(stdout).toContain('0x000000c8,');
  expect(stdout).toContain('static const struct brw_kernel p = {');
  expect(stderr).toBe('');
});

test.each([
  ['', 'No input file(s).\nUsage: intel_clc [options] -- [clang args]'],
  ['-i gone.cl', 'Failed to open gone.cl\n'],
  ['-i k.cl', 'No target platform name specified.\nUsage: '],
  ['-i k.cl -p gpu', 'Invalid target platform name: gpu\n'],
  ['-i k.cl -p skl', 'Platform currently not supported.\n'],
  ['-i k.cl -p dg2', 'No entry-point name specified.\nUsage: '],
  ['-i k.cl -p dg2 -e x', 'Kernel entrypoint x not found\nnote: the kernels are: k, other\n'],
  ['-i k.cl -n', 'No target Gfx version specified.\nUsage: '],
  ['-i k.cl -n -g 7', 'error: gfxVersion must be one of 8, 9, 11, 12, 20, not 7'],
  ['-i k.cl -p dg2 -e k --prefix a;b', 'error: prefix must be a C identifier'],
  ['-i k.cl --depfile d', '--depfile needs --out.'],
  ['-i k.cl -t k.cl', 'k.cl: error: this file is an input, and would be overwritten'],
  ['--bogus', "intel_clc: unrecognized option '--bogus'\nUnrecognized option"],
])('%j fails with its message', (args, message) => {
  const { status, stdout, stderr } = intelClc(args);
  expect([status, stdout, stderr.slice(0, message.length)]).toEqual([1, '', message]);
});

test('-h and -M answer without compiling', () => {
  expect(intelClc('-i gone.cl -h')).toMatchObject({ status: 0, stdout: expect.stringContaining('--gfx-version') });
  expect(intelClc('-M')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^22\.\d+\.\d+\w*\n$/) });
});

test('-v describes the kernel, and -g beside -p is only a warning', () => {
  const { status, stdout, stderr } = intelClc('-v -g 12 -p dg2 -e k -i k.cl -o v.h');
  expect(status).toBe(0);
  expect(stderr).toMatch(/^WARNING: .* gfx version, using version based on platform.\n$/);
  expect(stdout).toMatch(/^kernel info:\n {3}uses_barrier {11}: 0\n( {3}[a-z_ ]{22} : [\dx]+\n){10}$/);
  expect(stdout).toContain(`program_size           : ${read('v.h').match(/program_size = (\d+)/)[1]}\n`);
});

test('an error names the real file and line of joined inputs, and leaves the old output', () => {
  writeTree(cwd, { 'old.h': 'old' });
  const { status, stderr } = intelClc('-p adl -e k -i head.cl -i broken.cl -t joined.cl -o old.h');
  expect([status, read('old.h')]).toEqual([1, 'old']);
  expect(stderr).toMatch(/^broken.cl:2:\d+: error: .*'nothing'/);
  expect(read('joined.cl')).toBe(`${read('head.cl')}\n${read('broken.cl')}`);
});

test('the SPIR-V of -s is an input that gives the same header', () => {
  const { stdout } = intelClc('-p adl -e k -i k.cl -s k.spv');
  expect(intelClc('-p adl -e k -i k.spv')).toMatchObject({ status: 0, stdout });
});

test('--depfile lists the source and its headers', () => {
  intelClc('-p adl -e k -i k.cl -o k.h --depfile k.d');
  expect(read('k.d')).toBe(`k.h: \\\n  ${cwd}/k.cl \\\n  ${cwd}/my\\ value.h\n`);
});

test("as with Mesa's tool, a quoted header is found in the working directory too", () => {
  writeTree(cwd, { 'sub/k.cl': read('k.cl') });
  expect(intelClc('-p dg2 -e k -i sub/k.cl')).toMatchObject({
    status: 0,
    stdout: intelClc('-p dg2 -e k -i k.cl').stdout,
  });
});

test('--nir writes a library', () => {
  const { stdout } = intelClc('--llvm17-wa --nir --gfx-version=12 --prefix lib --in head.cl');
  expect(stdout).toMatch(/\none\(nir_builder \*b\).*static const uint8_t lib_nir\[\] = \{/s);
});

test('double needs --fp64', () => {
  expect(intelClc('-p adl -e k -i double.cl')).toMatchObject({ status: 1, stderr: expect.stringContaining('fp64') });
  expect(intelClc('-p adl -e k -i double.cl --fp64').status).toBe(0);
});

test("Mesa's switch for its shader cache turns ours off", () => {
  const env = { CLC_CACHE_DIR: join(cwd, 'unused'), MESA_SHADER_CACHE_DISABLE: 'true' };
  expect(intelClc('-p adl -e k -i k.spv', env).status).toBe(0);
  expect(existsSync(env.CLC_CACHE_DIR)).toBe(false);
});
