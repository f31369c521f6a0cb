import { ABIS } from '../../abi/abis.ts';
import { targetFor } from '../../hardware/targets.ts';
import { type CheckedBinary, compileChecked } from '../../pipeline/compile-checked.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';
import type { KernelRequest } from './kernel-step.ts';

export type CheckedRequest = Pick<KernelRequest, 'spirv' | 'entry' | 'platform' | 'abi' | 'simd'>;

export function checkedStep({ spirv, entry, platform, abi, simd }: CheckedRequest): CheckedBinary {
  return compileChecked(readSpirv(spirv), entry, { target: targetFor(platform), abi: ABIS[abi], simd });
}
