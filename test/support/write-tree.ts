import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Writes `{ 'inc/a.h': '...' }` under `folder`, and returns the folder. A plain object is written as JSON. */
export function writeTree(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isData = typeof content === 'object' && !ArrayBuffer.isView(content);
    writeFileSync(join(folder, name), isData ? JSON.stringify(content) : content);
  }
  return folder;
}
