// Random chains of products, whose sums share registers, against the same kernels with the product spelled out.
// MATRIX_KERNELS=200 tries more.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { Dice } from '../support/dice.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const SEEDS = [...Array(Number(process.env.MATRIX_KERNELS ?? 6)).keys()];

const PRELUDE = `
#ifdef SPELLED_OUT
__attribute__((noinline)) int2 product(ROWS a, int8 b, int2 c) {
  _Pragma("nounroll") for (int k = 0; k < 32; k++) {
    int2 shares = intel_sub_group_shuffle(convert_int2(a), k * W / 32) >> 8 * (k % (32 / W));
    c += convert_int2(convert_char2(shares)) * (char)(b[k / 4] >> 8 * (k % 4));
  }
  return c;
}
#else
#define product intel_sub_group_i8_i8_matrix_mad_k32
#endif`;

function statements(dice, depth) {
  const sum = () => `s${dice.below(3)}`;
  const row = () => `${sum()}.s${dice.below(2)}`;
  const product = (addend) => `product(a[i + ${dice.below(9)} * k], b[i + ${dice.below(2)}], ${addend})`;
  const accumulate = (name = sum()) => `${name} = ${product(name)};`;
  const simple = [
    accumulate,
    accumulate,
    accumulate,
    () => `${sum()} = ${product(sum())};`,
    () => `${sum()} = ${product(product(sum()))};`,
    () => `${sum()} = ${product(`(int2)(${row()}, ${row()})`)};`,
    () => `${row()} += ${row()};`,
    () => `{ int2 t = s0; s0 = s1${dice.oneIn(2) ? '.yx' : ''}; s1 = t; }`,
    () => `if (${row()} & 4) { c[i + W * 3] ^= ${sum()}; ${row()} = i; }`,
    () => `for (int n = ${row()} & 3; n > 0; n--) ${row()} = ${row()} * 3 + 1;`,
  ];
  const inner = () => statements(dice, depth - 1);
  const nested = [
    () => `for (int k = 0; k < steps; k++) { ${inner()} }`,
    () => `for (int k = 0;; k++) { ${inner()} if (k == steps) break; ${inner()} }`,
    () => `if ((k + steps) & 1) { ${inner()} } else { ${inner()} }`,
  ];
  const one = (kinds = depth > 0 && dice.oneIn(2) ? nested : simple) => dice.pick(kinds)();
  return Array.from({ length: 1 + dice.below(3) }, () => one()).join('\n');
}

const kernelOf = (seed) => `
__attribute__((intel_reqd_sub_group_size(W))) kernel void k${seed}(global int2 *c, global ROWS *a, global int8 *b, int steps) {
  int i = get_global_id(0);
  int2 s0 = 0, s1 = c[i], s2 = i;
  for (int k = 0; k < steps; k++) { ${statements(new Dice(seed), 2)} }
  c[i] = s0, c[i + W] = s1, c[i + 2 * W] = s2;
}`;

const file = join(writeTree(tempFolder(), { 'sums.cl': PRELUDE + SEEDS.map(kernelOf).join('') }), 'sums.cl');

test.each([
  ['dg2', 8, 'int2', Int32Array],
  ['bmg', 16, 'short2', Int16Array],
])('on %s, sums keep their values', { timeout: 20_000 * SEEDS.length }, async (platform, lanes, rows, Rows) => {
  const moduleWith = async (...more) =>
    (await compileToSpirv({ files: [file], flags: [`-DW=${lanes}`, `-DROWS=${rows}`, ...more] })).module;
  const modules = [await moduleWith(), await moduleWith('-DSPELLED_OUT')];
  const filled = (Type, length) => Type.from({ length }, (_, i) => Math.imul(i + 1, 0x9e3779b1));
  for (const seed of SEEDS) {
    const [actual, expected] = modules.map((module) => {
      const args = { c: filled(Int32Array, 8 * lanes), a: filled(Rows, 128), b: filled(Int32Array, 256), steps: 2 };
      dispatch(compileFor(module, `k${seed}`, platform, { abi: 'zebin', validate: module === modules[0] }), {
        global: [lanes],
        local: [lanes],
        args,
      });
      return args.c;
    });
    expect(actual, kernelOf(seed)).toEqual(expected);
  }
});
