/** How a command comes to have Intel's runtime, over our stand-in for the kernel driver, as its only OpenCL. */

import { existsSync } from 'node:fs';
import { packageFile } from '../../src/support/package-file.ts';
import { runTool } from '../support/tools.ts';

export const INTEL_ICD = '/etc/OpenCL/vendors/intel.icd';

/** The virtual GPU models neither tiling nor compression, nor a ring that the runtime feeds without the kernel. */
const SETTINGS = {
  NEOReadDebugKeys: '1',
  ForceLinearImages: '1',
  RenderCompressedBuffersEnabled: '0',
  RenderCompressedImagesEnabled: '0',
  EnableDirectSubmission: '0',
};

export interface Invocation {
  command: string[];
  env: Record<string, string>;
}

export function onInstalledRuntime(command: string[], driver: string): Invocation {
  if (!existsSync(INTEL_ICD))
    throw new Error("Intel's runtime is missing: install intel-opencl-icd, or pass --current");
  const preloaded = [driver, process.env.LD_PRELOAD].filter(Boolean).join(':');
  return { command, env: { ...SETTINGS, OCL_ICD_VENDORS: INTEL_ICD, LD_PRELOAD: preloaded } };
}

/** This runtime needs a newer libc, so the command is started by that libc's loader. */
export function onCurrentRuntime(command: string[], driver: string): Invocation {
  const folder = runTool(packageFile('test/vgpu/current'), []).stdout.trim();
  return { command: [`${folder}/bin/with-runtime`, ...command], env: { ...SETTINGS, VGPU: driver } };
}
