import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../../src/support/package-file.ts';

const scratch = mkdtempSync(join(tmpdir(), 'clc-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const emptyFolder = () => mkdtempSync(join(scratch, 'run-'));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** Runs a program with an empty cache unless `env` names one, and returns `{ ms, stdout }`. */
export async function run(command, args, { env, cwd } = {}) {
  const options = { cwd, env: { ...process.env, CLC_CACHE_DIR: emptyFolder(), ...env } };
  const start = performance.now();
  const { stdout } = await promisify(execFile)(command, args, options);
  return { ms: performance.now() - start, stdout };
}

/** Runs one of scenarios.js, and returns `{ ms, result }`. */
export async function scenario(name, input, env = {}) {
  const { ms, stdout } = await run(
    process.execPath,
    [packageFile('test/bench/scenarios.js'), name, JSON.stringify(input)],
    { env },
  );
  return { ms, result: JSON.parse(stdout) };
}

export async function medianMs(action, rounds = 3) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push((await action()).ms);
  return median(times);
}

export function ocloc({ file, options }) {
  return run('ocloc', [
    'compile',
    '-q',
    '-file',
    file,
    '-device',
    'dg2',
    '-options',
    options.join(' '),
    '-out_dir',
    emptyFolder(),
  ]);
}

const oclocTimes = new Map();

/** Measured once in a run, for all the rows that compare with it. */
export async function oclocMs(kernelCase) {
  if (!oclocTimes.has(kernelCase)) oclocTimes.set(kernelCase, await medianMs(() => ocloc(kernelCase)));
  return oclocTimes.get(kernelCase);
}

export const optionsFor = ({ file, options, fp64 }, platform = 'dg2') => ({
  files: [file],
  flags: options,
  fp64,
  platform,
});
