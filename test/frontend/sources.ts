import { join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

/** Writes `tree` into a new folder, and compiles `inputs` from it. `$` in a flag stands for the folder. */
export async function compileTree(tree, { inputs = ['main.cl'], folder = tempFolder(), flags = [], ...options } = {}) {
  writeTree(folder, tree);
  const files = inputs.map((input) => join(folder, input));
  const result = await compileToSpirv({ files, flags: flags.map((flag) => flag.replace('$', folder)), ...options });
  return { ...result, folder };
}

/** The diagnostics of a compile that must fail. */
export const errorsOf = (compiling) =>
  compiling.then(
    () => Promise.reject(new Error('it compiled')),
    (error) => error.diagnostics ?? Promise.reject(error),
  );
