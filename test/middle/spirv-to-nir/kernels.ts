import { join } from 'node:path';
import { dispatch } from '../../../src/entries/sim.ts';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../../support/compile.ts';
import { tempFolder } from '../../support/oracle.ts';
import { writeTree } from '../../support/write-tree.ts';

export const range = (length, valueAt = (i) => i) => Array.from({ length }, (_, i) => valueAt(i));

export async function moduleOf(source, options = {}) {
  const file = join(writeTree(tempFolder(), { 'test.cl': source }), 'test.cl');
  return (await compileToSpirv({ files: [file], ...options })).module;
}

/** Runs the kernel `run` as one work-group. Its first argument is `out`, which is returned as an array. */
export function launch(module, { out, args = [], local = [1], global = local, platform = 'dg2', simd, ...rest }) {
  const kernel = compileFor(module, 'run', platform, { simd, validate: true });
  dispatch(kernel, { global, local, args: [{ buffer: out }, ...args], seed: 1, ...rest });
  return [...out];
}
