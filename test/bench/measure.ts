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

/** Two figures for pairs of `{ name, ours, peer }`: their geometric means, and the pair with the highest ratio. */
export function meanAndWorst(what, pairs, { unit, max, maxWorst }) {
  const [ours, peer] = ['ours', 'peer'].map((side) => geometricMean(pairs.map((pair) => pair[side])));
  const [worst] = pairs.toSorted((a, b) => b.ours / b.peer - a.ours / a.peer);
  return [
    { what: `${what}, mean of ${pairs.length}`, ours, peer, unit, max },
    { what: `The worst, ${worst.name}`, ours: worst.ours, peer: worst.peer, unit, max: maxWorst },
  ];
}

export const optionsFor = ({ file, options, fp64 }, platform = 'dg2') => ({
  files: [file],
  flags: options,
  fp64,
  platform,
});
