import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createNodes } from '../../src/entries/nx.ts';
import { readZebin } from '../../src/entries/sim.ts';
import { storedBy, storing } from '../driver/fixtures.ts';
import { runBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const cwd = writeTree(tempFolder(), {
  'ops.cl': storing(1, 'one') + storing(2, 'two'),
  'told.cl': `#ifdef __IMAGE_SUPPORT__\n${storing(1, 'images')}#else\n${storing(1, 'buffers')}#endif\n`,
  'matrix.cl': `#ifdef cl_intel_subgroup_matrix_multiply_accumulate\n${storing(1, 'unit')}#else\n${storing(1, 'plain')}#endif\n`,
  'gpu/clc.config.json': {
    platforms: ['mtl', 'adl,dg2'],
    outputs: ['zebin', 'header', 'module', 'types', 'nir'],
    kernels: '../ops.cl',
  },
});

function clc(args) {
  const result = runBin('clc', args, { cwd });
  expect(result).toMatchObject({ status: 0, stderr: '' });
  return result.stdout;
}

const resultsIn = (name, platform) => Object.values(readZebin(readFileSync(join(cwd, name)), platform)).map(storedBy);

oracleTest(['cc', 'c++'], 'a .zebin file holds every kernel, and so does its header in C and in C++', () => {
  clc('compile ops.cl -p adl -o ops.zebin');
  expect(resultsIn('ops.zebin', 'adl')).toEqual([1, 2]);
  clc('compile ops.cl -p adl --abi zebin --prefix ops -o ops.h');
  writeTree(cwd, {
    'main.c':
      '#include "ops.h"\n#include <stdio.h>\nint main(void) { return !fwrite(ops_zebin, sizeof ops_zebin, 1, stdout); }\n',
  });
  for (const [compiler, std] of [
    ['cc', 'c99'],
    ['c++', 'c++17'],
  ]) {
    runTool(compiler, [`-std=${std}`, '-pedantic-errors', '-Wall', '-Werror', 'main.c'], { cwd });
    expect(runTool(join(cwd, 'a.out'), [], { encoding: 'buffer' }).stdout).toEqual(
      readFileSync(join(cwd, 'ops.zebin')),
    );
  }
});

test('generate writes a zebin for each target, and Nx knows those files', async () => {
  clc('generate -c gpu/clc.config.json');
  const written = readdirSync(join(cwd, 'gpu/generated'));
  expect(written).toEqual(
    ['adl_dg2', 'mtl'].flatMap((target) => ['d.ts', 'h', 'js', 'zebin'].map((end) => `ops.${target}.${end}`)),
  );
  for (const platform of ['adl', 'dg2']) expect(resultsIn('gpu/generated/ops.adl_dg2.zebin', platform)).toEqual([1, 2]);
  const [[, { projects }]] = await createNodes[1](['gpu/clc.config.json'], {}, { workspaceRoot: cwd });
  const paths = written.map((name) => `{workspaceRoot}/gpu/generated/${name}`);
  expect(projects.gpu.targets['clc--ops'].outputs).toEqual(expect.arrayContaining(paths));
});

test('inspect shows the code of the ABI that is asked for, and only a zebin is told of images', () => {
  expect(clc('inspect told.cl -p adl')).toContain('kernel buffers');
  expect(clc('inspect told.cl -p adl --abi zebin')).toContain('kernel images');
  const [mesa, zebin] = ['mesa', 'zebin'].map((abi) => clc(`inspect ops.cl -e one -p dg2 --abi ${abi} --show asm`));
  expect(zebin).not.toBe(mesa);
});

test("inspect tells the source of the GPU's features, as compile does", () => {
  const args = 'inspect matrix.cl -p dg2 --abi zebin -- -cl-intel-256-GRF-per-thread';
  expect(runBin('clc', args, { cwd })).toMatchObject({ stdout: expect.stringContaining('kernel unit'), stderr: '' });
  expect(clc('inspect matrix.cl -p mtl --abi zebin')).toContain('kernel plain');
});

test.each([
  ['compile ops.cl -p adl --abi mesa -o x.zebin', 'abi=mesa has no zebin'],
  ['compile ops.cl -p adl --abi zebin -e one -o x.bin', 'abi=zebin has no code'],
  ['inspect ops.cl -p adl,dg2 --abi zebin', 'choose one platform to inspect'],
])('clc %s is refused', (args, message) => {
  expect(runBin('clc', args, { cwd }).stderr).toContain(message);
});
