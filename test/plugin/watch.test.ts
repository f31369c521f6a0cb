import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUNDLERS } from './bundlers.ts';
import { createProject, eventQueue, importText, resultOf, storing } from './fixture.ts';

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
  const fails = (pattern) => (build) => pattern.test(build.error);
  const gives = (value) => async (build) => build.code && resultOf((await importText(build.code)).default) === value;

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
