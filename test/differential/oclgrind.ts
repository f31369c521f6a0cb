import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Oclgrind refuses the kernel, or finds that it is not well defined. */
export class OracleError extends Error {}

/** Oclgrind 21.10 rounds the magnitude in these conversions, and so is wrong below zero. PoCL agrees with us there. */
const REPAIRS = ['short', 'int', 'long'].flatMap((type) => [
  `-Dconvert_${type}_rtp(x)=convert_${type}(ceil(x))`,
  `-Dconvert_${type}_rtn(x)=convert_${type}(floor(x))`,
]);

const inThreeDimensions = (sizes) => [...sizes, 1, 1].slice(0, 3).join(' ');

function argument({ local, buffer, bytes = buffer }) {
  if (local) return `<size=${local}>`;
  return `<size=${bytes.byteLength} uchar> ${new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).join(' ')}`;
}

/** The output buffer, from Oclgrind's interpreter. Optimisation is off, so it shares no pass of LLVM's with us. */
export function runOnOclgrind(file, { global, local, outputDwords, args }) {
  const script = join(dirname(file), 'launch.sim');
  const output = `<size=${4 * outputDwords} uint fill=0 dump>`;
  const lines = [file, 'test', inThreeDimensions(global), inThreeDimensions(local), output, ...args.map(argument)];
  writeFileSync(script, `${lines.join('\n')}\n`);
  const options = ['--build-options', `-cl-opt-disable ${REPAIRS.join(' ')}`, '--num-threads', '1', script];
  const { error, status, stdout, stderr } = spawnSync('oclgrind-kernel', options, { encoding: 'utf8' });
  const complaints = error?.message ?? stderr.replace(/^\d+ warnings? generated\.\n/, '');
  const values = [...(stdout ?? '').matchAll(/out\[\d+\] = (\d+)/g)].map((match) => Number(match[1]));
  if (complaints || status !== 0 || values.length !== outputDwords) {
    throw new OracleError(`Oclgrind: ${complaints.slice(0, 1000)}`);
  }
  return Uint32Array.from(values);
}
