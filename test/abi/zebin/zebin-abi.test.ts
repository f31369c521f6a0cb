import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { writeZebin } from '../../../src/abi/zebin/write-zebin.ts';
import { ZEBIN_ABI } from '../../../src/abi/zebin/zebin-abi.ts';
import { dispatch, readZebin } from '../../../src/entries/sim.ts';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { compileKernel } from '../../../src/pipeline/compile-kernel.ts';
import { compileFor } from '../../support/compile.ts';
import { oracleTest, tempFolder } from '../../support/oracle.ts';
import { runTool } from '../../support/tools.ts';

const file = fileURLToPath(new URL('kernels.cl', import.meta.url));
const { module } = await compileToSpirv({
  files: [file],
  flags: ['-cl-std=CL2.0'],
  fp64: false,
  runtimeFeatures: true,
});

const product = (sizes) => sizes.reduce((all, size) => all * size);
const coordinatesOf = (index, sizes) =>
  sizes.map((size, axis) => Math.floor(index / product([1, ...sizes.slice(0, axis)])) % size);
const packed = ([x, y, z]) => x | (y << 8) | (z << 16);
const binariesFor = (platform, names) =>
  names.map((name) => compileKernel(module, name, { target: targetFor(platform), abi: ZEBIN_ABI }).binary);

describe.each(['adl', 'dg2'])('on %s', (platform) => {
  const compile = (name, simd) => compileFor(module, name, platform, { abi: 'zebin', simd, validate: true });

  // On dg2 the hardware makes the ids of the first size, and the kernel loads those of the others.
  test.each([8, 16, 32])('ids are right at SIMD%i, whoever makes them', (simd) => {
    const [ids, subgroups] = [compile('ids', simd), compile('subgroups', simd)];
    for (const local of [
      [8, 4, 3],
      [5, 4, 2],
      [3, 7, 3],
    ]) {
      const [global, offset] = [local.map((size) => 2 * size), [1, 20, 30]];
      const out = new Uint32Array(4 * product(global));
      dispatch(ids, { global, local, offset, args: { out } });
      const expected = Array.from({ length: product(global) }, (_, index) => {
        const item = coordinatesOf(index, global);
        const [x, y, z] = item.map((id, axis) => id % local[axis]);
        return [
          packed([x, y, z]),
          packed(item.map((id, axis) => id + offset[axis])),
          x + local[0] * (y + local[1] * z),
          0x302,
        ];
      });
      expect([...out]).toEqual(expected.flat());

      dispatch(subgroups, { global: local, local, args: { out } });
      expect([...out.subarray(0, product(local))]).toEqual([...Array(product(local)).keys()]);
    }
  });

  test("local arguments lie beside the kernel's own shared memory", () => {
    const out = new Int32Array(5);
    dispatch(compile('both_shared'), {
      global: [5],
      local: [5],
      args: { out, bytes: { local: 5 }, vectors: { local: 80 } },
    });
    expect([...out]).toEqual([0x15190f05, 0x01180e04, 0x15170d03, 0x01160c02, 0x15150b01]);
  });

  test('values of every size arrive', () => {
    const out = new BigInt64Array(6);
    const d = { tag: 4, wide: -(2n ** 40n), list: [5, 6, 7, 8, 9] };
    dispatch(compile('values'), { global: [1], args: { a: -1, unread: 0, b: -300, out, c: [1, 2, 3], d, index: 4 } });
    expect([...out]).toEqual([-1n, -300n, 3n, 4n, -(2n ** 40n), 9n]);
  });

  test('the kernels of one file each find their constants', () => {
    const kernels = readZebin(writeZebin([binariesFor(platform, ['square', 'null', 'nothing'])]), platform);
    const io = Int32Array.of(2);
    for (const name of ['square', 'null']) dispatch(kernels[name], { global: [1], args: { io } });
    expect(io[0]).toBe(11);
    expect(dispatch(kernels.nothing, { global: [1], args: {} }).threads).toBe(1);
  });

  oracleTest('ocloc', 'ocloc accepts the file, and not a damaged one', () => {
    const path = join(tempFolder(), 'kernels.zebin');
    const zebin = Buffer.from(writeZebin([binariesFor(platform, ['ids', 'both_shared', 'values', 'null', 'nothing'])]));
    writeFileSync(path, zebin);
    expect(runTool('ocloc', ['validate', '-file', path]).stdout).toMatch(/Binary is VALID/);
    zebin.write('xx', zebin.indexOf('arg_byvalue'));
    writeFileSync(path, zebin);
    expect(() => runTool('ocloc', ['validate', '-file', path])).toThrow(/INVALID/);
  });
});

test('on Xe2 a kernel without buffers derives its ids, which the runtime would tile wrongly', () => {
  const asksForIds = (name) => binariesFor('bmg', [name])[0].payload.per_thread_payload_arguments.length > 0;
  expect(['ids', 'ids_in_image'].map(asksForIds)).toEqual([true, false]);
});

test('an archive holds code for each platform', () => {
  const zebin = writeZebin(['adl', 'dg2'].map((platform) => binariesFor(platform, ['square'])));
  for (const platform of ['adl', 'dg2']) {
    const io = Int32Array.of(7);
    dispatch(readZebin(zebin, platform).square, { global: [1], args: { io } });
    expect(io[0]).toBe(49);
  }
  expect(() => readZebin(zebin, 'mtl')).toThrow(/no code for mtl/);
});
