import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { loadOpenCl } from '../../src/device/opencl/load-opencl.ts';
import { openDevice } from '../../src/entries/device.ts';
import { compile } from '../../src/entries/index.ts';
import { oracleTest } from '../support/oracle.ts';
import { POCL, POCL_ENV } from './hosts.ts';

Object.assign(process.env, POCL_ENV);

/** Counts the driver's objects that have been made and not yet released. */
async function countObjects() {
  const cl = await loadOpenCl();
  const counts = { live: 0, builds: 0 };
  const onCall = (name, count) => {
    const { [name]: real } = cl;
    const counting =
      (call) =>
      (...args) => {
        count();
        return call(...args);
      };
    cl[name] = Object.assign(counting(real), { later: counting(real.later) });
  };
  for (const name of Object.keys(cl)) {
    if (/^Create|NDRange/.test(name)) onCall(name, () => counts.live++);
    if (name.startsWith('Release')) onCall(name, () => counts.live--);
  }
  onCall('BuildProgram', () => counts.builds++);
  return counts;
}

oracleTest(
  POCL.needs,
  'a program is built once, launches leave nothing behind, and close releases the rest',
  async () => {
    const files = [fileURLToPath(new URL('kernels.cl', import.meta.url))];
    const { saxpy, fixed } = (await compile({ files, platform: 'adl', abi: 'zebin', emit: 'source', cache: false }))
      .kernels;
    const counts = await countObjects();
    const gpu = await openDevice();
    const [x, y] = [gpu.buffer(Float32Array.of(1)), new Float32Array(1)];
    const add = (launch = {}) => gpu.dispatch(structuredClone(saxpy), { global: [1], args: { a: 1, x, y }, ...launch });
    await Promise.all([add(), add(), gpu.dispatch(fixed, { global: [4], args: { out: new Uint32Array(1) } })]);
    const settled = counts.live;
    for (let i = 0; i < 100; i++) await add();
    await expect(add({ global: [1 << 20], local: [1 << 20] })).rejects.toThrow('at most');
    expect([y[0], counts]).toEqual([102, { live: settled, builds: 1 }]);
    await gpu.close();
    expect(counts.live).toBe(0);
  },
);
