import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type FileContent = string | Uint8Array;

/** Readers see the old content or the new, never a part, whatever stops the write. Makes missing folders. */
export function writeFileAtomic(path: string, content: FileContent): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) {
    writeFileSync(path, content); // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    return;
  }
  const destination = existing ? realpathSync(path) : path;
  const temporary = join(dirname(destination), `.clc-${randomUUID()}.tmp`);
  mkdirSync(dirname(destination), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode: existing?.mode });
    renameSync(temporary, destination);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function fileHolds(path: string, content: FileContent): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size !== Buffer.byteLength(content)) return false;
  return readFileSync(path).equals(typeof content === 'string' ? Buffer.from(content) : content);
}

/** Leaves a file that is up to date untouched, so that watchers and build tools stay quiet. Says whether it wrote. */
export function writeFileIfChanged(path: string, content: FileContent): boolean {
  if (fileHolds(path, content)) return false;
  writeFileAtomic(path, content);
  return true;
}
