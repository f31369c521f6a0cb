import { spawnSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { depfile } from '../../src/generate/depfile.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const NAMES = [
  ...[...' !#$%()+,-:=@[]{}~é'].map((char) => `ab${char}c.h`),
  'ab\\ c.h',
  '$(shell touch made).h',
  'a!=touch made',
];
/** Ninja reads these as two paths that do not exist, and so always rebuilds. Some are known from ninja 1.12 on. */
const NOT_IN_NINJA = [...'"&\'*<>?^`'].map((char) => `ab${char}c.h`);

/** Whether the output is stale while the file of this name is older than it, and while it is newer. */
function staleness(name, files, isStale) {
  const folder = writeTree(tempFolder(), { ...files, [name]: '', 'other.h': '', out: '' });
  const results = [
    [name, 'other.h'],
    ['other.h', name],
  ].flatMap((dependencies) => {
    writeTree(folder, { 'out.d': depfile(['out'], dependencies) });
    return [-100, 100].map((seconds) => {
      utimesSync(join(folder, name), 0, Date.now() / 1000 + seconds);
      return isStale(folder);
    });
  });
  expect(readdirSync(folder)).not.toContain('made');
  return results;
}

oracleTest('make', 'make reads every path back, and runs no part of one', () => {
  const files = { Makefile: 'out:\n\ttouch out\ninclude out.d\n' };
  for (const name of [...NAMES, ...NOT_IN_NINJA]) {
    expect(
      staleness(name, files, (cwd) => spawnSync('make', ['-q'], { cwd }).status),
      name,
    ).toEqual([0, 1, 0, 1]);
  }
});

oracleTest('ninja', 'ninja reads paths back, and never misses a change', () => {
  const files = {
    'build.ninja': 'rule touch\n  command = touch out\n  depfile = out.d\n  generator = 1\nbuild out: touch\n',
  };
  const isStale = (cwd) => !runTool('ninja', ['-n'], { cwd }).stdout.includes('no work to do');
  for (const name of NAMES) expect(staleness(name, files, isStale), name).toEqual([false, true, false, true]);
  for (const name of NOT_IN_NINJA) expect(staleness(name, files, isStale)[1], name).toBe(true);
});

test.each(['a\nb: c', 'a;rm x', 'a|b', 'a\tb', 'a\\'])('the path %j is refused', (path) => {
  expect(() => depfile(['out'], [path])).toThrow('a depfile cannot hold the path');
});

test('a target that make would take for an assignment is refused', () => {
  expect(() => depfile(['a!=b'], ['k.cl'])).toThrow('a depfile cannot hold the path "a!=b"');
});
