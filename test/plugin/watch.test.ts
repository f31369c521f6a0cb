import { readdirSync, rmSync } from 'node:fs';
import { onProgress } from 'unplugin-clc';
import { expect, onTestFinished, test } from 'vitest';
import { BUNDLERS } from './bundlers.ts';
import { createProject, eventQueue, importText, resultOf, storing } from './fixture.ts';

const fails = (pattern) => (build) => pattern.test(build.error);
const gives = (value) => async (build) => build.code && resultOf((await importText(build.code)).default) === value;

test.concurrent.each(Object.keys(BUNDLERS))('%s follows every kind of edit in watch mode', async (name) => {
  const kernel = (term) => `#include "outer.h"\nint linked(void);\n${storing(`${term} + INNER + linked() + OPTION`)}`;
  const project = createProject({
    'outer.h': '#include "not/yet/inner.h"',
    'linked.cl': 'int linked(void) { return 100; }',
    'value.cl': kernel(1),
    'clc.config.json': '{ "D": "OPTION=1000" }',
    'main.js': "export { default } from './value.cl?platform=adl&link=./linked.cl';",
  });
  const builds = eventQueue();
  const stop = await BUNDLERS[name].watch(project, {}, (outcome) => {
    builds.push(outcome.error ? outcome : { code: project.read('out/main.js') });
  });

  try {
    await builds.until(fails(/inner\.h' file not found/));
    await builds.until(gives(1111), () => project.write('not/yet/inner.h', '#define INNER 10'));
    await builds.until(gives(1112), () => project.write('value.cl', kernel(2)));
    await builds.until(gives(1212), () => project.write('linked.cl', 'int linked(void) { return 200; }'));
    await builds.until(fails(/inner\.h:1/), () => project.write('not/yet/inner.h', '#error broken'));
    await builds.until(gives(1222), () => project.write('not/yet/inner.h', '#define INNER 20'));
    await builds.until(gives(2222), () => project.write('clc.config.json', '{ "D": "OPTION=2000" }'));
    await builds.until(fails(/file not found/), () => rmSync(project.path('not/yet/inner.h'), { force: true }));
    await builds.until(gives(2212), () => project.write('not/yet/inner.h', '#define INNER 10'));
    expect(project.read('out/gfx12_clc_value.h')).toContain('struct brw_kernel');
  } finally {
    await stop();
  }
});

test.each(['vite', 'rollup', 'webpack'])('%s compiles again only what includes an edited header', async (name) => {
  const project = createProject({
    'n.h': '#define N 1',
    'near.cl': `#include "n.h"\n${storing('N', 'near')}`,
    'far.cl': storing(7, 'far'),
    'main.js': "export { default } from './near.cl?platform=adl';\nexport { far } from './far.cl?platform=adl';",
  });
  const builds = eventQueue();
  const onBuild = ({ error }) => builds.push(error ? {} : { code: project.read('out/main.js') });
  onTestFinished(await BUNDLERS[name].watch(project, { cache: project.path('../cache') }, onBuild));
  await builds.until(gives(1));

  const steps = new Set();
  onTestFinished(onProgress(({ label }) => steps.add(label)));
  await builds.until(gives(2), () => project.write('n.h', '#define N 2'));
  expect([...steps]).toEqual(['near.cl', 'near for adl']);
});

test("vite follows the header of a worker's kernel, and keeps its C header when only the page changes", async () => {
  const page = (text) =>
    `export const start = () => new Worker(new URL('./worker.js', import.meta.url), { name: '${text}' });`;
  const project = createProject({
    'value.cl': `#include "n.h"\n${storing('N')}`,
    'n.h': '#define N 1',
    'worker.js': "import kernel from './value.cl?platform=adl';\nglobalThis.workerKernel = kernel;",
    'main.js': page('first'),
  });
  const builds = eventQueue();
  const onBuild = ({ error }) => {
    if (error) return;
    const main = project.read('out/main.js');
    builds.push({
      main,
      worker: project.read(`out/${main.match(/assets\/[^"`]+/)}`),
      files: readdirSync(project.path('out')),
    });
  };
  onTestFinished(await BUNDLERS.vite.watch(project, {}, onBuild));
  const workerGives =
    (value) =>
    async ({ worker }) => {
      await importText(worker);
      return resultOf(globalThis.workerKernel) === value;
    };
  await builds.until(workerGives(1));
  await builds.until(workerGives(2), () => project.write('n.h', '#define N 2'));
  const { files } = await builds.until(
    ({ main }) => main.includes('second'),
    () => project.write('main.js', page('second')),
  );
  expect(files).toContain('gfx12_clc_value.h');
});
