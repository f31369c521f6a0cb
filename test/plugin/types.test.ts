import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from 'unplugin-clc';
import { expect, test } from 'vitest';
import { kernelDeclarations, libraryDeclarations } from '../../src/output/declarations.ts';
import { kernelModule } from '../../src/output/es-module.ts';
import { ImportScanner } from '../../src/project/scan/import-scanner.ts';
import { runBin } from '../support/built-package.ts';
import { BUNDLERS } from './bundlers.ts';
import { CACHE, createProject, importText, storing, typeErrors } from './fixture.ts';

const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    exactOptionalPropertyTypes: true,
    noEmit: true,
    module: 'preserve',
    lib: ['es2022'],
    types: ['unplugin-clc/client'],
    paths: { '@/*': ['./src/*'] },
  },
});

const SHAPES = `
  typedef struct { float2 at; struct { uchar id; long big; } tag; int weights[3]; } Light;
  typedef union { int i; float f; } Either;
  kernel void shade(global float4 *out, constant uchar *in, global Light *all, local int *tile, Light light, Either either, uint n) {
    tile[0] = light.tag.id + light.weights[n] + either.i + all->tag.id;
    *out = in[0] + tile[n] + light.at.x;
  }
  kernel void delete(void) {}`;

const USES = `
  import { dispatch, packArgs, packArray, unpackArray } from 'unplugin-clc/sim';
  import { shade, delete as remove } from './shapes.cl?platform=adl';
  import none from './shapes.cl?platform=adl';
  // @ts-expect-error: no such kernel
  import { shine } from './shapes.cl?platform=adl';
  import ints from './value.cl?platform=adl&D=T=int&D=N=2*3*4';
  import floats from '@/value.cl?platform=adl&D=T=float&emit=isa,asm';
  import near from './pick.cl?platform=adl';
  import deep from './deep/pick.cl?platform=adl';
  import far from '../pick.cl?platform=adl';
  import library from './helpers.cl?nir&gfx=12';
  import { value as generated } from './generated.js';
  import { functions } from './generated-library.js';

  const global = [1];
  const light = { at: [1, 2], tag: { id: 1, big: 2n }, weights: [1, 2, 3] } as const;
  const values = { tile: { local: 64 }, light, either: { f: 1 }, n: 0 };
  const args = { out: new Float32Array(4), in: new Uint8Array(1), all: new DataView(new ArrayBuffer(40)), ...values };
  dispatch(shade, { global, args });
  dispatch(remove, { global, args: {} });
  // @ts-expect-error: neither kernel is the default
  dispatch(none, { global, args: {} });
  // @ts-expect-error: the wrong typed array
  dispatch(shade, { global, args: { ...args, out: new Int32Array(4) } });
  // @ts-expect-error: a vector that is too long
  dispatch(shade, { global, args: { ...args, light: { ...light, at: [1, 2, 3] } } });
  // @ts-expect-error: a misspelt field
  dispatch(shade, { global, args: { ...args, light: { ...light, tag: { ident: 1, big: 2 } } } });
  // @ts-expect-error: arguments are missing
  dispatch(shade, { global, args: values });
  // @ts-expect-error: no such argument
  dispatch(ints, { global, args: { out: new Int32Array(1), extra: 1 } });
  packArgs(shade, { global, args: { ...values, out: 0x1000n, in: 0x2000n, all: 0x3000n } });
  // @ts-expect-error: a real launch needs an address
  packArgs(shade, { global, args });

  dispatch(shade, { global, args: { ...args, out: packArray(shade, 'out', 1), all: packArray(shade, 'all', [light]) } });
  // @ts-expect-error: a field is missing
  packArray(shade, 'all', [{ at: [1, 2] }]);
  // @ts-expect-error: not a buffer
  packArray(shade, 'n', [1]);
  const [back] = unpackArray(shade, 'all', args.all);
  back satisfies { at: [number, number]; tag: { id: number; big: bigint }; weights: [number, number, number] };
  // @ts-expect-error: it is a bigint, and not any
  back.tag.big satisfies number;
  packArray(shade, 'all', [back]);
  const unset = { local: undefined, offset: undefined, seed: undefined, maxInstructions: undefined, state: undefined };
  dispatch(remove, { global, ...unset, args: {} });

  dispatch(floats, { global, args: { out: new Float32Array(1) } });
  dispatch(floats, { global, args: [{ buffer: new Uint8Array(4) }] });
  // @ts-expect-error: the same file with another macro has another type
  dispatch(ints, { global, args: { out: new Float32Array(1) } });
  // @ts-expect-error: a generated module is typed too
  dispatch(generated, { global, args: { out: new Float32Array(1) } });
  floats.asm satisfies string;
  // @ts-expect-error: emit leaves it out
  floats.nir;
  [near.name, deep.name, far.name] satisfies ['near', 'deep', 'far'];
  library.functions satisfies typeof functions;
  // @ts-expect-error: a library is not a kernel
  library.code;`;

test('a wrong argument is a compile error', async () => {
  const project = createProject({
    'tsconfig.json': TSCONFIG,
    'src/shapes.cl': SHAPES,
    'src/value.cl': 'kernel void value(global T *out) { *out = 1; }',
    'src/helpers.cl': 'int twice(int x) { return 2 * x; }',
    'src/pick.cl': storing(1, 'near'),
    'src/deep/pick.cl': storing(1, 'deep'),
    'pick.cl': storing(1, 'far'),
    'src/uses.ts': USES,
    'main.js': "export { default } from './src/deep/pick.cl?platform=adl';",
  });
  const { kernels } = await compile({
    files: [project.path('src/value.cl')],
    flags: ['-DT=int'],
    platform: 'adl',
    cache: CACHE,
  });
  project.write('src/generated.d.ts', kernelDeclarations([kernels.value], 'value'));
  project.write('src/generated-library.d.ts', libraryDeclarations());
  expect(await BUNDLERS.rollup.build(project)).toEqual({ warnings: [] });
  expect(typeErrors(project)).toBe('');

  const written = statSync(project.path('clc-env.d.ts')).mtimeMs;
  await BUNDLERS.esbuild.build(project);
  expect(statSync(project.path('clc-env.d.ts')).mtimeMs).toBe(written);
});

test('one specifier for two files gives their union and a warning; other imports keep the fallback', async () => {
  const use = "import kernel from './k.cl?platform=adl';\nkernel.name satisfies 'a' | 'b';\n";
  const project = createProject({
    'tsconfig.json': TSCONFIG,
    'a/k.cl': storing(1, 'a'),
    'b/k.cl': storing(1, 'b'),
    'a/use.ts': `${use}// @ts-expect-error\nkernel.name satisfies 'a';`,
    'b/use.ts': `${use}// @ts-expect-error\nkernel.name satisfies 'b';`,
    'odd.ts': String.raw`import k from './a/k.cl?platform=adl&D=S="*/\'}"'; k.name satisfies 'a';`,
    'fallback.ts': `
      import kernel from './absent.cl?D=A&platform=dg2';
      import library from './absent.cl?nir&gfx=9';
      [kernel.code, library.header] satisfies [Uint8Array, string];
      // @ts-expect-error
      kernel.nothing;`,
    'main.js': "export { default } from './a/k.cl?platform=adl';",
  });
  const { warnings } = await BUNDLERS.rollup.build(project);
  expect(warnings).toEqual([expect.stringMatching(/stands for a.k\.cl and b.k\.cl/)]);
  expect(typeErrors(project)).toBe('');
});

test('any name stays text, in a module and in its types', async () => {
  const project = createProject({ 'tsconfig.json': TSCONFIG, 'value.cl': storing(1) });
  const { value } = (await compile({ files: [project.path('value.cl')], platform: 'adl', cache: CACHE })).kernels;
  // SPIR-V allows any name at all.
  const names = ['import', 'atob', 'kernel0', '__proto__', 'a-b', '"; throw 1; //', '</script>*/', '\u2028\n\\', '`é'];
  const kernels = names.map((name) => ({ ...value, name, args: [{ ...value.args[0], name }] }));
  const code = kernelModule(kernels, 'a-b');
  expect(code).not.toMatch(/<|\u2028/);
  const module = await importText(code);
  expect([...names, 'default'].map((name) => module[name])).toEqual([...kernels, kernels[4]]);

  project.write('odd.d.ts', kernelDeclarations(kernels, 'a-b'));
  const uses = names
    .map(JSON.stringify)
    .map((name) => `({ [${name}]: new Int32Array() }) satisfies ArgsOf<(typeof odd)[${name}]>;`);
  project.write(
    'use.ts',
    `import type { ArgsOf } from 'unplugin-clc';\nimport * as odd from './odd.js';\n${uses.join('\n')}`,
  );
  expect(typeErrors(project)).toBe('');
});

test('clc types writes what a build writes, and says what it could not type', async () => {
  const project = createProject({
    'src/value.cl': storing(1),
    'src/clc-env.d.ts': '',
    'main.js': "export { default } from './src/value.cl';",
  });
  const types = (...args) => runBin('clc', ['types', '--cache', CACHE, ...args], { cwd: project.root });
  expect(types('-p', 'adl')).toMatchObject({ status: 0, stdout: `wrote ${join('src', 'clc-env.d.ts')}\n`, stderr: '' });
  const written = project.read('src/clc-env.d.ts');
  expect(written).toContain('out: Int32Array');
  await BUNDLERS.rollup.build(project, { platform: 'adl' });
  expect([project.read('src/clc-env.d.ts'), existsSync(project.path('clc-env.d.ts'))]).toEqual([written, false]);
  expect(types('-p', 'adl', '-o', 'main.js/x.d.ts')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: cannot write the types: .*\n$/),
  });

  project.write('other.ts', "import './absent.cl';");
  const { status, stderr } = types();
  expect(status).toBe(1);
  expect(stderr).toMatch(/^other\.ts: warning: cannot find '\.\/absent\.cl'\nsrc.value\.cl: error: no platform is set/);
  expect(project.read('src/clc-env.d.ts')).toBe(written);
});

test('a file that someone wrote is never replaced by types', async () => {
  const project = createProject({
    'clc-env.d.ts': '/// <reference types="unplugin-clc/client" />',
    'value.cl': storing(1),
    'main.js': "export { default } from './value.cl?platform=adl';",
  });
  expect(await BUNDLERS.rollup.build(project)).toEqual({ warnings: [expect.stringContaining('was not generated')] });
  expect(project.read('clc-env.d.ts')).toContain('reference types');
});

test('the scanner finds every form of import, and nothing else', () => {
  const project = createProject({
    'all.ts': `
      import a from './a.cl';
      import {
        b,
      } from "./b.cl?platform=adl";
      export * from './c.spv?entry=c';
      import './d.cl';
      const e = await import(/* webpackChunkName: "e" */ \`./e.cl?nir\`);
      const f = require('./f.cl');
      // import g from './g.cl';
      /**
       * import h from './h.cl';
       */
      /* import l from './l.cl'; */ run(); // import m from './m.cl';
      const n = "import n from './n.cl'", o = /import 'o.cl'/, p = Array.from('./p.cl'), q = \`
        import q from './q.cl';\`;
      import i from './i.cl?raw';
      const j = './j.cl', k = import(\`./\${j}.cl\`);`,
    'page.tsx': "const text = <p>Don't import './r.cl'</p>;\nimport './s.cl';",
    'page.vue': `<!-- <script>import './t.cl'</script> --><p>\` import './u.cl'</p><script generic="A<B>">import './v.cl'</script>`,
    'page.astro': "---\nimport './w.cl';\n---\nimport './x.cl'",
    'nested/package.json': {},
    'nested/unused.ts': "import './y.cl';",
    'dist/built.js': "import './z.cl';",
  });
  const found = ['./a.cl', './b.cl?platform=adl', './c.spv?entry=c', './d.cl', './e.cl?nir', './f.cl'];
  const { imports } = new ImportScanner(project.root).scan();
  expect(imports.map(({ specifier }) => specifier)).toEqual([...found, './w.cl', './s.cl', './v.cl']);
});

test('a script that is saved as UTF-16 is scanned like any other', () => {
  const project = createProject({ 'main.ts': '' });
  writeFileSync(join(project.root, 'main.ts'), "\ufeffimport './é.cl';\r\n", 'utf16le');
  expect(new ImportScanner(project.root).scan().imports.map(({ specifier }) => specifier)).toEqual(['./é.cl']);
});
