import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { printSpirv } from '../../src/spirv/print-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const SOURCE = `typedef struct { int a[5]; } Table;
#define KERNEL(name) kernel void name(global int *out, Table table, int unused)
kernel void plain(global int *out, Table table, int unused) { table.a[1] += 10; out[0] = table.a[out[0]]; }
KERNEL(fromMacro) { out[0] = 2 * table.a[out[0]]; }
kernel void caller(global int *out, Table table, int unused) { plain(out, table, 0); out[1] = table.a[1]; }`;

test('a kernel is optimised once, and is a call only where the source has one', async () => {
  const { module, llvm } = await compileToSpirv({ files: [join(writeTree(tempFolder(), { 'k.cl': SOURCE }), 'k.cl')] });
  expect(llvm.match(/add nsw i32 %\d+, 10/g)).toHaveLength(1);
  expect(printSpirv(module).match(/OpFunctionCall/g)).toHaveLength(1);
  for (const [name, expected] of Object.entries({ plain: [16, 0], fromMacro: [12, 0], caller: [16, 6] })) {
    const out = Int32Array.of(1, 0);
    const args = [{ buffer: out }, { bytes: Int32Array.of(5, 6, 7, 8, 9) }, { bytes: Int32Array.of(0) }];
    dispatch(compileFor(module, name, 'dg2'), { global: [1], args });
    expect([...out]).toEqual(expected);
  }
});
