import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { kernelNames } from '../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { CompileError } from '../../src/support/errors.ts';
import { compileFor } from '../support/compile.ts';
import { parseTestFile } from './parse-test-file.ts';
import { allocate, checkOutput, contentsOf } from './values.ts';

/** `expected` gives the right `value` for case number `at`, `of` those that an output holds. */
function runTest(kernel, { launch, inputs, outputs }, { padBytes = 0, expected }) {
  const padded = ({ buffer }) => Uint8Array.from([...new Uint8Array(buffer), ...new Uint8Array(padBytes)]);
  const args = [];
  for (const arg of inputs) {
    if (arg.sampler) args[arg.index] = arg.sampler;
    else if (arg.image) args[arg.index] = { ...arg.image, pixels: contentsOf(arg) };
    else if (arg.values)
      args[arg.index] = arg.isBuffer ? { buffer: padded(contentsOf(arg)) } : { bytes: contentsOf(arg) };
    else if (kernel.args[arg.index].addressSpace === 'local') args[arg.index] = { local: allocate(arg).byteLength };
    else args[arg.index] = { bytes: new Uint8Array(8) };
  }
  for (const arg of outputs)
    args[arg.index] ??= arg.image ? { ...arg.image, pixels: allocate(arg) } : { buffer: padded(allocate(arg)) };
  dispatch(kernel, { ...launch, args, inexactMath: true });
  for (const arg of outputs) {
    const isWrong = (i) => expected && Math.floor((i * expected.of) / arg.values.length) === expected.at;
    const values = arg.values.map((text, i) => (isWrong(i) ? expected.value : text));
    checkOutput({ ...arg, values }, (args[arg.index].pixels ?? args[arg.index].buffer).buffer);
  }
}

function buildOptions(root, path, { source, flags, version, extensions, needsRuntime }, repair) {
  const file = source ? join(root, dirname(path), source) : join(root, path);
  // Piglit runs from its own root, and asks for OpenCL C 2.0 only where a test needs it.
  const rooted = flags.map((flag, i) => (flags[i - 1] === '-I' ? resolve(root, flag) : flag));
  const standard = flags.some((flag) => flag.startsWith('-cl-std'))
    ? []
    : [version >= 20 ? '-cl-std=CL2.0' : '-cl-std=CL1.2'];
  const fp64 = repair.fp64 ?? extensions.includes('cl_khr_fp64');
  return {
    files: [file],
    flags: [...standard, ...rooted, ...(repair.flags ?? [])],
    fp64,
    runtimeFeatures: needsRuntime,
  };
}

const describe = (error) => (/^(Type|Range|Internal)Error$/.test(error.name) ? error.stack : error.message);

function attempt(action) {
  try {
    action();
    return null;
  } catch (error) {
    return describe(error);
  }
}

/** Gives `{ path, name, platform, failure }` for each test of a file on each platform. Clang runs once. */
export async function runTestFile({ root, path, platforms, options }, repair = {}) {
  const file = parseTestFile(path, readFileSync(join(root, path), 'latin1'));
  const built = await compileToSpirv(buildOptions(root, path, file, repair)).catch((error) => ({ error }));
  const abi = file.needsRuntime ? 'zebin' : options?.abi;
  return platforms.flatMap((platform) => {
    const kernels = new Map();
    const moduleOrThrow = () => {
      if (built.error) throw built.error;
      return built.module;
    };
    const kernelNamed = (name) => {
      if (!kernels.has(name)) kernels.set(name, compileFor(moduleOrThrow(), name, platform, { ...options, abi }));
      return kernels.get(name);
    };
    const build = () => {
      if (!file.mustFail) kernelNames(moduleOrThrow()).forEach(kernelNamed);
      else if (!(built.error instanceof CompileError)) throw built.error ?? new Error('it should not have built');
    };
    const result = (name, action) => ({ path, name, platform, failure: attempt(action) });
    if (file.tests.length === 0) return [result('build', build)];
    return file.tests.map(({ name, read }) =>
      result(name, () => {
        const test = read();
        runTest(kernelNamed(test.kernel), test, repair);
      }),
    );
  });
}
