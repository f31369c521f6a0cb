import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/support/limits.ts';
import { packageFile } from '../../src/support/package-file.ts';
import { storing } from '../driver/fixtures.ts';
import { binPath, commandEnv } from '../support/built-package.ts';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { AT_THE_LIMIT, ENDLESS, GREEDY, REFUSED } from './cases.ts';

const CAPS = [`--data=${2 * 2 ** 30}`, '--cpu=60', '--core=0'];

/** Compiles the sources in one process with one worker, under caps on memory and CPU time, and then a good one. */
function generate(sources, { entry = {}, nodeFlags = [], prepare = () => {} } = {}) {
  const files = { ...sources, 'good.cl': storing(1) };
  const kernels = [...Object.keys(sources).map((name) => ({ files: name, ...entry })), 'good.cl'];
  const config = { platform: 'adl', outputs: ['code'], cache: false, kernels };
  const cwd = writeTree(tempFolder(), { ...files, 'clc.config.json': config });
  prepare(cwd);
  const command = [...CAPS, process.execPath, ...nodeFlags, binPath('clc'), 'generate'];
  const { signal, stderr } = spawnSync('prlimit', command, {
    cwd,
    env: commandEnv({ CLC_WORKERS: '1' }),
    encoding: 'utf8',
  });
  expect(signal, stderr).toBeNull();
  const errors = Object.fromEntries(
    [...stderr.matchAll(/^(\w+)\.\w+[:\d]*: error: (.*)/gm)].map((match) => match.slice(1)).reverse(),
  );
  return { errors, compiled: readdirSync(join(cwd, 'generated')).map((name) => name.split('.')[0]) };
}

const mapEntries = (object, map) => Object.fromEntries(Object.entries(object).map(map));
const asFiles = (cases) => mapEntries(cases, ([name, each]) => [`${name}.cl`, [each].flat().at(-1)]);

oracleTest('prlimit', 'what asks for too much is refused by name, and the next compile works', () => {
  const errors = mapEntries(REFUSED, ([name, [message]]) => [name, expect.stringContaining(message)]);
  expect(generate(asFiles(REFUSED))).toEqual({ errors, compiled: ['good'] });
});

oracleTest('prlimit', 'what asks for just enough compiles', () => {
  expect(generate(asFiles(AT_THE_LIMIT))).toEqual({
    errors: {},
    compiled: ['good', ...Object.keys(AT_THE_LIMIT)].sort(),
  });
});

oracleTest('prlimit', 'the timeout ends what no other limit ends soon', () => {
  const errors = mapEntries(ENDLESS, ([name]) => [name, 'compile timeout limit exceeded: 1.5 seconds']);
  expect(generate(asFiles(ENDLESS), { entry: { timeout: 1.5 } })).toEqual({ errors, compiled: ['good'] });
});

oracleTest('prlimit', 'a worker that runs out of memory fails only its own compile', () => {
  expect(generate(asFiles({ inlining: GREEDY }), { nodeFlags: ['--max-old-space-size=48'] })).toEqual({
    errors: { inlining: expect.stringContaining('compiler memory limit exceeded') },
    compiled: ['good'],
  });
});

oracleTest('prlimit', 'a SPIR-V file larger than the memory is refused unread', () => {
  const prepare = (cwd) => truncateSync(join(cwd, 'huge.spv'), 2 ** 32);
  expect(generate({ 'huge.spv': '' }, { prepare }).errors.huge).toContain(
    'SPIR-V size limit exceeded: 4294967296 bytes',
  );
});

test('the manual gives every limit', () => {
  const manual = readFileSync(packageFile('docs/limits.md'), 'utf8');
  for (const { name, max, unit } of Object.values(LIMITS)) {
    const amount =
      unit.startsWith('bytes') && max > 1024
        ? [`${max / 2 ** 20} MB`, `${max / 2 ** 10} KB`]
        : [max.toLocaleString('en')];
    expect(manual).toMatch(new RegExp(`\\| ${name} +\\| (${amount.join('|')})`));
  }
});
