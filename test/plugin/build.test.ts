import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { compile, onProgress } from 'unplugin-clc';
import { dispatch } from 'unplugin-clc/sim';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCase } from '../support/corpus.ts';
import { runTool } from '../support/oracle.ts';
import { BUNDLERS } from './bundlers.ts';
import { BLIT, BLIT_SOURCE, CACHE, createProject, importText, resultOf, storing } from './fixture.ts';

const HEADLINE = {
  'blit.cl': BLIT_SOURCE,
  'main.js': "import kernel from './blit.cl?platform=adl';\nexport default kernel;",
};

async function bundle(bundler, project, ...options) {
  expect(await bundler.build(project, ...options)).toEqual({ warnings: [] });
  return importText(project.read('out/main.js'));
}

describe.each(Object.entries(BUNDLERS))('%s', (_, bundler) => {
  test('bundles the headline import with its header and types, and the kernel runs', async () => {
    const project = createProject(HEADLINE);
    const { default: kernel } = await bundle(bundler, project);
    runCase(dispatch, kernel, BLIT);

    const emit = 'isa,nir,header';
    const { kernels } = await compile({ files: [project.path('blit.cl')], platform: 'adl', emit, cache: CACHE });
    const { header, ...expected } = kernels.blit;
    expect(kernel).toEqual(expected);
    expect(project.read('out/gfx12_clc_blit.h')).toBe(header);
    expect(project.read('clc-env.d.ts')).toContain('declare module ".*/blit.cl?platform=adl"');
  });

  test('drops unused kernels', async () => {
    const project = createProject({
      'ops.cl': storing(1, 'wanted') + storing(2, 'unwanted'),
      'main.js': "export { wanted } from './ops.cl?platform=dg2';",
    });
    const minify = bundler === BUNDLERS.webpack || bundler === BUNDLERS.rspack; // They leave this to their minifier.
    const { wanted } = await bundle(bundler, project, {}, minify ? { optimization: {} } : {});
    expect(resultOf(wanted)).toBe(1);
    expect(project.read('out/main.js')).not.toContain('unwanted');
  });

  test('passes odd queries and paths through untouched', async () => {
    const project = createProject(
      {
        'math.cl': 'int twice(int x) { return 2 * x; }',
        "it's/é ü/value.cl": `int twice(int x);\n${storing('twice(N)')}`,
        'main.js': `
          export { default as climbs } from "./it's/é ü/value.cl?platform=ADL&prefix=a&D=N=1+2&link=../../math.cl";
          export { default as json } from "./it's/é ü/value.cl?platform=adl&prefix=b&link=../../math.cl&D=N=8/2&D=F=a.json";
          export { default as css } from "./alias.CL?platform=adl&prefix=c&link=../../math.cl&D=N=7%265&D=M=%23%21%25&D=F=a.css";`,
      },
      { folder: 'my app' },
    );
    symlinkSync(project.path("it's/é ü/value.cl"), project.path('alias.CL'));
    const { climbs, json, css } = await bundle(bundler, project);
    expect([climbs, json, css].map(resultOf)).toEqual([6, 8, 10]);
  });

  test('finds kernels in packages, and behind dynamic imports', async () => {
    const project = createProject({
      'node_modules/effects/package.json': {
        name: 'effects',
        type: 'module',
        exports: { '.': './index.js', './*': './cl/*' },
      },
      'node_modules/effects/index.js': "export { default } from './cl/value.cl?platform=adl';",
      'node_modules/effects/cl/value.cl': storing(1),
      'ops.cl': storing(2, 'delete') + storing(3, 'class') + storing(4, 'bytes') + storing(5, 'ops'),
      'main.js': `export { default as indirect } from 'effects';
        export { default as direct } from 'effects/value.cl?platform=dg2';
        export const lazy = () => import('./ops.cl?platform=adl&D=A=x/y*z');`,
    });
    expect(await bundler.build(project)).toEqual({ warnings: [] });
    const script = `import { dispatch } from 'unplugin-clc/sim';
      import { indirect, direct, lazy } from './out/main.js';
      const ops = await lazy(), out = new Int32Array(1);
      for (const kernel of [indirect, direct, ops.delete, ops.class, ops.bytes, ops.default]) {
        dispatch(kernel, { global: [1], args: { out } });
        process.stdout.write(String(out[0]));
      }`;
    expect(runTool(process.execPath, ['--input-type=module', '-e', script], { cwd: project.root }).stdout).toBe(
      '112345',
    );
  });

  test('reports an error with its file, line, column and frame', async () => {
    const project = createProject({
      'inner.h': '// A comment.\nint broken(void) { return nothing; }\n',
      'value.cl': `#include "inner.h"\n${storing(1)}`,
      'main.js': "export { default } from './value.cl?platform=adl';",
    });
    const { error } = await bundler.build(project);
    expect(error).toMatch(bundler === BUNDLERS.esbuild ? /inner\.h:2:26/ : /inner\.h:2:27/); // esbuild counts from 0.
    expect(error).toContain("undeclared identifier 'nothing'");
    expect(error).toMatch(/2 [|│] int broken\(void\) \{ return nothing; \}\n.*[|╵] {27}\^/);
  });

  test('passes warnings on, and keeps both of two headers that share a name', async () => {
    const project = createProject({
      'value.cl': `#warning mind the gap\n${storing('N')}`,
      'main.js': `export { default as one } from './value.cl?platform=adl&D=N=1';
        export { default as two } from './value.cl?platform=adl&D=N=2';`,
    });
    const { error, warnings } = await bundler.build(project, { headers: 'include' });
    expect(error).toBeUndefined();
    expect(warnings.join()).toMatch(/mind the gap/);
    expect(warnings.join()).toMatch(/several headers would be gfx12_clc_value\.h/);
    const hashed = expect.stringMatching(/^gfx12_clc_value-\w{8}\.h$/);
    expect(readdirSync(project.path('out/include'))).toEqual([hashed, hashed]);
  });
});

describe('options', () => {
  const { rollup } = BUNDLERS;

  test('a query wins over the options, and they win over the config file', async () => {
    const project = createProject({
      'clc.config.json': '{ "platform": "dg2", "D": { "A": 1, "B": 1, "C": 1 }, "dts": "types/kernels.d.ts" }',
      'value.cl': storing('100 * A + 10 * B + C'),
      'main.js': "export { default } from './value.cl?D=C=3';",
    });
    const { default: kernel } = await bundle(rollup, project, { D: { B: 2, C: 2 }, headers: false });
    expect([kernel.platform, resultOf(kernel)]).toEqual(['dg2', 123]);
    expect(readdirSync(project.path('out'))).toEqual(['main.js']);
    expect(project.read('types/kernels.d.ts')).toContain('value.cl?D=C=3');
  });

  test('emit chooses the fields, and dts: false writes no types', async () => {
    const project = createProject({
      'value.cl': storing(1),
      'main.js': "export { default } from './value.cl?platform=adl&emit=isa,asm,spirv,header';",
    });
    const { default: kernel } = await bundle(rollup, project, { dts: false });
    expect(kernel).toMatchObject({ asm: expect.stringContaining('send'), spirv: expect.any(Uint8Array) });
    expect(kernel.header).toBe(project.read('out/gfx12_clc_value.h'));
    expect(kernel).not.toHaveProperty('nir');
    expect(existsSync(project.path('clc-env.d.ts'))).toBe(false);
  });

  test('a library and a SPIR-V file can be imported', async () => {
    const project = createProject({
      'helpers.cl': 'void put(global int *to, int x) { *to = x; }',
      'value.cl': storing(5),
      'main.js': `export { default as library } from './helpers.cl?nir&gfx=12&prefix=helpers';
        export { default as kernel } from './value.spv?platform=adl';`,
    });
    project.write(
      'value.spv',
      (await compile({ files: [project.path('value.cl')], platform: 'adl', cache: CACHE })).spirv,
    );
    const { library, kernel } = await bundle(rollup, project);
    expect(resultOf(kernel)).toBe(5);
    expect(library.functions).toMatchObject([{ name: 'put' }]);
    expect(library.nir.length).toBeGreaterThan(0);
    expect(project.read('out/helpers.h')).toBe(library.header);
  });

  test('each query key reaches the compiler', async () => {
    const project = createProject({
      'ops.cl': storing('__OPENCL_C_VERSION__', 'version') + storing('sizeof(0.5)', 'size'),
      'main.js': `export { default as plain } from './ops.cl?platform=adl&entry=size';
        export * as keyed from './ops.cl?platform=mtl&std=CL1.2&simd=32&fp64&prefix=mine';
        export * as single from './ops.cl?platform=adl&entry=version&simd=8';`,
    });
    const { plain, keyed, single } = await bundle(rollup, project);
    expect([plain, keyed.size, keyed.version, single.default].map(resultOf)).toEqual([4, 8, 120, 300]);
    expect([keyed.size, single.version].map(({ progData }) => progData.progMask)).toEqual([4, 1]);
    expect([Object.keys(keyed).sort(), Object.keys(single).sort()]).toEqual([
      ['size', 'version'],
      ['default', 'version'],
    ]);
    expect(readdirSync(project.path('out')).sort()).toEqual([
      'gfx12_clc_size.h',
      'gfx12_clc_version.h',
      'main.js',
      'mine_size.h',
      'mine_version.h',
    ]);
  });

  test('each option that is no query key reaches the compiler', async () => {
    const project = createProject({
      'clc.config.json': 'never read',
      'other.config.ts': "export default { platform: 'dg2' as string };",
      'include/n.h': '#define N 20',
      'value.cl': `#include <n.h>\n${storing('N + __FAST_RELAXED_MATH__')}`,
      'main.js': "export { default } from './value.cl';",
    });
    const options = { includeDirs: 'include', flags: ['-cl-fast-relaxed-math'], selfContained: true, cache: 'kept' };
    expect(resultOf((await bundle(rollup, project, { ...options, config: 'other.config.ts' })).default)).toBe(21);
    expect(project.read('out/gfx125_clc_value.h')).toContain('struct brw_kernel {');
    expect(readdirSync(project.path('kept'))).not.toEqual([]);

    const failure = async (more) =>
      (await rollup.build(project, { ...options, config: false, platform: 'adl', cache: false, ...more })).error;
    expect(await failure({ clang: './no/clang' })).toContain(project.path('no/clang'));
    expect(await failure({ headers: '../elsewhere' })).toMatch(/headers must be .* a folder inside the output/);
  });

  test('a header that is saved during the compile is not missed', async () => {
    const project = createProject({
      'n.h': '#define N 31',
      'value.cl': `#include "n.h"\n${storing('N')}`,
      'main.js': "export { default } from './value.cl?platform=adl';",
    });
    const stop = onProgress(({ label }) => {
      if (label !== 'value for adl') return;
      project.write('n.h', '#define N 32');
      stop();
    });
    onTestFinished(stop);
    expect(resultOf((await bundle(rollup, project)).default)).toBe(32);
  });

  test.each([
    ['./value.cl', /value\.cl: error: no platform is set/],
    ['./value.cl?platfrom=adl', /value\.cl: error: unknown query key 'platfrom'/],
    ['./value.cl?platform=adl&entry=other', /entry point 'other' not found; the kernels are: value/],
    ['./empty.cl?platform=adl', /empty\.cl: error: .*(no kernel|empty)/],
  ])('%s is refused', async (specifier, message) => {
    const project = createProject({ 'value.cl': storing(1), 'empty.cl': '', 'main.js': `import '${specifier}';` });
    expect((await rollup.build(project)).error).toMatch(message);
  });

  test('headers that cannot be included together get a warning', async () => {
    const project = createProject({
      'ops.cl': storing(1, 'k') + storing(2, 'k_code'),
      'main.js': "export * from './ops.cl?platform=adl';",
    });
    expect((await rollup.build(project)).warnings).toEqual([
      expect.stringMatching(/gfx12_clc_k\.h and gfx12_clc_k_code\.h both define gfx12_clc_k_code.*prefix=/),
    ]);
  });

  test('an unknown option is refused', async () => {
    const { error } = await rollup.build(createProject(HEADLINE), { platfrom: 'adl' });
    expect(error).toMatch(/unknown option 'platfrom'/);
  });
});

describe('Vite builds', () => {
  test('an SSR build keeps the header', async () => {
    const project = createProject(HEADLINE);
    const { default: kernel } = await bundle(BUNDLERS.vite, project, {}, { build: { ssr: 'main.js' } });
    runCase(dispatch, kernel, BLIT);
    expect(project.read('out/gfx12_clc_blit.h')).toContain('struct brw_kernel');
  });

  test('a worker can import a kernel', async () => {
    const project = createProject({
      'value.cl': storing(9),
      'worker.js': "import kernel from './value.cl?platform=adl';\nglobalThis.workerKernel = kernel;",
      'main.js': "export const start = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });",
    });
    await bundle(BUNDLERS.vite, project);
    const [worker] = readdirSync(project.path('out/assets'));
    await importText(project.read(`out/assets/${worker}`));
    expect(resultOf(globalThis.workerKernel)).toBe(9);
    expect(existsSync(project.path('out/gfx12_clc_value.h'))).toBe(true);
  });

  test('aliases and import.meta.glob work, and types are written for kernels outside the root', async () => {
    const project = createProject({
      '../shared/value.cl': storing(9),
      '../shared/other.cl': storing(7),
      'main.js': `export { default as aliased } from '~/value.cl?platform=adl';
        export { default as relative } from '../shared/value.cl?platform=adl';
        export const all = import.meta.glob('../shared/*.cl', { query: '?platform=dg2&prefix=all', import: 'default', eager: true });`,
    });
    const resolve = { alias: { '~': project.path('../shared') } };
    const { aliased, relative, all } = await bundle(BUNDLERS.vite, project, { headers: false }, { resolve });
    expect(aliased).toBe(relative);
    expect([aliased, ...Object.values(all)].map(resultOf)).toEqual([9, 7, 9]);
    expect(project.read('clc-env.d.ts')).toContain('shared/value.cl?platform=adl');
  });

  test('a space in the query of import.meta.glob is a space, and a typed + is a plus sign', async () => {
    const project = createProject({
      'value.cl': storing('N'),
      'main.js': `export { default as typed } from './value.cl?D=N%3D1+2';
        export const all = import.meta.glob('./*.cl', { query: { D: 'N=sizeof(unsigned int)+1' }, eager: true });`,
    });
    const { typed, all } = await bundle(BUNDLERS.vite, project, { platform: 'adl', headers: false });
    expect([typed, all['./value.cl'].default].map(resultOf)).toEqual([3, 5]);
  });

  test('?raw is left to Vite', async () => {
    const project = createProject({
      'value.cl': 'not a kernel',
      'main.js': "export { default } from './value.cl?raw';",
    });
    expect((await bundle(BUNDLERS.vite, project)).default).toBe('not a kernel');
  });
});

test.each([
  ['webpack', (folder) => ({ cache: { type: 'filesystem', cacheDirectory: folder } })],
  ['rspack', (folder) => ({ cache: { type: 'persistent', storage: { type: 'filesystem', directory: folder } } })],
])("%s's disk cache keeps the header, and does not outlive an option", async (name, diskCache) => {
  const project = createProject({ 'value.cl': storing('N'), 'main.js': "export { default } from './value.cl';" });
  for (const N of [1, 1, 2]) {
    rmSync(project.path('out'), { recursive: true, force: true });
    const built = await bundle(
      BUNDLERS[name],
      project,
      { platform: 'adl', D: { N } },
      diskCache(project.path('.cache')),
    );
    expect(resultOf(built.default)).toBe(N);
    expect(existsSync(project.path('out/gfx12_clc_value.h'))).toBe(true);
  }
  expect(readdirSync(project.path('.cache'))).not.toEqual([]);
});

test.each(['webpack', 'rspack'])('%s still treats a kernel file as an asset when asked to', async (name) => {
  const binary = Uint8Array.of(3, 2, 0x23, 7, 0xff, 0xfe);
  const project = createProject({
    'a.spv': binary,
    'b.spv': binary,
    'main.js': "export { default } from './a.spv?url';\nexport const url = new URL('./b.spv', import.meta.url);",
  });
  const module = {
    rules: [{ resourceQuery: /url/, type: 'asset/resource' }],
    generator: { 'asset/resource': { filename: '[name][ext]' } },
  };
  expect(await BUNDLERS[name].build(project, {}, { module })).toEqual({ warnings: [] });
  for (const asset of ['a', 'b'])
    expect(new Uint8Array(readFileSync(project.path(`out/${asset}.spv`)))).toEqual(binary);
});
