import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { CACHE, createProject, eventQueue, storing } from './fixture.ts';

const CONFIG = { 'clc.config.json': JSON.stringify({ cache: CACHE }) };

const RUN_KERNEL = `
  import { dispatch } from 'unplugin-clc/sim';
  import kernel from './my kernels/value.cl?platform=adl&D=N=40 + 2';
  const out = new Int32Array(1);
  dispatch(kernel, { global: [1], args: { out } });`;

function runRegistered(source) {
  const project = createProject({
    ...CONFIG,
    'my kernels/value.cl': source,
    'main.js': `${RUN_KERNEL} console.log(out[0]);`,
  });
  return spawnSync(process.execPath, ['--import', 'unplugin-clc/register', 'main.js'], {
    cwd: project.root,
    encoding: 'utf8',
  });
}

test('node --import unplugin-clc/register runs a kernel, shows its warnings, and exits', () => {
  const result = runRegistered(`#warning mind the gap\n${storing('N')}`);
  expect(result).toMatchObject({ status: 0, stdout: '42\n', stderr: expect.stringContaining('warning: mind the gap') });
});

test('node --import unplugin-clc/register shows where a kernel is wrong', () => {
  const { status, stderr } = runRegistered(storing('nothing'));
  expect(status).toBe(1);
  expect(stderr).toMatch(/value\.cl:1:45: error: .*\n1 \| kernel void value/);
});

test('vitest --watch runs a kernel, and again when its header appears, breaks or changes', async () => {
  const project = createProject({
    ...CONFIG,
    'my kernels/value.cl': `#include "extra.h"\n${storing('N + EXTRA')}`,
    'value.test.js': `${RUN_KERNEL} test('runs', () => expect(out[0]).toBe(43));`,
    'vitest.config.js': `
      import clc from 'unplugin-clc/vite';
      const onTestRunEnd = ([file]) => console.log('RUN', file.state(), file.errors()[0]?.message);
      export default { plugins: [clc()], test: { globals: true, pool: 'threads', reporters: [{ onTestRunEnd }] } };`,
  });
  const vitest = spawn(process.execPath, ['node_modules/vitest/vitest.mjs', '--watch'], { cwd: project.root });
  const lines = eventQueue();
  createInterface(vitest.stdout).on('line', lines.push);
  const prints = (pattern) => (line) => pattern.test(line);
  const header = (text) => () => project.write('my kernels/extra.h', text);
  try {
    await lines.until(prints(/RUN failed .*'extra\.h' file not found/));
    await lines.until(prints(/RUN passed/), header('#define EXTRA 1'));
    await lines.until(prints(/RUN failed .*extra\.h:1:2: error: broken/), header('#error broken'));
    await lines.until(prints(/RUN failed undefined/), header('#define EXTRA 2'));
    await lines.until(prints(/RUN passed/), header('#define EXTRA 1'));
    expect(project.read('clc-env.d.ts')).toContain('out: Int32Array');
  } finally {
    vitest.kill();
    await once(vitest, 'exit');
  }
});
