/**
 * What users stored with version 0.1.0 still opens and runs. That version wrote `stored/generated` and
 * `stored/clc-env.d.ts`, with `clc generate` and `clc types`. Never write them again.
 */

import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, link, reflect } from 'unplugin-clc';
import { dispatch, packArgs } from 'unplugin-clc/sim';
import { describe, expect, test } from 'vitest';
import { CACHE, createProject, importText, storing, typeErrors } from '../plugin/fixture.ts';
import { runBin } from '../support/built-package.ts';
import { oracleTest, runTool } from '../support/oracle.ts';
import { readCHeader } from '../support/read-c-header.ts';

const STORED = join(import.meta.dirname, 'stored');
const generated = (name) => join(STORED, 'generated', name);
const load = (path) => importText(readFileSync(path, 'utf8'));

function storedProject(files = {}) {
  const project = createProject(files);
  cpSync(STORED, project.root, { recursive: true });
  return project;
}

const SHADE_ARGS = { light: { at: [1, 2, 3], id: 4 }, tile: { local: 12 } };

function expectShades(kernel) {
  const out = new Float32Array(3);
  dispatch(kernel, { global: [3], args: { out, ...SHADE_ARGS } });
  expect([...out]).toEqual([116, 113, 110]);
}

const LANES = Array.from({ length: 8 }, (_, i) => i);
const SHUFFLED = Uint32Array.from({ length: 72 }, (_, i) => (i < 64 ? 10 * i : 71 - i));

/** A kernel of `hardware.cl`, its work-items, its arguments, and how its first buffer starts afterwards. */
const RUNS = [
  ['b2f', 1, { o: new Float32Array(2), a: 200, w: 0x8100_0000 }, [200, 129]],
  ['tab', 1, { o: Uint32Array.of(15) }, [9]],
  ['shuf', 8, { o: SHUFFLED }, LANES.map((i) => 70 - 10 * i)],
  ['sys', 1, { f: new Int32Array(1), d: new Int32Array(1) }, [1]],
  ['st', 8, { o: new Int32Array(8) }, LANES.map(() => 1)],
  ['hist', 8, { o: new Int32Array(1) }, [8]],
];

function run(kernel, items, given) {
  const args = structuredClone(given);
  dispatch(kernel, { global: [items], args });
  return [...Object.values(args)[0]].slice(0, 8);
}

describe.each(['adl', 'dg2'])('a module for %s', (platform) => {
  test.each(RUNS)('runs %s, which only lacks a workaround', async (name, items, args, expected) => {
    expect(run((await load(generated(`hardware.${platform}.js`)))[name], items, args)).toEqual(expected);
  });
});

test('a module whose code is wrong says to generate it again, and its config file does that', async () => {
  const args = { o: new Float32Array(1), a: 2, b: 3, c: 5, d: 7 };
  const { k, irs } = await load(generated('hardware.adl.js'));
  expect(() => run(k, 1, args)).toThrow(/generate .*again/);
  expect(() => run(irs, 1, { o: new Int32Array(1), a: 2, b: 3, c: 5 })).toThrow(/generate .*again/);
  expect(run((await load(generated('hardware.dg2.js'))).k, 1, args)).toEqual([871]);

  const project = storedProject();
  expect(runBin('clc', 'generate -o again', { cwd: project.root })).toMatchObject({ status: 0, stderr: '' });
  expect(readdirSync(project.path('again'))).toEqual(readdirSync(generated('')));
  expect(run((await load(project.path('again/hardware.adl.js'))).k, 1, args)).toEqual([871]);
  const [before, after] = await Promise.all(
    [generated(''), project.path('again')].map((folder) => load(join(folder, 'shade.adl.js'))),
  );
  expectShades(after.shade);
  expect(after).toMatchObject({ shade: { args: before.shade.args, argsSize: before.shade.argsSize } });
  expect(Object.keys(after.shade)).toEqual(expect.arrayContaining(Object.keys(before.shade)));
});

test('a module with a struct, shared memory and a barrier runs, and packs for a driver', async () => {
  const { default: shade } = await load(generated('shade.adl.js'));
  expectShades(shade);
  const { bytes } = packArgs(shade, { global: [3], args: { out: 0x1234, ...SHADE_ARGS } });
  expect(new DataView(bytes.buffer, bytes.byteOffset).getUint32(32, true)).toBe(0x1234);
});

test.each([
  ['shade.adl.h', 'adl'],
  ['plain.dg2.h', 'dg2'],
])('the kernel in %s runs', async (name, platform) => {
  const { shade } = await load(generated('shade.adl.js'));
  expectShades({ ...readCHeader(readFileSync(generated(name), 'utf8'), platform), args: shade.args, relocs: [] });
});

oracleTest('cc', 'a self-contained header compiles beside a new one, in either order', () => {
  const project = storedProject({
    'new.cl': storing(1),
    'a.c': '#include "generated/plain.dg2.h"\n#include "new.h"\n',
    'b.c': '#include "new.h"\n#include "generated/plain.dg2.h"\n',
  });
  expect(runBin('clc', 'compile new.cl --self-contained -o new.h', { cwd: project.root }).status).toBe(0);
  runTool('cc', ['-std=c99', '-pedantic-errors', '-fsyntax-only', 'a.c', 'b.c'], { cwd: project.root });
});

test('SPIR-V compiles with its argument layouts, reflects and links', async () => {
  const files = [generated('shade.adl.spv')];
  expectShades((await compile({ files, platform: 'dg2', cache: CACHE })).kernels.shade);
  const modules = [files[0], generated('helpers.gfx12.spv')].map((file) => readFileSync(file));
  expect(reflect(link(modules)).entryPoints[0].args.map(({ name }) => name)).toEqual(['out', 'light', 'tile']);

  const project = createProject({ 'k.cl': `int twice(int);\n${storing('twice(21)')}` });
  const options = {
    files: [project.path('k.cl')],
    link: [generated('helpers.gfx12.spv')],
    platform: 'adl',
    cache: CACHE,
  };
  expect(run((await compile(options)).kernels.value, 1, { out: new Int32Array(1) })).toEqual([42]);
});

test('a program checks against its stored declarations, and against those that replace them', () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'preserve',
    target: 'es2022',
    lib: ['es2022'],
    types: [],
  };
  const project = storedProject({ 'tsconfig.json': { compilerOptions } });
  expect(typeErrors(project)).toBe('');
  for (const command of ['generate --only shade --only helpers', 'types']) {
    expect(runBin('clc', command, { cwd: project.root }).stdout).toContain('.d.ts');
  }
  expect(typeErrors(project)).toBe('');
});
