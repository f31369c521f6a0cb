import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { INDEX_FILE, LIBRARY_FOLDER, libraryFunction } from '../../../src/pipeline/builtin-library.ts';
import { packageFile } from '../../../src/support/package-file.ts';

test('the library holds all that its functions call, whatever LLVM chose to inline', () => {
  const names = Object.keys(JSON.parse(readFileSync(packageFile(join(LIBRARY_FOLDER, INDEX_FILE)), 'utf8')));
  const missing = [];
  for (const name of names) {
    forEachInstr(libraryFunction(name).body, ({ attrs: { callee } }) => {
      if (callee && !names.includes(callee)) missing.push(`${name} calls ${callee}`);
    });
  }
  expect(names.length).toBeGreaterThan(100);
  expect(missing).toEqual([]);
});
