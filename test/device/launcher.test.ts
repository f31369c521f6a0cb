import { expect } from 'vitest';
import { binPath } from '../support/built-package.ts';
import { oracleTest } from '../support/oracle.ts';
import { node, POCL, virtualGpu } from './hosts.ts';

function expectSuccess({ status, stdout, stderr }) {
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const clc = (...args) => [process.execPath, binPath('clc'), ...args];

for (const [name, host, ran] of [
  ['PoCL', POCL, 'source'],
  ['a virtual adl', virtualGpu('adl'), 'zebin'],
]) {
  oracleTest(host.needs, `the launcher on ${name}`, () => {
    expect(expectSuccess(host.run(node('test/device/launcher.suite.ts', ran)))).toMatch(/pass [1-9]/);
  });
}

oracleTest(POCL.needs, 'images and printf from source', () => {
  const cases = ['demosaic', 'audit_log'];
  expect(expectSuccess(POCL.run(node('test/device/main.ts', ...cases)))).toContain('2 passed');
});

const dg2 = virtualGpu('dg2');

oracleTest(dg2.needs, 'clc devices gives the platform, and clc selftest finds no difference', () => {
  expect(expectSuccess(dg2.run(clc('devices')))).toMatch(/^0: Intel.*\n.*\n.*platform=dg2&abi=zebin\n$/);
  expect(expectSuccess(dg2.run(clc('selftest')))).toMatch(/\n[1-9]\d same, 0 differ, 0 fail, 0 skipped\n$/);
});
