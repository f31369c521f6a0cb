/** An app that has the launcher in its bundle, and at most koffi beside it. */

import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/support/package-file.ts';
import { binPath } from '../support/built-package.ts';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { POCL, POCL_ENV } from './hosts.ts';

const APP = `import { openDevice } from 'unplugin-clc/device';
  import { dispatch } from 'unplugin-clc/sim';
  import { spin } from './kernels.cl?platform=adl&abi=zebin&emit=source';
  const out = Uint32Array.of(2);
  dispatch(spin, { global: [1], args: { out, rounds: 1 } });
  const gpu = await openDevice();
  const { ran } = await gpu.dispatch(spin, { global: [1], args: { out, rounds: 2 } });
  console.log(ran, out[0]);`;

let bundle: string;

beforeAll(async () => {
  const { default: clc } = await import(binPath('esbuild'));
  const { outputFiles } = await build({
    stdin: { contents: APP, resolveDir: packageFile('test/device') },
    ...{ bundle: true, format: 'esm', platform: 'node', write: false },
    plugins: [clc({ dts: false, cache: false })],
  });
  bundle = outputFiles[0].text;
});

function runApp({ hasKoffi = true, ...env }) {
  const cwd = writeTree(tempFolder(), { 'app.mjs': bundle });
  mkdirSync(join(cwd, 'node_modules'));
  if (hasKoffi) symlinkSync(packageFile('node_modules/koffi'), join(cwd, 'node_modules/koffi'));
  return spawnSync(process.execPath, ['app.mjs'], { cwd, encoding: 'utf8', env: { ...process.env, ...env } });
}

oracleTest(POCL.needs, 'it runs without the package and without clang', () => {
  expect(runApp(POCL_ENV)).toMatchObject({ stderr: '', stdout: 'source 257\n', status: 0 });
  expect(bundle).not.toContain('yowasp');
});

test('without koffi or a loader, the error says what to install', () => {
  expect(runApp({ hasKoffi: false }).stderr).toMatch(/DeviceError: .*npm install koffi/);
  expect(runApp({ CLC_OPENCL_LIBRARY: 'absent' }).stderr).toMatch(/DeviceError: .*absent did not load; install/);
});

oracleTest(POCL.needs, 'without a driver, the error says what to install', () => {
  expect(runApp({ OCL_ICD_VENDORS: tempFolder() }).stderr).toMatch(/DeviceError: .*CL_DEVICE_NOT_FOUND.*; install/);
});
