import type { AbiName } from '../kernel/abi.ts';
import type { Binary } from '../kernel/binary.ts';
import type { CheckedBuild, DebugInfo } from '../kernel/debug-info.ts';
import { CompileError } from '../support/errors.ts';
import { settleAll } from '../support/settle-all.ts';
import type { Build } from './build.ts';
import { CONTAINERS } from './containers.ts';
import type { KernelResult } from './steps/kernel-step.ts';
import type { Program } from './steps/program.ts';

/** Where there can be none, it warns and returns the reason. */
async function buildChecked(
  build: Build,
  unoptimized: Promise<Program>,
  abi: AbiName,
  { name, platform, simd }: Binary,
): Promise<CheckedBuild | string> {
  try {
    const request = { spirv: (await unoptimized).spirv, entry: name, platform, abi, simd };
    const { binary, ...checked } = await build.run('checked', request, `the checked build of ${name} for ${platform}`);
    const [{ kernel }] = await CONTAINERS[abi].pack([[{ binary, warnings: [] }]], { name });
    return { kernel, ...checked };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const [first] = error.diagnostics;
    const reason = `${name} cannot be checked, as it compiles only when optimised: ${first.message}`;
    build.warn([{ ...first, message: reason }]);
    return reason;
  }
}

/** The `debug` field of each kernel. It takes the same kernels for each platform, compiled with their lines. */
export function buildDebugInfo(
  build: Build,
  abi: AbiName,
  byPlatform: KernelResult[][],
): Promise<Record<string, DebugInfo>[]> {
  const unoptimized = build.program({ kernelsOnly: true, unoptimized: true });
  const entryFor = async ({ binary, lines }: KernelResult): Promise<[string, DebugInfo]> => [
    binary.platform,
    { lines: lines!, checked: await buildChecked(build, unoptimized, abi, binary) },
  ];
  const ofKernel = async (i: number) =>
    Object.fromEntries(await settleAll(byPlatform.map((results) => entryFor(results[i]))));
  return settleAll(byPlatform[0].map((_, i) => ofKernel(i)));
}
