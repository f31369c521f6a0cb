import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile, inspect } from '../../src/entries/index.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { CORPUS } from '../support/corpus.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const FILES = {
  'load.h': 'float load(global const float *x, int i) {\n  return x[i];\n}\n',
  'tune.cl': `#include "load.h"
kernel void strided(global float *y, global const float *x, int stride) {
  local float tile[4096];
  int l = get_local_id(0);
  float value = load(x, l * stride);
  tile[l * stride] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[l] = tile[0];
}
kernel void indexed(global float *y, int n) {
  float p[200] = {0};
  p[n] = 1;
  y[0] = p[n + get_global_id(0)];
}
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void small(global int *y) {
  y[get_global_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
}`,
};

const options = { files: [join(writeTree(tempFolder(), FILES), 'tune.cl')], simd: 16, cache: false };

describe.each([
  ['adl', 'mesa'],
  ['bmg', 'zebin'],
])('a profile on %s with abi=%s', async (platform, abi) => {
  const { strided } = (await compile({ ...options, platform, abi, entry: 'strided', debug: true })).kernels;
  const buffers = { y: new Float32Array(64), x: new Float32Array(4096) };
  const run = (stride, more) =>
    dispatch(strided, { global: [64], args: { ...buffers, stride }, profile: true, ...more });
  const lineOf = ({ profile }, file, line) => profile.lines.find((each) => each.file === file && each.line === line);

  test('adds up to the counts of a launch without one', () => {
    const { profile, ...counts } = run(1);
    expect(counts).toEqual(run(1, { profile: false }));
    for (const rows of [profile.lines, profile.instructions]) {
      const sum = (key) => rows.reduce((all, row) => all + row[key], 0);
      expect(['instructions', 'slots', 'cycles'].map(sum)).toEqual([counts.instructions, counts.slots, counts.cycles]);
      expect(sum('stalls')).toBe(counts.cycles - counts.slots);
    }
  });

  test.each([
    [0, 1, 0],
    [1, 1, 0],
    [2, 2, 1],
    [17, 16, 0],
    [64, 16, 15],
  ])('with a stride of %i, each message touches %i cache lines and has %i conflicts', (stride, lines, conflicts) => {
    for (const result of [run(stride), run(stride, { seed: 1 })]) {
      expect(lineOf(result, 'load.h', 2)).toMatchObject({ globalAccesses: 4, cacheLines: 4 * lines });
      expect(lineOf(result, 'tune.cl', 6)).toMatchObject({ sharedAccesses: 4, bankConflicts: 4 * conflicts });
    }
  });

  test('the line that needs a load stalls for it', () => {
    expect(lineOf(run(1), 'tune.cl', 6).stalls).toBeGreaterThan(4 * 100);
  });
});

test('inspect says what limits occupancy, and where an array is kept in scratch', async () => {
  const { kernels, warnings } = await inspect({ ...options, platform: 'adl' });
  expect(kernels.strided.stats).toMatchObject({
    sharedBytes: 16384,
    scratchBytes: 0,
    occupancy: { threads: 64, maxThreads: 112, limitedBy: 'shared memory', groupSize: 256 },
  });
  expect(kernels.indexed.stats).toMatchObject({ scratchBytes: 16384, occupancy: { limitedBy: 'nothing' } });
  expect(kernels.small.stats.occupancy).toMatchObject({ threads: 64, limitedBy: 'barriers' });
  expect(warnings).toMatchObject([{ line: 13, message: expect.stringContaining('private array of 800 bytes') }]);
});

test('spills get a warning with a line, which can be silenced', async () => {
  const { file } = CORPUS.find(({ name }) => name === 'register_pressure');
  const spilling = { files: [file], platform: 'dg2', simd: 32, cache: tempFolder() };
  const [{ line, message }] = (await compile(spilling)).warnings;
  expect(message).toContain('spills registers');
  expect(line).toBeGreaterThan(5);
  expect((await compile({ ...spilling, scratchWarnings: false })).warnings).toEqual([]);
});

test('the global ids of a zebin kernel must fit in 32 bits', async () => {
  const [mesa, zebin] = await Promise.all(
    ['mesa', 'zebin'].map((abi) => compile({ ...options, platform: 'adl', abi, entry: 'strided' })),
  );
  const args = { y: new Float32Array(64), x: new Float32Array(1), stride: 0 };
  const launch = (first) => ({ global: [64, 1], offset: [first, 0], args });
  expect(() => dispatch(zebin.kernels.strided, launch(2 ** 32 - 63))).toThrow('more than 2^32');
  expect(dispatch(zebin.kernels.strided, launch(2 ** 32 - 64)).threads).toBe(4);
  expect(dispatch(mesa.kernels.strided, launch(2 ** 32 - 63)).threads).toBe(4);
});
