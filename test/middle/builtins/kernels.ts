import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dispatch } from '../../../src/entries/sim.ts';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { compileFor } from '../../support/compile.ts';

const PRAGMAS = '#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n';

export async function compileSource(source, flags) {
  const folder = await mkdtemp(join(tmpdir(), 'clc-test-'));
  try {
    const file = join(folder, 'kernels.cl');
    writeFileSync(file, PRAGMAS + source);
    return await compileToSpirv({ files: [file], flags, fp64: true });
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Runs clang once, and returns a function that compiles one kernel of the source. */
export async function compileKernels(source, { platform = 'adl', flags = [] } = {}) {
  const { module } = await compileSource(source, flags);
  return (name) => compileFor(module, name, platform);
}

/** One work-item per case. The math unit is made inexact, as the hardware's is. */
export function launch(kernel, count, buffers) {
  dispatch(kernel, { global: [count], args: buffers.map((buffer) => ({ buffer })), inexactMath: true });
}
