import { MESA_ABI } from '../../src/abi/mesa/mesa-abi.ts';
import { toMesaKernel } from '../../src/abi/mesa/to-kernel.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';

/** A kernel of a SPIR-V module as users get it, with `stats` and `listing` too. */
export function compileFor(module, entry, platform, options = {}) {
  const { binary, listing } = compileKernel(module, entry, { ...options, target: targetFor(platform), abi: MESA_ABI });
  return { ...toMesaKernel(binary), stats: binary.stats, listing };
}

/** What `lowerForTarget` and the back end take, for NIR that a test has made. */
export const setupFor = ({ info }, platform, simd) =>
  MESA_ABI.setUpThreads({ info, args: [] }, targetFor(platform), simd);
