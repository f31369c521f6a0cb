import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { LIMITS } from '../../support/limits.ts';

/** The digest of each file that a step read, and `null` for each that it did not find. */
export type FileDigests = Record<string, string | null>;

export function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** The digest of plain data, which may hold byte arrays. */
export function digestOfData(data: unknown): string {
  return digest(JSON.stringify(data, (_, value) => (value instanceof Uint8Array ? { bytes: digest(value) } : value)));
}

/** `null` when there is no file that a compile could read. */
export function digestOfFile(path: string): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LIMITS.spirvBytes.max ? digest(readFileSync(path)) : null;
  } catch {
    return null;
  }
}

/** A path that a step did not find may have become a folder, such as one that `-I` names, and that is a change too. */
export function currentDigest(path: string): string | null {
  return digestOfFile(path) ?? (existsSync(path) ? 'not a file' : null);
}
