import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile } from '../../src/entries/index.ts';
import { dispatch, LaunchError, SimulationError } from '../../src/entries/sim.ts';
import { ALL_CASES, runCase } from '../support/corpus.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { BUGS, HELPERS, INNOCENT } from './checked-kernels.ts';

const kernelText = (name, body) =>
  `kernel void ${name}(global int *y, local int *a, int n) { int l = get_local_id(0), g = get_global_id(0);\n${body}\n}\n`;

const SOURCE = [
  '#include "inc/helpers.h"\n',
  ...Object.entries(BUGS).map(([name, [, , body]]) => kernelText(name, body)),
  ...Object.entries(INNOCENT).map(([name, body]) => kernelText(name, body)),
  kernelText('inHeader', 'int p[4] = {0};\ny[g] = at(p, g);'),
  kernelText('inParameter', 'y[g] = item((Four){{0}}, g);'),
  kernelText('endless', 'while (g != 2 || ((volatile global int *)y)[0]) if (g != 2) break;'),
].join('');

const lineOf = (text) => SOURCE.slice(0, SOURCE.indexOf(text)).split('\n').length;
const launch = (options = {}) => ({
  global: [128],
  local: [64],
  args: { y: new Int32Array(128), a: { local: 256 }, n: 4 },
  check: true,
  ...options,
});

function faultOf(kernel, given = launch()) {
  try {
    dispatch(kernel, given);
  } catch (error) {
    if (error instanceof SimulationError) return error;
    throw error;
  }
  throw new Error('nothing was reported');
}

function compileSource(options) {
  const folder = writeTree(tempFolder(), { 'bugs.cl': SOURCE, 'inc/helpers.h': HELPERS });
  return compile({ files: [join(folder, 'bugs.cl')], std: 'CL2.0', cache: false, debug: true, ...options });
}

describe.each([
  ['adl', 'mesa'],
  ['bmg', 'zebin'],
])('on %s with abi=%s', async (platform, abi) => {
  const { kernels, warnings } = await compileSource({ platform, abi });

  test.each(Object.entries(BUGS))('%s is reported', (name, [kind, variable, body]) => {
    const error = faultOf(kernels[name]);
    expect({ kind: error.kind, variable: error.variable }).toEqual({ kind, variable });
    const marked = body.split('\n').flatMap((text, i) => {
      const [isMarked, item] = /\/\/! ?(\d*)/.exec(text) ?? [];
      const place = { file: 'bugs.cl', line: lineOf(`void ${name}(`) + 1 + i };
      return isMarked ? [{ ...place, ...(item && { workItem: [Number(item), 0, 0] }) }] : [];
    });
    expect(error.places.toSorted((a, b) => a.line - b.line)).toMatchObject(marked);
    const [{ line, column, workItem }] = error.places;
    expect(error.message).toContain(`bugs.cl:${line}:${column} by work-item (${workItem.join(', ')})`);
    expect(error.message).toContain(` ${variable ?? 'barrier'}`);
  });

  test.each(Object.keys(INNOCENT))('%s is not, and gives what it gives unchecked', (name) => {
    const [checked, unchecked] = [launch(), launch({ check: false })];
    expect(dispatch(kernels[name], checked)).toEqual(dispatch(kernels[name], unchecked));
    expect(checked.args.y).toEqual(unchecked.args.y);
  });

  test('a fault in a header names that and the call, and leaves the buffers alone', () => {
    const given = launch();
    expect(faultOf(kernels.inHeader, given).places).toMatchObject([
      { file: 'inc/helpers.h', line: 6, workItem: [4, 0, 0], callers: [{ line: lineOf('y[g] = at(p, g)') }] },
    ]);
    expect(faultOf(kernels.inParameter).variable).toBe('four');
    const overrun = launch();
    faultOf(kernels.pastBuffer, overrun);
    expect(overrun.args.y).toEqual(new Int32Array(128));
  });

  test('other faults name their line, checked or not', () => {
    expect(faultOf(kernels.pastBuffer, launch({ check: false })).message).toContain(`bugs.cl:${lineOf('y[g + 1]')}:`);
    const args = { ...launch().args, y: new Int32Array(1).fill(1) };
    expect(faultOf(kernels.endless, launch({ args, maxInstructions: 3000 }))).toMatchObject({
      kind: 'runaway',
      places: [{ line: lineOf('while (g != 2'), workItem: [2, 0, 0] }],
    });
  });

  test('clang warns of what it can see', () => {
    expect(warnings).toContainEqual(
      expect.objectContaining({ line: lineOf('y[i & 7]'), message: expect.stringContaining("'i' is uninitialized") }),
    );
  });
});

test('debug leaves the code alone, and check needs it', async () => {
  const compiled = [true, false].map((debug) => compileSource({ platform: 'dg2', entry: 'exchange', debug }));
  const [{ debug, ...same }, plain] = (await Promise.all(compiled)).map(({ kernels }) => kernels.exchange);
  expect(same).toEqual(plain);
  expect(() => dispatch(plain, launch())).toThrow(LaunchError);
  expect(() => dispatch(plain, launch())).toThrow('check needs a kernel compiled with debug');
});

test('a kernel that compiles only when optimised can be profiled, and says why it cannot be checked', async () => {
  const source = `int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }\n${kernelText('recursive', 'y[g] = gcd(g, n);')}`;
  const files = [join(writeTree(tempFolder(), { 'gcd.cl': source }), 'gcd.cl')];
  const { kernels, warnings } = await compile({ files, platform: 'adl', debug: true, cache: false });
  expect(warnings).toMatchObject([{ line: 1, message: expect.stringContaining('cannot be checked') }]);
  expect(() => dispatch(kernels.recursive, launch())).toThrow(/cannot be checked.*recursion/);
  expect(dispatch(kernels.recursive, launch({ check: false, profile: true })).profile.lines[0].cycles).toBeGreaterThan(
    0,
  );
});

const SAMPLE = [
  'accumulate_frames',
  'audit_log',
  'bilinear_warp',
  'generic_pointers',
  'last_group_sum',
  'ragged_tiles',
];

test.each(ALL_CASES.filter(({ name }) => process.env.WHOLE_CORPUS || SAMPLE.includes(name)))(
  'no false alarm in $name',
  async (each) => {
    const { file, options: flags, fp64, kernel: entry } = each;
    const options = { files: [file], flags, fp64, entry, platform: 'dg2', abi: 'zebin', debug: true, cache: false };
    runCase(dispatch, (await compile(options)).kernels[entry], each, { check: true });
  },
);
