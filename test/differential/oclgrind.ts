import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Oclgrind refuses the kernel, or finds that it is not well defined. */
export class OracleError extends Error {}

const argument = (dwords) => `<size=${dwords.byteLength} uint> ${dwords.join(' ')}`;
const inThreeDimensions = (sizes) => [...sizes, 1, 1].slice(0, 3).join(' ');

/** The output buffer, from Oclgrind's interpreter. Optimisation is off, so it shares no pass of LLVM's with us. */
export function runOnOclgrind(file, { global, local, outputDwords, input, a, b }) {
  const script = join(dirname(file), 'launch.sim');
  const output = `<size=${4 * outputDwords} uint fill=0 dump>`;
  const lines = [
    file,
    'test',
    inThreeDimensions(global),
    inThreeDimensions(local),
    output,
    ...[input, a, b].map(argument),
  ];
  writeFileSync(script, `${lines.join('\n')}\n`);
  const args = ['--build-options', '-cl-opt-disable -w', '--num-threads', '1', script];
  const { error, status, stdout, stderr } = spawnSync('oclgrind-kernel', args, { encoding: 'utf8', timeout: 60_000 });
  const values = [...(stdout ?? '').matchAll(/out\[\d+\] = (\d+)/g)].map((match) => Number(match[1]));
  if (error || status !== 0 || stderr || values.length !== outputDwords) {
    throw new OracleError(`Oclgrind: ${error?.message ?? stderr.slice(0, 1000)}`);
  }
  return Uint32Array.from(values);
}
