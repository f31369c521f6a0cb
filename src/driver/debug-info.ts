import type { AbiName } from '../kernel/abi.ts';
import type { DebugInfo } from '../kernel/debug-info.ts';
import { settleAll } from '../support/settle-all.ts';
import type { Build } from './build.ts';
import { CONTAINERS } from './containers.ts';
import type { KernelResult } from './steps/kernel-step.ts';

/** The `debug` field of each kernel. It takes the same kernels for each platform, compiled with their lines. */
export async function buildDebugInfo(
  build: Build,
  abi: AbiName,
  byPlatform: KernelResult[][],
): Promise<Record<string, DebugInfo>[]> {
  const { spirv } = await build.program({ kernelsOnly: true, unoptimized: true });
  async function entryFor({ binary: { name, platform, simd }, lines }: KernelResult): Promise<[string, DebugInfo]> {
    const request = { spirv, entry: name, platform, abi, simd };
    const { binary, ...checked } = await build.run('checked', request, `the checked build of ${name} for ${platform}`);
    const [{ kernel }] = await CONTAINERS[abi].pack([[{ binary, warnings: [] }]], { name });
    return [platform, { lines: lines!, checked: { kernel, ...checked } }];
  }
  const ofKernel = async (i: number) =>
    Object.fromEntries(await settleAll(byPlatform.map((results) => entryFor(results[i]))));
  return settleAll(byPlatform[0].map((_, i) => ofKernel(i)));
}
