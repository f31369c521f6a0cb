import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { targetFor } from '../../src/target/targets.ts';
import { OracleError, runOnOclgrind } from './oclgrind.ts';

/** Both generations at each width, with and without forced spills. Neighbours differ in generation. */
export const CONFIGURATIONS = [false, true].flatMap((spillAll) =>
  [8, 16, 32].flatMap((simd) => ['adl', 'dg2'].map((platform) => ({ platform, simd, spillAll }))),
);

export const nameOf = ({ platform, simd, spillAll }) => `${platform} SIMD${simd}${spillAll ? ' spilling' : ''}`;

/** `count` configurations for a seed. Consecutive seeds go through them all. */
export function configurationsOf(seed, count) {
  const step = 7; // Coprime to their number, and odd, so each step changes generation, and most change the rest.
  return Array.from({ length: count }, (_, i) => CONFIGURATIONS[((seed * count + i) * step) % CONFIGURATIONS.length]);
}

function runOnSimulator(module, { platform, simd, spillAll }, launch) {
  const options = { simd, stress: { spillAll }, validate: true, serializeNir: false };
  const kernel = compileKernel(module, 'test', targetFor(platform), options);
  const out = new Uint32Array(launch.outputDwords);
  dispatch(kernel, { ...launch, args: [{ buffer: out }, ...launch.args], strictBounds: true, maxInstructions: 5e6 });
  return out;
}

/**
 * Runs a kernel on Oclgrind and, in each configuration, on the simulator. Returns the first disagreement or crash as
 * `{ configuration, message }`. Throws `OracleError` if the kernel itself is at fault.
 */
export async function findMismatch(source, launch, configurations, folder) {
  const file = join(folder, 'kernel.cl');
  writeFileSync(file, source);
  let expected = null;
  let module = null;
  for (const configuration of configurations) {
    try {
      module ??= (await compileToSpirv({ files: [file], flags: ['-w'] })).module;
      const got = runOnSimulator(module, configuration, launch);
      expected ??= runOnOclgrind(file, launch);
      const at = expected.findIndex((value, i) => value !== got[i]);
      if (at >= 0) return { configuration, message: `wrong value: out[${at}] is ${got[at]}, not ${expected[at]}` };
    } catch (error) {
      if (error instanceof OracleError) throw error;
      return { configuration, message: error.message, stack: error.stack };
    }
  }
}
