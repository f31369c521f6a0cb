import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { compileFor } from '../support/compile.ts';
import { OracleError, runOnOclgrind } from './oclgrind.ts';

const PLATFORMS = ['adl', 'dg2'];
const WIDTHS = [8, 16, 32];

/** Both generations at each width, with and without forced spills. */
export const CONFIGURATIONS = [false, true].flatMap((spillAll) =>
  WIDTHS.flatMap((simd) => PLATFORMS.map((platform) => ({ platform, simd, spillAll, validate: true }))),
);

export const nameOf = ({ platform, simd, spillAll }) => `${platform} SIMD${simd}${spillAll ? ' spilling' : ''}`;

/** One for each generation. Twelve seeds in a row go through them all. Spills and checks are slow, so they are rarer. */
export function configurationsOf(seed) {
  return PLATFORMS.map((platform, i) => ({
    platform,
    simd: WIDTHS[(seed + i) % 3],
    spillAll: seed % 4 === 2 * i,
    validate: seed % 5 === i,
  }));
}

function runOnSimulator(module, { platform, simd, spillAll, validate }, launch) {
  const options = { simd, stress: { spillAll }, validate };
  const kernel = compileFor(module, 'test', platform, options);
  const out = new Uint32Array(launch.outputDwords);
  const { global, local, seed } = launch;
  dispatch(kernel, {
    global,
    local,
    seed,
    args: [{ buffer: out }, ...launch.args],
    strictBounds: true,
    maxInstructions: 5e6,
  });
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
      module ??= (await compileToSpirv({ files: [file], flags: ['-w'], fp64: true })).module;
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
