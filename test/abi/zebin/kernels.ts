import { moduleOf } from '../../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../../support/compile.ts';

/** Compiles `source` once, and returns a function that gives its kernels as zebins. */
export async function zebinsOf(source, options = {}) {
  const module = await moduleOf(source, { runtimeFeatures: true, ...options });
  return (name = 'run', platform = 'adl', simd = undefined) =>
    compileFor(module, name, platform, { abi: 'zebin', simd, validate: true });
}
