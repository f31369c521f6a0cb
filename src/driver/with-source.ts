/** `emit=source`. */

import { basename, dirname } from 'node:path';
import { clangIdentity } from '../frontend/clang/clang-identity.ts';
import type { PortableSource } from '../frontend/portable/portable-source.ts';
import { sizeChecks } from '../frontend/portable/size-checks.ts';
import type { KernelArg } from '../kernel/kernel.ts';
import type { Build } from './build.ts';
import { digest } from './cache/digest.ts';
import { CONTAINERS } from './containers.ts';
import { isSpirvFile } from './is-spirv-file.ts';
import type { CheckedCompileOptions } from './options/options.ts';
import { absolutePath, mapFlagPaths, portablePath } from './options/paths.ts';

/** Gives each kernel the source of the whole program, whose module is `spirv`. */
export async function withSource<Kernel extends { args: KernelArg[] }>(
  kernels: Kernel[],
  build: Build,
  spirv: Uint8Array,
  { files, link = [], flags = [], fp64 = false, clang, readableRoot, abi }: CheckedCompileOptions,
): Promise<(Kernel & PortableSource)[]> {
  const compiled = [...files, ...link].find((file) => isSpirvFile(absolutePath(file)));
  if (compiled) throw build.error(`emit=source needs OpenCL C, and ${basename(compiled)} is SPIR-V; give its source`);
  const portable = (path: string): string => portablePath(dirname(build.file), absolutePath(path));
  const request = {
    units: [files.map(portable), ...link.map((file) => [portable(file)])],
    flags: mapFlagPaths(flags, portable),
    fp64,
    runtimeFeatures: CONTAINERS[abi].runtimeFeatures,
    clang,
    readableRoot: readableRoot && portable(readableRoot),
  };
  const environment = [digest(spirv), clangIdentity(clang)];
  const made = await build.run('source', request, `the source of ${basename(build.file)}`, { environment });
  const source = made.source + sizeChecks(kernels.flatMap(({ args }) => args));
  return kernels.map((kernel) => ({ ...kernel, ...made, source }));
}
