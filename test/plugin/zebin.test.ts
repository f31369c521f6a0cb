import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readZebin } from 'unplugin-clc/sim';
import { expect, test } from 'vitest';
import { runTool, tempFolder } from '../support/oracle.ts';
import { BUNDLERS } from './bundlers.ts';
import { createProject, importText, resultOf, storing, typeErrors } from './fixture.ts';

const OPS = storing(1, 'one') + storing(2, 'two');

test.each(['vite', 'webpack', 'esbuild'])('an app that %s bundles runs a zebin without this package', async (name) => {
  const project = createProject({
    'ops.cl': OPS,
    'main.js': `import { dispatch } from 'unplugin-clc/sim';
      import { one, two } from './ops.cl?platform=adl,dg2&abi=zebin&emit=source';
      const out = new Int32Array(1);
      for (const [kernel, platform] of [[one, 'adl'], [two, 'dg2']]) {
        dispatch(kernel, { global: [1], args: { out }, platform });
        console.log(kernel.platform, kernel.abi, String(out[0]), String(kernel.source.includes('two(')));
      }`,
  });
  expect((await BUNDLERS[name].build(project)).error).toBeUndefined();
  expect(readdirSync(project.path('out')).sort()).toEqual(['adl_dg2_clc_ops.h', 'main.js']);
  const shipped = join(tempFolder(), 'app.mjs');
  cpSync(project.path('out/main.js'), shipped);
  expect(runTool(process.execPath, [shipped]).stdout).toBe('adl,dg2 zebin 1 true\nadl,dg2 zebin 2 true\n');
});

test('the kernels of a module share one zebin; a query, an option and a config file all choose the ABI', async () => {
  const project = createProject({
    'clc.config.json': { abi: 'zebin', platform: 'mtl' },
    'ops.cl': OPS,
    'main.js': `export * as all from './ops.cl';
      export { default as alone } from './ops.cl?entry=two&emit=asm,spirv,header&largeBuffers';
      export { default as mesa } from './ops.cl?entry=two&abi=mesa';`,
  });
  expect(await BUNDLERS.rollup.build(project)).toEqual({ warnings: [] });
  const { all, alone, mesa } = await importText(project.read('out/main.js'));
  expect([all.one, all.two, alone, mesa].map(resultOf)).toEqual([1, 2, 2, 2]);
  expect(all.one.zebin).toBe(all.two.zebin);
  expect(Object.keys(all.one)).toEqual(['name', 'platform', 'abi', 'zebin', 'args']);
  expect([all.one, alone].map(({ zebin }) => Object.keys(readZebin(zebin, 'mtl')))).toEqual([['one', 'two'], ['two']]);
  expect(alone).toMatchObject({ asm: expect.stringContaining('send'), header: project.read('out/mtl_clc_two.h') });
  expect(mesa).toHaveProperty('progData');

  await BUNDLERS.rollup.build(project, { abi: 'mesa', headers: false });
  expect((await importText(project.read('out/main.js'))).all.one).toHaveProperty('progData');
});

test.each([
  ['platform=adl,dg2', /is for one platform; .* use abi=zebin/],
  ['platform=adl,&abi=zebin', /platform\[1\] must be/],
  ['platform=adl&abi=elf', /abi must be one of mesa, zebin/],
  ['platform=adl&abi=zebin&emit=nir', /has no NIR/],
  ['platform=bmg&abi=mesa', /bmg has no abi=mesa, .*; use abi=zebin/],
])('%s is refused', async (query, message) => {
  const project = createProject({ 'ops.cl': OPS, 'main.js': `import './ops.cl?${query}';` });
  expect((await BUNDLERS.rollup.build(project)).error).toMatch(message);
});

test('a zebin has exact types, in an import and in the API', async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'preserve',
    target: 'es2022',
    types: ['unplugin-clc/client'],
  };
  const project = createProject({
    'tsconfig.json': { compilerOptions },
    'copy.cl': `kernel void copy(read_only image2d_t from, sampler_t how, global float4 *to) {
      *to = read_imagef(from, how, (float2)0);
    }`,
    'main.js': "import './copy.cl?platform=adl,dg2&abi=zebin&emit=source';",
    'uses.ts': `import { type AbiName, compile, inspect, type ZebinKernel } from 'unplugin-clc';
      import { openDevice } from 'unplugin-clc/device';
      import { dispatch } from 'unplugin-clc/sim';
      import untyped from './absent.cl?platform=adl&abi=zebin';
      import copy from './copy.cl?platform=adl,dg2&abi=zebin&emit=source';

      [copy, untyped, copy.source, copy.sourceOptions] satisfies [ZebinKernel, ZebinKernel, string, string];
      // @ts-expect-error: only Mesa's ABI has it
      copy.progData;
      const from = { pixels: new Uint8Array(4), size: [1, 1], order: 'rgba', type: 'unormInt8' } as const;
      const args = { from, how: { normalized: false, addressing: 'clamp', filter: 'linear' }, to: new Float32Array(4) } as const;
      const global = [1];
      dispatch(copy, { global, args: { ...args, from: new ImageData(1, 1) } });
      (await openDevice()).dispatch(copy, { global, args });
      // @ts-expect-error: a 2D image has two sizes
      dispatch(copy, { global, args: { ...args, from: { ...from, size: [1] } } });
      // @ts-expect-error: no such filter
      (await openDevice()).dispatch(copy, { global, args: { ...args, how: { ...args.how, filter: 'cubic' } } });

      const files = ['copy.cl'];
      (await compile({ files, platform: 'adl', abi: 'zebin' })).kernels.copy.zebin;
      (await inspect({ files, platform: 'bmg' })).kernels.copy.kernel.zebin;
      (await compile({ files, platform: 'adl' })).kernels.copy.progData;
      // @ts-expect-error: it may be either
      (await compile({ files, platform: 'adl', abi: 'mesa' as AbiName })).kernels.copy.progData;`,
  });
  expect((await BUNDLERS.rollup.build(project)).error).toBeUndefined();
  expect(typeErrors(project)).toBe('');
});
