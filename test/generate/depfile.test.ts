import { spawnSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { depfile } from '../../src/generate/depfile.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const NAMES = ['plain.h', 'a b.h', 'a#b.h', '$(shell touch owned).h', 'café.h', 'ab:c.h', 'a\\ b.h'];

function expectEachNameTracked(files, isStale) {
  const folder = writeTree(tempFolder(), { ...Object.fromEntries(NAMES.map((name) => [name, ''])), ...files });
  const age = (name, seconds) => utimesSync(join(folder, name), 0, Date.now() / 1000 - seconds);
  for (const name of NAMES) age(name, 100);
  for (const name of NAMES) {
    expect(isStale(folder), `before touching ${name}`).toBe(false);
    age(name, -100);
    expect(isStale(folder), name).toBe(true);
    age(name, 100);
  }
}

oracleTest('make', 'make reads every path back', () => {
  const files = { out: '', 'out.d': depfile(['out'], NAMES), Makefile: 'out:\n\ttouch out\ninclude out.d\n' };
  expectEachNameTracked(files, (cwd) => spawnSync('make', ['-q'], { cwd }).status !== 0);
});

oracleTest('ninja', 'ninja reads every path back', () => {
  const rules = 'rule touch\n  command = touch out\n  depfile = out.d\n  generator = 1\nbuild out: touch\n';
  expectEachNameTracked(
    { out: '', 'out.d': depfile(['out'], NAMES), 'build.ninja': rules },
    (cwd) => !runTool('ninja', ['-n'], { cwd }).stdout.includes('no work to do'),
  );
});

test.each(['a\nb: c', 'a;rm x', 'a|b', 'a\tb', 'a\\'])('the path %j is refused', (path) => {
  expect(() => depfile(['out'], [path])).toThrow('a depfile cannot hold the path');
});
