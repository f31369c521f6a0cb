/** Every name that version 0.1.0 documents is still there. The tests of each part say what it does. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUNDLERS } from '../plugin/bundlers.ts';
import { CACHE, createProject, importText, REPOSITORY, resultOf, storing } from '../plugin/fixture.ts';
import { runBin } from '../support/built-package.ts';

const words = (text) => text.split(/(?<!,) /);

test.each([
  ['', 'CompileError compile compileLibrary defineConfig inspect link onProgress reflect'],
  ['/sim', 'LaunchError SimulationError dispatch packArgs'],
  ['/nx', 'createNodes createNodesV2'],
])('unplugin-clc%s has its exports', async (entry, names) => {
  expect(Object.keys(await import(`unplugin-clc${entry}`))).toEqual(expect.arrayContaining(words(names)));
});

test('the package has its entries and commands', () => {
  const { exports, bin } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  const entries = words('vite rollup webpack rolldown rspack esbuild register client').map((name) => `./${name}`);
  expect(Object.keys({ ...exports, ...bin })).toEqual(expect.arrayContaining([...entries, 'clc', 'intel_clc']));
});

const RUN = '-c, --config --cache --no-cache --clang --timeout';
const SOURCE = `-D, --define -I, --include-dir --std --fp64 ${RUN}`;
const KERNEL = `-p, --platform -e, --entry -l, --link --simd ${SOURCE}`;

test.each([
  ['clc compile', `-o, --out -f, --format --emit --prefix --self-contained --nir --gfx --depfile ${KERNEL}`],
  ['clc link', `-o, --out --create-library ${SOURCE}`],
  ['clc inspect', `-s, --show --json ${KERNEL}`],
  ['clc generate', `-o, --out-dir --only -w, --watch --check --depfile --digest -q, --quiet ${RUN}`],
  ['clc types', `-o, --out -p, --platform ${SOURCE}`],
  [
    'intel_clc',
    '-e, --entrypoint -p, --platform --prefix -i, --in -o, --out -s, --spv -t, --text -n, --nir -g, --gfx-version ' +
      '-L, --llvm17-wa -M, --llvm-version -v, --verbose --depfile --fp64 --self-contained',
  ],
])('%s has its options', (command, options) => {
  const [bin, ...args] = command.split(' ');
  const listed = runBin(bin, [...args, '--help']).stdout.match(/(?<=^ +)(-\w, )?--[\w-]+/gm);
  expect(listed).toEqual(expect.arrayContaining(words(options)));
});

const SOURCES = {
  'k.cl': `#include <n.h>\nint twice(int);\n${storing('twice(N + M) + sizeof(0.5)', 'k')}`,
  'inc/n.h': '#define N 1',
  'math.cl': 'int twice(int x) { return 2 * x; }',
};

test('an import takes every query key, and the plugin every option', async () => {
  const query =
    'platform=adl&entry=k&D=M=2&link=./math.cl&std=CL2.0&simd=16&fp64&prefix=p&emit=isa,nir,spirv,asm,header';
  const project = createProject({
    ...SOURCES,
    'main.js': `export { default } from './k.cl?${query}';\nexport { functions } from './math.cl?nir&gfx=12';`,
  });
  const options = {
    includeDirs: 'inc',
    flags: ['-w'],
    headers: 'c',
    selfContained: true,
    dts: false,
    config: false,
    timeout: 99,
  };
  expect(await BUNDLERS.rollup.build(project, options)).toEqual({ warnings: [] });
  const { default: kernel, functions } = await importText(project.read('out/main.js'));
  expect([resultOf(kernel), functions[0].name, kernel.header]).toEqual([14, 'twice', project.read('out/c/p.h')]);
  const fields = 'name platform code nir sha1 argsSize args relocs progData spirv asm header';
  expect(Object.keys(kernel)).toEqual(expect.arrayContaining(words(fields)));
});

test('the API takes every option, and returns every field', async () => {
  const { compile, compileLibrary, inspect } = await import('unplugin-clc');
  const { dispatch } = await import('unplugin-clc/sim');
  const { root, path } = createProject(SOURCES);
  const source = { flags: ['-DM=2', `-I${path('inc')}`], fp64: true, cache: CACHE, timeout: 99, readableRoot: root };
  const choices = { platform: 'dg2', entry: 'k', emit: ['isa'], simd: 8, prefix: 'p', selfContained: true };
  const options = { files: [path('k.cl')], link: [path('math.cl')], ...source, ...choices };
  const has = (result, fields) => expect(Object.keys(result)).toEqual(expect.arrayContaining(words(fields)));

  const compiled = await compile(options);
  has(compiled, 'kernels prefixes spirv warnings dependencies missing');
  const inspected = await inspect(options);
  has(inspected, 'llvm spirv spirvText kernels');
  has(inspected.kernels.k, 'kernel stats nirText nirListing listing');
  has(inspected.kernels.k.stats, 'simd instructions registers spills');
  const library = await compileLibrary({ files: [path('math.cl')], ...source, gfxVersion: 12, prefix: 'p' });
  has(library, 'nir header functions prefix spirv');

  const out = new Int32Array(1);
  const run = { seed: 1, maxInstructions: 1000, inexactMath: true, strictBounds: true };
  const launch = { global: [1], local: [1], offset: [0], args: [{ buffer: new Uint8Array(out.buffer) }], ...run };
  has(dispatch(compiled.kernels.k, launch), 'simd threads instructions sends slots');
  expect(out[0]).toBe(14);
});
