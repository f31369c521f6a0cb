import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/config.ts';
import { generate } from '../../src/generate/generate.ts';
import { stepsRunBy, storedBy, storing } from '../driver/fixtures.ts';
import { binPath, commandEnv, runBin, startBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const SOURCES = {
  'package.json': { type: 'module' },
  'k.cl': `#include "my inc/value.h"\n${storing('VALUE')}`,
  'my inc/value.h': '#define VALUE 1\n',
  'math.cl': 'int twice(int x) { return 2 * x; }\n',
};
const cache = tempFolder();
const project = (config) => writeTree(tempFolder(), { ...SOURCES, 'clc.config.json': config });
const importText = (path) => import(`data:text/javascript;base64,${readFileSync(path, 'base64')}`);
const valueIn = async (path) => storedBy((await importText(path)).default);

test('generate writes each kind of output, checks them, and touches only what changed', async () => {
  const cwd = project({
    platforms: ['adl', 'dg2'],
    outputs: ['module', 'types', 'header', 'code', 'nir', 'spirv', 'asm'],
    kernels: ['k.cl'],
    libraries: [{ files: 'math.cl', gfx: 12 }],
  });
  const out = (name = '') => join(cwd, 'generated', name);
  const clc = (args) => runBin('clc', `generate ${args}`, { cwd });
  expect(clc('--check')).toMatchObject({ status: 1, stderr: expect.stringContaining('stale: generated/k.adl.js') });
  expect(existsSync(out())).toBe(false);

  expect(clc('').stdout).toContain('19 written, 0 unchanged');
  expect(
    readdirSync(out())
      .filter((name) => !name.includes('dg2'))
      .join(' '),
  ).toBe(
    'k.adl.d.ts k.adl.h k.adl.js k.adl.k.asm k.adl.k.bin k.adl.k.nir k.adl.spv ' +
      'math.gfx12.d.ts math.gfx12.h math.gfx12.js math.gfx12.nir math.gfx12.spv',
  );
  const { k } = await importText(out('k.dg2.js'));
  expect(new Uint8Array(readFileSync(out('k.dg2.k.bin')))).toEqual(k.code);
  expect([storedBy(k), k.header]).toEqual([1, undefined]);
  expect(clc('--check')).toMatchObject({ status: 0, stderr: '' });

  for (const name of readdirSync(out())) utimesSync(out(name), 1, 1);
  writeTree(cwd, { 'my inc/value.h': '#define VALUE 2\n' });
  expect(clc('--check').status).toBe(1);
  expect(clc('--quiet')).toMatchObject({ status: 0, stdout: '' });
  expect(await valueIn(out('k.adl.js'))).toBe(2);
  expect(['k.adl.d.ts', 'math.gfx12.h'].map((name) => statSync(out(name)).mtimeMs)).toEqual([1000, 1000]);
});

test('clang runs once for all platforms, even without a cache, and an error is told once', async () => {
  const folder = writeTree(project({}), { 'bad.cl': storing('nothing') });
  const config = { platforms: ['adl', 'dg2', 'mtl'], kernels: ['k.cl', 'bad.cl'], outputs: ['header'], cache: false };
  const steps = await stepsRunBy(async () => {
    const { files, errors } = await generate(resolveConfig(config, join(folder, 'clc.config.json')));
    expect(files.size).toBe(3);
    expect(errors).toMatchObject([{ file: join(folder, 'bad.cl'), line: 1 }]);
  });
  expect(steps).toEqual(['bad.cl', 'k for adl', 'k for dg2', 'k for mtl', 'k.cl']);
});

test.each([
  ['nothing, for two generations', { platforms: ['adl', 'dg2'], kernels: ['k.cl'] }, []],
  ['nothing, for versions of a library', { gfxVersions: [9, 12], libraries: ['math.cl'] }, []],
  ['nothing, with prefixes', { platforms: ['adl', 'tgl'], kernels: [{ files: 'k.cl', prefix: 'k' }] }, []],
  ['kernels of one file', { kernels: ['clash.cl'] }, [/clash.adl.h defines gfx12_clc_k_code twice.*rename/]],
  ['platforms of one generation', { platforms: ['adl', 'tgl'], kernels: ['k.cl'] }, [/k.adl.h and k.tgl.h .*'prefix'/]],
  ['one file with two macros', { kernels: ['k.cl', { files: 'k.cl', name: 'b', D: 'B' }] }, [/k.adl.h and b.adl.h/]],
  ['a keyword', { kernels: [{ files: 'k.cl', prefix: 'class' }] }, [/class, which is a keyword/]],
  [
    'two libraries',
    { gfx: 12, libraries: ['math.cl', { files: 'math.cl', name: 'b', prefix: 'b' }] },
    [/define twice/],
  ],
])('symbols that clash in headers: %s', async (_, config, messages) => {
  const folder = writeTree(project({}), { 'clash.cl': storing(1) + storing(2).replace(' k(', ' k_code(') });
  const { warnings } = await generate(
    resolveConfig({ platform: 'adl', cache, ...config }, join(folder, 'clc.config.json')),
  );
  expect(warnings.map(({ message }) => message)).toEqual(messages.map((message) => expect.stringMatching(message)));
});

test('--watch recovers from a bad config and a missing header, and follows edits to both', async () => {
  const cwd = writeTree(tempFolder(), { 'k.cl': SOURCES['k.cl'], 'clc.config.json': '{' });
  const watcher = startBin('clc', ['generate', '--watch'], { cwd });
  const soon = (read) => expect.poll(read, { timeout: 60_000 });
  await soon(() => watcher.output).toContain('invalid JSON');
  writeTree(cwd, { 'clc.config.json': { platform: 'adl', kernels: ['k.cl'] } });
  await soon(() => watcher.output).toContain('file not found');
  for (const value of [1, 2]) {
    writeTree(cwd, { 'my inc/value.h': `#define VALUE ${value}\n` });
    await soon(() => valueIn(join(cwd, 'generated/k.adl.js'))).toBe(value);
  }
  writeTree(cwd, { 'clc.config.json': { platform: 'dg2', kernels: ['k.cl'] } });
  await soon(() => valueIn(join(cwd, 'generated/k.dg2.js'))).toBe(2);
});

const MESON_BUILD = `project('demo', 'c')
generated = custom_target(
  input: 'clc.config.json',
  output: ['k.adl.h', 'k.dg2.h'],
  depfile: 'kernels.d',
  command: [find_program('clc'), 'generate', '--config', '@INPUT@', '--out-dir', '@OUTDIR@', '--depfile', '@DEPFILE@'],
)
direct = custom_target(
  input: 'k.cl',
  output: 'direct.h',
  depfile: 'direct.d',
  command: [find_program('intel_clc'), '-p', 'dg2', '-e', 'k', '--prefix', 'direct', '--self-contained',
            '-i', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
)
executable('demo', 'main.c', generated, direct)
`;

oracleTest(['meson', 'ninja', 'cc'], 'meson and ninja rebuild when a header changes, and only then', () => {
  const cwd = writeTree(
    project({ platforms: ['adl', 'dg2'], kernels: ['k.cl'], outputs: ['header'], selfContained: true }),
    {
      'meson.build': MESON_BUILD,
      'programs.ini': `[binaries]\n${['clc', 'intel_clc'].map((name) => `${name} = ['${process.execPath}', '${binPath(name)}']\n`).join('')}`,
      'main.c': `#include <stdio.h>
      #include "k.adl.h"
      #include "k.dg2.h"
      #include "direct.h"
      int main(void) { printf("%s %s %s", gfx12_clc_k_sha1, gfx125_clc_k_sha1, direct_sha1); }\n`,
    },
  );
  const run = (command, ...args) => runTool(command, args, { cwd, env: commandEnv() }).stdout;
  const build = () => [run('ninja', '-C', 'build'), run(join(cwd, 'build/demo')).split(' ')];
  run('meson', 'setup', 'build', '--native-file', 'programs.ini');
  const [, before] = build();
  expect(before[2]).toBe(before[1]);
  expect(build()[0]).toContain('no work to do');

  writeTree(cwd, { 'my inc/value.h': '#define VALUE 2\n' });
  const [, after] = build();
  expect(new Set([...before, ...after]).size).toBe(4);
  expect(build()[0]).toContain('no work to do');
});
