import { cpSync, readdirSync, rmSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile, onProgress } from '../../src/entries/index.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { stepsRunBy, storedBy, storing } from './fixtures.ts';

function project() {
  const folder = writeTree(tempFolder(), {
    'k.cl': `#include "outer.h"\n#warning old\n${storing('VALUE + EXTRA')}`,
    'inc/outer.h': '#include "inner.h"\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n',
    'inc/inner.h': '#define VALUE 1\n',
  });
  const cache = tempFolder();
  const build = ({ root = folder, flags = [], ...options } = {}) =>
    compile({ files: [join(root, 'k.cl')], flags: [`-I${root}/inc`, ...flags], platform: 'adl', cache, ...options });
  return { folder, cache, build, value: async (options?) => storedBy((await build(options)).kernels.k) };
}

test('a hit runs nothing and gives the same result, warnings and all', async () => {
  const { build } = project();
  const first = await build();
  expect(first.warnings).toHaveLength(1);
  expect(await stepsRunBy(async () => expect(await build()).toEqual(first))).toEqual([]);
});

test('content decides, and not times or sizes', async () => {
  const { folder, value } = project();
  const save = (number) => {
    writeTree(folder, { 'inc/inner.h': `#define VALUE ${number}\n` });
    utimesSync(join(folder, 'inc/inner.h'), 1, 1);
  };
  for (const number of [1, 2]) {
    save(number);
    expect(await value()).toBe(number);
  }
  save(1);
  expect(await stepsRunBy(async () => expect(await value()).toBe(1))).toEqual([]);
});

test('a header that appears earlier on the search path, or disappears, is noticed', async () => {
  const { folder, value } = project();
  expect(await value()).toBe(1);
  writeTree(folder, { 'outer.h': '#define VALUE 7\n#define EXTRA 0\n' });
  expect(await value()).toBe(7);
  rmSync(join(folder, 'outer.h'));
  expect(await value()).toBe(1);
  rmSync(join(folder, 'inc/inner.h'));
  await expect(value()).rejects.toThrow("'inner.h' file not found");
});

test('a search folder that did not exist is noticed once it does', async () => {
  const folder = writeTree(tempFolder(), { 'k.cl': `#include "v.h"\n${storing('V')}`, 'second/v.h': '#define V 2' });
  const flags = ['first', 'second'].map((name) => `-I${join(folder, name)}`);
  const options = { files: [join(folder, 'k.cl')], flags, platform: 'adl', cache: tempFolder() };
  expect(storedBy((await compile(options)).kernels.k)).toBe(2);
  writeTree(folder, { 'first/v.h': '#define V 1' });
  expect(storedBy((await compile(options)).kernels.k)).toBe(1);
});

test('an option reruns only the steps that it bears on', async () => {
  const { build, value } = project();
  await build();
  expect(await value({ flags: ['-DEXTRA=4'] })).toBe(5);
  expect(await stepsRunBy(() => build({ platform: 'dg2' }))).toEqual(['k for dg2']);
  expect(await stepsRunBy(() => build({ simd: 32 }))).toEqual(['k for adl']);
  expect(await stepsRunBy(() => build({ fp64: true }))).toContain('k.cl');
  expect(await stepsRunBy(() => build({ prefix: 'p', entry: 'k' }))).toEqual([]);
});

test('a copy of the project hits, and reports its own paths', async () => {
  const { folder, build } = project();
  await build();
  const root = join(tempFolder(), 'deeper/copy');
  cpSync(folder, root, { recursive: true });
  expect(await stepsRunBy(() => build({ root }))).toEqual([]);
  const { dependencies, missing, warnings } = await build({ root });
  for (const path of [...dependencies, ...missing, warnings[0].file]) expect(path).toContain(root);
});

test("the notes of a copy's warnings name the copy", async () => {
  const { folder, build } = project();
  writeTree(folder, { 'inc/inner.h': '#define VALUE 1\n#define VALUE 2\n' });
  await build();
  const root = tempFolder();
  cpSync(folder, root, { recursive: true });
  const { warnings } = await build({ root });
  expect(warnings[0].message).toContain(`\n${join(root, 'inc/inner.h')}:1:9: note: `);
});

test('a hit does not get around readableRoot', async () => {
  const folder = writeTree(tempFolder(), { 'in/k.cl': `#include "../out.h"\n${storing(1)}`, 'out.h': '' });
  const options = { files: [join(folder, 'in/k.cl')], platform: 'adl', cache: tempFolder() };
  await compile(options);
  await expect(compile({ ...options, readableRoot: join(folder, 'in') })).rejects.toThrow('out.h');
});

test('damaged entries are compiled again, and replaced', async () => {
  const { cache, build, value } = project();
  await build();
  for (const name of readdirSync(cache, { recursive: true })) {
    if (statSync(join(cache, name)).isFile()) truncateSync(join(cache, name), 40);
  }
  expect(await stepsRunBy(async () => expect(await value()).toBe(1))).toEqual(['k for adl', 'k.cl']);
  expect(await stepsRunBy(build)).toEqual([]);
});

test('without a cache, overlapping requests share their steps but not their results', async () => {
  const { build } = project();
  const results = [];
  const steps = await stepsRunBy(async () => {
    results.push(...(await Promise.all(['adl', 'adl', 'dg2'].map((platform) => build({ platform, cache: false })))));
  });
  expect(steps).toEqual(['k for adl', 'k for dg2', 'k.cl']);
  expect(results[0]).toEqual(results[1]);
  expect(results[0].kernels.k.code).not.toBe(results[1].kernels.k.code);
  expect(await stepsRunBy(() => build({ cache: false }))).toEqual(['k for adl', 'k.cl']);
});

test('a header saved during a compile reaches the next request, and does not poison the cache', async () => {
  const { folder, value } = project();
  let second: Promise<number>;
  const stop = onProgress(({ done }) => {
    if (done === 0 || second) return;
    // Clang has read the old header, and its step is still the one that an identical request would join.
    writeTree(folder, { 'inc/inner.h': '#define VALUE 2\n' });
    second = value();
  });
  await new Promise(setImmediate);
  expect(await value().finally(stop)).toBe(1);
  expect([await second, await value()]).toEqual([2, 2]);
});
