/** Other compilers' ways from OpenCL C to SPIR-V. */

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { outputOf, save } from '../spirv/tools.ts';
import { runTool, tempFolder } from '../support/oracle.ts';

/** Of the GPUs that Debian's `ocloc` knows, this one has doubles. */
export const oclocDevice = (fp64) => (fp64 ? 'skl' : 'dg2');

/** Runs `ocloc compile`, and returns its output file with this extension. */
export function ocloc(args, extension) {
  const cwd = tempFolder();
  const { stdout } = runTool('ocloc', ['compile', ...args, '-output', 'out', '-output_no_suffix'], { cwd });
  expect(stdout).toContain('Build succeeded');
  return new Uint8Array(readFileSync(join(cwd, `out${extension}`)));
}

const fromOcloc = ({ file, options = [], fp64 }) => {
  const flags = [...options, `-I "${dirname(file)}"`].join(' ');
  return ocloc(['-spv_only', '-file', file, '-device', oclocDevice(fp64), '-options', flags], '.spv');
};

const fromTranslator =
  (level) =>
  ({ file, options = [], fp64 }) => {
    const language = ['-cl-std=CL2.0', '-finclude-default-header', ...(fp64 ? [] : ['-cl-single-precision-constant'])];
    const target = ['-cc1', '-triple', 'spir64', '-no-opaque-pointers', '-emit-llvm-bc', '-cl-kernel-arg-info'];
    const bitcode = outputOf('clang-15', [...target, level, ...language, '-Dcl_intel_subgroups', ...options, file]);
    return outputOf('llvm-spirv-15', ['--spirv-ext=+SPV_INTEL_subgroups', save(bitcode, 'bc')]);
  };

export const PRODUCERS = [
  { name: 'ocloc', tools: ['ocloc'], compile: fromOcloc },
  { name: 'llvm-spirv at -O0', tools: ['clang-15', 'llvm-spirv-15'], compile: fromTranslator('-O0') },
  { name: 'llvm-spirv at -O2', tools: ['clang-15', 'llvm-spirv-15'], compile: fromTranslator('-O2') },
];
