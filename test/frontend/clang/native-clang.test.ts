import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { moduleOf } from '../../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../../support/compile.ts';
import { CORPUS, runCase } from '../../support/corpus.ts';
import { oracleTest, tempFolder } from '../../support/oracle.ts';
import { writeTree } from '../../support/write-tree.ts';

/** `CLANG=clang-wasm` runs the whole corpus with that choice of the option. */
const { CLANG } = process.env;

oracleTest(CLANG ? [] : 'clang-19', 'the corpus gives its expected values', async () => {
  for (const each of CORPUS.filter((_, i) => CLANG || i % 5 === 0)) {
    const options = { files: [each.file], flags: each.options, fp64: each.fp64, clang: CLANG ?? 'clang-19' };
    const kernel = compileFor((await compileToSpirv(options)).module, each.kernel, 'dg2');
    expect(runCase(dispatch, kernel, each), each.name).toBeGreaterThan(0);
  }
});

/** A program that answers `--version` with `version`, and anything else by running `script`. */
function mockClang(version, script = '') {
  const text = `#!/bin/sh\nif [ "$1" = --version ]; then echo '${version}'; exit; fi\n${script}\n`;
  const path = join(writeTree(tempFolder(), { clang: text }), 'clang');
  chmodSync(path, 0o755);
  return path;
}

test.each([
  [/cannot find the clang 'no-such-clang'/, 'no-such-clang'],
  [/is not a clang/, mockClang('gcc 12.2.0')],
  [/is clang 15; the clang option needs 19 or later/, mockClang('Debian clang version 15.0.6')],
  [/cannot read the LLVM IR from clang: .*'b64'/, mockClang('clang version 40.0.0', "echo '@x = global b64 0'")],
  [/clang failed: .*SIGKILL/, mockClang('clang version 20.1.0', 'kill -KILL $$')],
])('a clang that cannot be used: %s', async (message, clang) => {
  await expect(moduleOf('kernel void run() {}', { clang })).rejects.toThrow(message);
});
