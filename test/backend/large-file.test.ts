import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile } from '../../src/entries/index.ts';
import { dispatch, readZebin } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { igaKnows, reread } from '../support/iga.ts';
import { ocloc } from '../support/ocloc.ts';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const VALUES = 144;
const FLAG = '-cl-intel-256-GRF-per-thread';
const each = (statement) => Array.from({ length: VALUES / 16 }, (_, i) => statement(i)).join('\n');
const BODY = `(global uint16 *data, int rounds) {
  data += ${VALUES / 16} * get_global_id(0);
  ${each((i) => `uint16 v${i} = data[${i}];`)}
  for (int round = 0; round < rounds; round++) {
    ${each((i) => `v${i} += v${(i + 1) % (VALUES / 16)};`)}
  }
  ${each((i) => `data[${i}] = v${i};`)}
}`;
const folder = writeTree(tempFolder(), {
  'crowded.cl': `kernel void crowded${BODY}`,
  'whole.cl': `__attribute__((reqd_work_group_size(1024, 1, 1), intel_reqd_sub_group_size(16))) kernel void crowded${BODY}`,
  'small.cl': `kernel void small(global int *out) {
    #ifdef cl_intel_subgroup_matrix_multiply_accumulate
    *out = 1;
    #endif
  }`,
});
const file = join(folder, 'crowded.cl');
const { module } = await compileToSpirv({ files: [file] });

const registersOf = ({ zebin }) =>
  Number(
    Buffer.from(zebin)
      .toString('latin1')
      .match(/grf_count: +(\d+)/)[1],
  );

function check(kernel, items = 32) {
  const data = Uint32Array.from({ length: items * VALUES }, (_, i) => i * i);
  const expected = data.slice();
  for (let round = 0; round < 2; round++)
    for (let i = 0; i < data.length; i++) expected[i] += expected[i - (i % VALUES) + ((i + 16) % VALUES)];
  dispatch(kernel, { global: [items], local: [items], args: [{ buffer: data }, { bytes: Int32Array.of(2) }] });
  expect(data).toEqual(expected);
}

describe.each(['dg2', 'bmg'])('%s', (platform) => {
  const kernel = compileFor(module, 'crowded', platform, { abi: 'zebin', validate: true });

  test('a kernel that would spill gets 256 registers, and groups of at most 512', () => {
    expect([registersOf(kernel), kernel.stats.spills]).toEqual([256, 0]);
    check(kernel, 512);
    expect(() => check(kernel, 528)).toThrow('a work-group of 528 items is too large');
  });

  (igaKnows(platform) ? oracleTest.bind(null, ['iga64', 'ocloc']) : test.skip)("Intel's tools agree", () => {
    check(reread(kernel));
    const { crowded } = readZebin(ocloc(file, platform, [FLAG]), platform);
    expect(registersOf(crowded)).toBe(256);
    check(crowded);
  });
});

test.each([
  ['dg2', { abi: 'mesa' }],
  ['mtl', { abi: 'zebin' }],
  ['bmg', { largeFile: false }],
])('on %s with %j it spills', (platform, options) => {
  expect(compileFor(module, 'crowded', platform, options).stats.spills).toBeGreaterThan(0);
});

test('a kernel whose group needs every thread keeps 128 registers, and cannot be given more', async () => {
  const whole = (await compileToSpirv({ files: [join(folder, 'whole.cl')] })).module;
  expect(registersOf(compileFor(whole, 'crowded', 'bmg'))).toBe(128);
  expect(() => compileFor(whole, 'crowded', 'bmg', { largeFile: true })).toThrow('at most 32 with 256 registers');
});

test.each([
  ['bmg', 256, 0, 1],
  ['mtl', 128, 1, 0],
])("Intel's option, and the macro of the matrix unit, on %s", async (platform, registers, warnings, hasMacro) => {
  const result = await compile({
    files: [join(folder, 'small.cl')],
    platform,
    abi: 'zebin',
    flags: [FLAG],
    cache: false,
  });
  const out = new Int32Array(1);
  dispatch(result.kernels.small, { global: [1], args: { out } });
  expect([registersOf(result.kernels.small), result.warnings.length, out[0]]).toEqual([registers, warnings, hasMacro]);
});
