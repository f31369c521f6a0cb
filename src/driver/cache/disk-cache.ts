/**
 * Plain data on disk, by key. Any number of processes can share a folder: an entry appears whole or not at all, and
 * carries a checksum. The cache only saves time, so a damaged entry is a miss and a failed write is no error.
 */

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Deserializer, Serializer } from 'node:v8';
import { alignUp } from '../../support/align-up.ts';
import { writeFileAtomic } from '../../support/write-file.ts';

const DEFAULT_MEGABYTES = 256;
const CHECKSUM_BYTES = 32;
/** A key's first hex digit picks a subfolder. Each has its share of the size, so that eviction reads only one. */
const SHARDS = 16;
const DISK_BLOCK_BYTES = 4096;
/** Eviction frees some room beyond the bound, so that it is not needed again at the next write. */
const FILL_AFTER_EVICTION = 0.8;
/** Entries, and what a killed writer left behind. Nothing else in the folder is ours to delete. */
const OWN_FILE = /^([0-9a-f]{64}|\.clc-[0-9a-f-]+\.tmp)$/;

/** What this process knows of each subfolder's size: as last measured, plus its own writes since. */
const shardBytes = new Map<string, number>();

export function defaultCacheFolder(): string {
  const { CLC_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (CLC_CACHE_DIR) return resolve(CLC_CACHE_DIR);
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'node_modules'))) return join(folder, 'node_modules', '.cache', 'unplugin-clc');
  }
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'unplugin-clc');
}

const checksum = (key: string, body: Uint8Array): Buffer => createHash('sha256').update(key).update(body).digest();
const onDisk = (bytes: number): number => alignUp(bytes, DISK_BLOCK_BYTES);

/** Deletes the least recently used entries if there are too many, and returns the size of the rest. */
function evict(shard: string, maxBytes: number): number {
  const entries = readdirSync(shard)
    .filter((name) => OWN_FILE.test(name))
    .flatMap((name) => {
      const stats = statSync(join(shard, name), { throwIfNoEntry: false });
      return stats?.isFile() ? [{ name, bytes: onDisk(stats.size), usedAt: stats.mtimeMs }] : [];
    });
  let total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= maxBytes) return total;
  for (const { name, bytes } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    if (total <= maxBytes * FILL_AFTER_EVICTION) break;
    rmSync(join(shard, name), { force: true });
    total -= bytes;
  }
  return total;
}

function markUsed(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // A read-only cache still gives hits.
  }
}

export class DiskCache {
  readonly folder: string;
  readonly #maxShardBytes: number;

  constructor(folder: string, megabytes: number = Number(process.env.CLC_CACHE_MEGABYTES) || DEFAULT_MEGABYTES) {
    this.folder = folder;
    this.#maxShardBytes = (megabytes * 2 ** 20) / SHARDS;
  }

  /** `key` is a SHA-256 in hex. */
  get<T>(key: string): T | undefined {
    try {
      const entry = readFileSync(this.#pathOf(key));
      const body = entry.subarray(CHECKSUM_BYTES);
      if (!checksum(key, body).equals(entry.subarray(0, CHECKSUM_BYTES))) return undefined;
      markUsed(this.#pathOf(key));
      // Unlike v8.deserialize, the base class gives each byte array a buffer of its own.
      const reader = new Deserializer(body);
      reader.readHeader();
      return reader.readValue();
    } catch {
      return undefined;
    }
  }

  set(key: string, value: unknown): void {
    const writer = new Serializer();
    writer.writeHeader();
    writer.writeValue(value);
    const body = writer.releaseBuffer();
    const bytes = onDisk(CHECKSUM_BYTES + body.length);
    if (bytes > this.#maxShardBytes * FILL_AFTER_EVICTION) return;
    const shard = dirname(this.#pathOf(key));
    try {
      writeFileAtomic(this.#pathOf(key), Buffer.concat([checksum(key, body), body]));
      const estimate = (shardBytes.get(shard) ?? Infinity) + bytes;
      shardBytes.set(shard, estimate > this.#maxShardBytes ? evict(shard, this.#maxShardBytes) : estimate);
    } catch {
      // The disk is full or read-only, and the caller already has its result.
    }
  }

  #pathOf(key: string): string {
    return join(this.folder, key[0], key);
  }
}
