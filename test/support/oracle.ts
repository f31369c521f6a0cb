import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, test } from 'vitest';
import { isInstalled, runTool } from './tools.ts';

export { isInstalled, runTool };

/** A test that needs outside programs. Without them it is skipped by name, and fails when CI is set. */
export function oracleTest(tools, name, body) {
  const missing = [tools].flat().filter((tool) => !isInstalled(tool));
  if (missing.length === 0) return test(name, body);
  if (!process.env.CI) return test.skip(`${name} (needs ${missing.join(', ')})`, body);
  test(name, () => {
    throw new Error(`${missing.join(', ')} must be installed when CI is set`);
  });
}

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder that is removed after the current test file. */
export function tempFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'clc-test-')));
  return folders.at(-1);
}
