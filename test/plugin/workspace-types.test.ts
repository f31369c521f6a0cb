import { cpSync, symlinkSync } from 'node:fs';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { aliasDeclarations } from '../../src/output/type-aliases.ts';
import { runBin } from '../support/built-package.ts';
import { BUNDLERS, viteConfig } from './bundlers.ts';
import { CACHE, createProject, editUntil, storing, typeErrors } from './fixture.ts';

const OPTIONS = { strict: true, module: 'preserve', lib: ['es2022'], types: [] };
const CHECK_ONLY = { compilerOptions: { ...OPTIONS, noEmit: true } };

function siblings() {
  const project = createProject({
    '../fx/package.json': { name: 'fx', type: 'module', exports: './src/index.ts' },
    '../fx/src/index.ts': "export * from './kernels.js';",
    '../fx/src/kernels.ts': "export { default as fill } from './fill.cl?platform=adl';",
    '../fx/src/fill.cl': storing(1, 'fill'),
    '../fx/src/unused.test.ts': "import './broken.cl';",
    '../shared/index.ts': "export { default as clear } from './clear.cl?platform=adl';",
    '../shared/clear.cl': storing(0, 'clear'),
    'tsconfig.json': CHECK_ONLY,
    'main.js': "export { default } from '../fx/src/fill.cl?platform=adl';",
    'use.ts': `import { fill } from 'fx';
      import { clear } from '../shared';
      [fill.name, clear.name] satisfies ['fill', 'clear'];
      // @ts-expect-error: the type is not any
      fill.nothing;`,
  });
  symlinkSync(project.path('../fx'), project.path('node_modules/fx'), 'junction');
  return project;
}

test("an app's types cover the kernels that it reaches in sibling packages", async () => {
  const project = siblings();
  expect(await BUNDLERS.esbuild.build(project)).toEqual({ warnings: [] });
  expect(typeErrors(project)).toBe('');
  expect(project.read('clc-env.d.ts')).not.toContain('broken');
});

test('a dev server keeps those types current, though no page has loaded them', async () => {
  const project = siblings();
  const server = await createServer(viteConfig(project, {}, { server: { middlewareMode: true, ws: false } }));
  onTestFinished(() => server.close());
  const typesHold = (text) => () =>
    expect.poll(() => project.read('clc-env.d.ts'), { timeout: 100_000 }).toContain(text);
  await typesHold('fill.cl')();
  await editUntil(() => project.write('../fx/src/fill.cl', storing(1, 'renamed')), typesHold('"renamed"'));
  await editUntil(() => project.write('../shared/index.ts', "import './clear.cl?platform=dg2';"), typesHold('=dg2'));
});

test('a library publishes exact types to a consumer that does not have this package', () => {
  const library = createProject({
    'clc.config.json': { platform: 'adl', kernels: 'src/fill.cl', outputs: ['module', 'types'], cache: CACHE },
    'tsconfig.json': {
      compilerOptions: { ...OPTIONS, declaration: true, rootDir: 'src', outDir: 'dist' },
      include: ['src'],
    },
    'src/fill.cl': storing(1, 'fill'),
    'src/clc-env.d.ts': '',
    'src/index.ts': `import kernel from './fill.cl?platform=dg2';
      export const bundled = kernel;
      export { default as generated } from '../generated/fill.adl.js';`,
    '../consumer/tsconfig.json': CHECK_ONLY,
    '../consumer/node_modules/lib/package.json': { name: 'lib', type: 'module', exports: './dist/index.js' },
    '../consumer/main.ts': `import { bundled, generated } from 'lib';
      type Args<K extends { '~types'?: { args: unknown } }> = NonNullable<K['~types']>['args'];
      [bundled.code, generated.code, bundled.progData.progMask] satisfies [Uint8Array, Uint8Array, number];
      ({ out: new Int32Array(1) }) satisfies Args<typeof bundled> & Args<typeof generated>;
      // @ts-expect-error
      ({ out: new Float32Array(1) }) satisfies Args<typeof bundled>;
      // @ts-expect-error
      ({ out: new Float32Array(1) }) satisfies Args<typeof generated>;`,
  });
  for (const command of ['generate', 'types']) expect(runBin('clc', command, { cwd: library.root }).status).toBe(0);
  expect(typeErrors(library)).toBe('');
  for (const folder of ['dist', 'generated']) {
    cpSync(library.path(folder), library.path(`../consumer/node_modules/lib/${folder}`), { recursive: true });
  }
  expect(typeErrors(library, '-p', '../consumer')).toBe('');
});

test("the types that generated declarations spell out are the package's own", () => {
  const pairs = {
    Library: 'clc.Library',
    MesaKernel: "Omit<clc.Kernel, 'name' | 'nir'>",
    ZebinKernel: "Omit<clc.ZebinKernel, 'name'>",
    'Required<KernelArg>': 'Required<clc.KernelArg>',
    ImagePixels: "Omit<clc.Image, 'size'>",
    ImageDataLike: 'clc.ImageDataLike',
    Sampler: 'clc.Sampler',
  };
  const checks = Object.entries(pairs).map(([ours, theirs]) => `(a: ${ours}, b: ${theirs}) => { a = b; b = a; };`);
  const project = createProject({
    'tsconfig.json': { compilerOptions: { ...CHECK_ONLY.compilerOptions, skipLibCheck: true } },
    'same.ts': ["import type * as clc from 'unplugin-clc';", ...aliasDeclarations(checks), ...checks].join('\n'),
  });
  expect(typeErrors(project)).toBe('');
});
