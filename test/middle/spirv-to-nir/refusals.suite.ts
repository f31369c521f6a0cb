import { expect, test } from 'vitest';
import { kernelNames } from '../../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { compileFor } from '../../support/compile.ts';
import { moduleOf } from './kernels.ts';

const REFUSED = `
  global int counter;
  int missing(int);
  int ackermann(int m, int n) { return m ? ackermann(m - 1, n ? ackermann(m, n - 1) : 1) : n + 1; }
  kernel void prints(int x) { printf("%d", x); }
  kernel void reads(read_only image2d_t image, global float4 *out) { *out = read_imagef(image, (int2)0); }
  kernel void ignores(write_only image2d_t image) {}
  kernel void counts(global int *out) { *out = counter++; }
  kernel void calls(global int *out) { *out = missing(*out); }
  kernel void recurses(global int *out) { *out = ackermann(out[1], out[2]); }
  __attribute__((intel_reqd_sub_group_size(4))) kernel void narrow() {}
  __attribute__((reqd_work_group_size(64, 64, 1))) kernel void huge() {}
  kernel void pipes(read_only pipe int p, global int *out) { read_pipe(p, out); }
  kernel void enqueues() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }
  kernel void assembles() { __asm__ volatile("nop"); }
  kernel void bytes(global char *out) { __sync_fetch_and_add(out, 1); }
  kernel void fine(global int *out) { *out = 1; }`;

const NEEDS_ZEBIN = "in Mesa's ABI; compile the kernel with abi=zebin";

test('a missing feature is refused by name and line, and fails only the kernel that uses it', async () => {
  const module = await moduleOf(REFUSED, { flags: ['-cl-std=CL2.0'] });
  const outcomes = kernelNames(module).map((name) => {
    try {
      return compileFor(module, name, 'adl').name;
    } catch ({ diagnostics: [{ line, message }] }) {
      return `${line}: ${message}`;
    }
  });
  expect(outcomes).toEqual([
    `5: not supported: printf ${NEEDS_ZEBIN}`,
    expect.stringMatching(/^6: not supported: images/),
    `7: not supported: images ${NEEDS_ZEBIN}`,
    `8: not supported: writable program-scope variables ('counter') ${NEEDS_ZEBIN}`,
    "9: undefined function 'missing'",
    expect.stringMatching(/^4: not supported: recursion/),
    '11: not supported: a sub-group size of 4; choose 8, 16 or 32',
    expect.stringMatching(/^12: work-group size limit exceeded/),
    expect.stringMatching(/^13: not supported: pipes/),
    expect.stringMatching(/^14: not supported: .*device-side enqueue/),
    expect.stringMatching(/^15: not supported: inline assembly/),
    '16: not supported: atomics on 8-bit values',
    'fine',
  ]);
});
