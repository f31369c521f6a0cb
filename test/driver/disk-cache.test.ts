import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { digest } from '../../src/driver/cache/digest.ts';
import { DiskCache } from '../../src/driver/cache/disk-cache.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const keyInFirstShard = (name) => `0${digest(String(name)).slice(1)}`;

test('byte arrays come back with buffers of their own', () => {
  const cache = new DiskCache(tempFolder());
  cache.set(digest('a'), { name: 'k', code: Uint8Array.of(1, 2, 3, 4) });
  expect([...new Uint32Array(cache.get(digest('a')).code.buffer)]).toEqual([0x04030201]);
  expect(cache.get(digest('b'))).toBeUndefined();
});

test('an entry with any byte changed, cut short, or under another key is a miss', () => {
  const cache = new DiskCache(tempFolder());
  const [key, other] = ['a', 'b'].map(keyInFirstShard);
  cache.set(key, { code: Uint8Array.of(1, 2, 3) });
  const path = join(cache.folder, '0', key);
  const whole = readFileSync(path);
  for (let at = 0; at < whole.length; at++) {
    for (const damaged of [whole.subarray(0, at), whole.with(at, whole[at] ^ 1)]) {
      writeFileSync(path, damaged);
      expect(cache.get(key)).toBeUndefined();
    }
  }
  writeFileSync(join(cache.folder, '0', other), whole);
  expect(cache.get(other)).toBeUndefined();
  cache.set(key, 'repaired');
  expect(cache.get(key)).toBe('repaired');
});

test('the size is bounded: old entries and leftovers go, while used entries and foreign files stay', () => {
  const cache = new DiskCache(writeTree(tempFolder(), { '0/notes.txt': 'mine', '0/.clc-1234.tmp': 'half' }), 1);
  const shard = join(cache.folder, '0');
  for (let i = 0; i < 100; i++) {
    for (const name of readdirSync(shard))
      utimesSync(join(shard, name), 0, statSync(join(shard, name)).mtimeMs / 1000 - 1);
    cache.get(keyInFirstShard(0));
    cache.set(keyInFirstShard(i), new Uint8Array(4000));
    const bytes = readdirSync(shard).reduce((sum, name) => sum + statSync(join(shard, name)).size, 0);
    expect(bytes).toBeLessThanOrEqual(2 ** 20 / 16);
  }
  expect([0, 1, 99].map((i) => cache.get(keyInFirstShard(i)) !== undefined)).toEqual([true, false, true]);
  expect(['notes.txt', '.clc-1234.tmp'].map((name) => existsSync(join(shard, name)))).toEqual([true, false]);
});

test('a folder that cannot be written is no error', () => {
  const cache = new DiskCache(join(writeTree(tempFolder(), { file: '' }), 'file', 'cache'));
  cache.set(digest('a'), 1);
  expect(cache.get(digest('a'))).toBeUndefined();
});
