/** Commands that run on one OpenCL device. `needs` is for `oracleTest`. */

import { spawnSync } from 'node:child_process';
import { packageFile } from '../../src/support/package-file.ts';
import { commandEnv } from '../support/built-package.ts';
import { tempFolder } from '../support/oracle.ts';
import { INTEL_ICD } from '../vgpu/runtimes.ts';

export const POCL_ICD = '/etc/OpenCL/vendors/pocl.icd';
export const POCL_ENV = { OCL_ICD_VENDORS: POCL_ICD, POCL_CACHE_DIR: tempFolder() };

export const node = (script, ...args) => [process.execPath, '--import', 'tsx', packageFile(script), ...args];

function run([program, ...args], { env, ...options }) {
  return spawnSync(program, args, { encoding: 'utf8', timeout: 110_000, env: commandEnv(env), ...options });
}

export const POCL = { needs: POCL_ICD, run: (command) => run(command, { env: POCL_ENV }) };

export const virtualGpu = (platform) => ({
  needs: ['gcc', '/usr/include/libdrm/i915_drm.h', INTEL_ICD],
  run: (command, options = {}) =>
    run([process.execPath, packageFile('test/vgpu/start.js'), platform, ...command], options),
});
