import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import koffi from 'koffi';

/** What a driver prints during `action`. It writes to the file descriptor, past `process.stdout`. */
export async function printedDuring(action) {
  const libc = koffi.load('libc.so.6');
  const [dup, dup2] = [libc.func('int dup(int)'), libc.func('int dup2(int, int)')];
  const folder = mkdtempSync(join(tmpdir(), 'printed-'));
  const path = join(folder, 'text');
  const [original, file] = [dup(1), openSync(path, 'w')];
  dup2(file, 1);
  try {
    await action();
    return readFileSync(path, 'utf8');
  } finally {
    dup2(original, 1);
    closeSync(original);
    closeSync(file);
    rmSync(folder, { recursive: true });
  }
}
