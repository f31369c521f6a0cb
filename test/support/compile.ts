import { ABIS } from '../../src/abi/abis.ts';
import { toMesaKernel } from '../../src/abi/mesa/to-kernel.ts';
import { writeZebin } from '../../src/abi/zebin/write-zebin.ts';
import { chooseAbi } from '../../src/driver/options/choose-abi.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';

const CONTAINERS = {
  mesa: toMesaKernel,
  zebin: (binary) => {
    const { name, platform, args } = binary;
    return { name, platform, abi: 'zebin', zebin: writeZebin([[binary]]), args };
  },
};

/** A kernel of a SPIR-V module as users get it, with `stats` and `listing` too. */
export function compileFor(module, entry, platform, { abi: wanted, ...options } = {}) {
  const abi = chooseAbi({ abi: wanted, platform });
  const { binary, listing } = compileKernel(module, entry, { ...options, target: targetFor(platform), abi: ABIS[abi] });
  return { ...CONTAINERS[abi](binary), stats: binary.stats, listing };
}

/** What `lowerForTarget` and the back end take, for NIR that a test has made. */
export const setupFor = (shader, platform, simd) => ABIS.mesa.setUpThreads(shader, [], targetFor(platform), simd);
