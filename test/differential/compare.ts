import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { compileFor } from '../support/compile.ts';
import { JUDGES } from './judges.ts';
import { OUTPUT } from './launch.ts';
import { OracleError } from './oclgrind.ts';

async function runOnSimulator(module, { platform, spillAll, ...options }, launch, judges) {
  const { listing: _, ...ours } = compileFor(module, 'test', platform, { ...options, stress: { spillAll } });
  const kernel = await judges.reread(ours);
  const out = { buffer: new Uint32Array(launch.outputDwords) };
  const { global, local, seed } = launch;
  const args = [out, ...launch.args.map((arg) => (arg === OUTPUT ? out : arg))];
  dispatch(kernel, { global, local, seed, args, strictBounds: true, maxInstructions: 5e6 });
  return out.buffer;
}

/**
 * Runs a kernel on Oclgrind and, in each configuration and as iga64 reads it, on the simulator. Returns the first
 * disagreement or crash as `{ configuration, message }`. Throws `OracleError` if the kernel itself is at fault.
 */
export async function findMismatch(source, launch, configurations, folder, judges = JUDGES) {
  const file = join(folder, 'kernel.cl');
  writeFileSync(file, source);
  let expected = null;
  let module = null;
  for (const configuration of configurations) {
    try {
      module ??= (await compileToSpirv({ files: [file], flags: ['-w'], fp64: true })).module;
      const got = await runOnSimulator(module, configuration, launch, judges);
      expected ??= await judges.runOnOclgrind(file, launch);
      const at = expected.findIndex((value, i) => value !== got[i]);
      if (at >= 0) return { configuration, message: `wrong value: out[${at}] is ${got[at]}, not ${expected[at]}` };
    } catch (error) {
      if (error instanceof OracleError) throw error;
      return { configuration, message: error.message, stack: error.stack };
    }
  }
}
