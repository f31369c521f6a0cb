import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { compile } from '../../src/entries/index.ts';
import { packageFile } from '../../src/support/package-file.ts';
import { node, virtualGpu } from '../device/hosts.ts';
import { range } from '../middle/spirv-to-nir/kernels.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';

const adl = virtualGpu('adl');

oracleTest(adl.needs, "the command's streams and status are passed on", () => {
  const result = adl.run(['sh', '-c', 'cat; echo "$0" >&2; exit 3', '--current; $HOME'], { input: 'in' });
  expect(result).toMatchObject({ stdout: 'in', stderr: '--current; $HOME\n', status: 3 });
  expect(virtualGpu('bmg').run(['true'])).toMatchObject({ stderr: 'vgpu: bmg needs --current\n', status: 2 });
});

oracleTest(adl.needs, 'a kernel that leaves its memory ends the process, with the reason', () => {
  const script = `import { compile } from 'unplugin-clc';
    import { openDevice } from 'unplugin-clc/device';
    const { kernels } = await compile({ files: ['test/device/kernels.cl'], entry: 'spin', platform: 'adl', abi: 'zebin' });
    await (await openDevice()).dispatch(kernels.spin, { global: [1], args: { out: null, rounds: 1 } });`;
  const { status, stderr } = adl.run([process.execPath, '--input-type=module', '-e', script]);
  expect(stderr).toMatch(/^vgpu: out of bounds.*\n {2}at offset/);
  expect(status).toBe(70);
});

/** Between them: scratch, constants, shared memory of both kinds, and all that needs zebin. */
const CASES = ['stack_machine', 'crc32', 'bucket_rank', 'bilinear_warp', 'ragged_tiles', 'pool_accounts', 'mesh_debug'];

for (const platform of ['adl', 'dg2']) {
  const gpu = virtualGpu(platform);
  oracleTest(gpu.needs, `Intel's runtime launches our code on ${platform}`, () => {
    const { stdout, stderr } = gpu.run(node('test/device/main.ts', ...CASES));
    expect(stdout + stderr).toMatch(new RegExp(`^${CASES.length} passed, 0 failed, on Intel`));
  });
}

for (const platform of ['adl', 'dg2']) {
  const gpu = virtualGpu(platform);
  oracleTest([...gpu.needs, '/usr/include/CL/cl.h'], `a pointer to bytes may lie anywhere on ${platform}`, async () => {
    const [host, zebin] = ['host', 'k.zebin'].map((name) => join(tempFolder(), name));
    runTool('gcc', [packageFile('test/vgpu/shared-pointers.c'), '-o', host, '-lOpenCL']);
    const files = [packageFile('test/backend/data-movement.cl')];
    const { kernels } = await compile({ files, entry: 'any_alignment', platform, abi: 'zebin', cache: false });
    writeFileSync(zebin, kernels.any_alignment.zebin);
    // biome-ignore format: pairs
    for (const [inStart, outStart] of [[4, 8], [1, 0], [0, 2], [7, 5]]) {
      const from = (i) => (inStart + i) % 251;
      const expected = new Uint8Array(1024);
      expected.set([...range(256, (i) => from(i) + from(i + 515)), ...range(128, (i) => from(258 + 2 * i))], outStart);
      const { stdout, stderr } = gpu.run([host, zebin, String(inStart), String(outStart)]);
      expect(stdout.trim() + stderr).toBe(expected.join(' '));
    }
  });
}
