import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getopt, UsageError } from '../../src/cli/getopt.ts';
import { oracleTest } from '../support/oracle.ts';

const TABLE = {
  platform: { short: 'p', value: 'name' },
  prefix: { value: 'prefix' },
  nir: { short: 'n' },
  'nir-text': { short: 'v' },
};

/** The line in the normal form that util-linux's `getopt` prints, or the error. */
function normalised(argv) {
  try {
    const { options, operands, rest } = getopt(TABLE, argv);
    const words = options.flatMap(({ name, value }) => [`--${name}`, ...(TABLE[name].value ? [`'${value}'`] : [])]);
    return [...words, '--', ...[...operands, ...rest].map((word) => `'${word}'`)].join(' ');
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return error.message;
  }
}

oracleTest('getopt', "any command line means what it means to glibc's getopt_long", () => {
  const words =
    '-p -padl -np -nvpx -n -x -nx --platform --pl=a --platform= --pre --p --nir --ni --nir- --nir=1 --no -- - adl';
  const property = fc.property(fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 5 }), (argv) => {
    const spec = ['-n', 'x', '-o', 'p:nv', '-l', 'platform:,prefix:,nir,nir-text', '--', ...argv];
    const { stdout, stderr } = spawnSync('getopt', spec, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } });
    const long = { '-p': '--platform', '-n': '--nir', '-v': '--nir-text' };
    const theirs = stderr ? stderr.split('\n')[0].slice(3) : stdout.replace(/(?<= )-[pnv](?= )/g, (word) => long[word]);
    expect(normalised(argv)).toBe(theirs.trim());
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('an exact option takes no abbreviation, and spoils none', () => {
  const table = { spv: { value: 'file' }, 'self-contained': { exact: true } };
  expect(getopt(table, ['--s', 'a', '--self-contained']).options.map(({ name }) => name)).toEqual(Object.keys(table));
  expect(() => getopt(table, ['--self'])).toThrow("unrecognized option '--self'");
});
