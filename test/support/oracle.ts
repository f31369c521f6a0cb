import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, test } from 'vitest';

export const isInstalled = (tool) => process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, tool)));

/** A test that needs outside programs. Without them it is skipped by name, and fails when CI is set. */
export function oracleTest(tools, name, body) {
  const missing = [tools].flat().filter((tool) => !isInstalled(tool));
  if (missing.length === 0) return test(name, body);
  if (!process.env.CI) return test.skip(`${name} (needs ${missing.join(', ')})`, body);
  test(name, () => {
    throw new Error(`${missing.join(', ')} must be installed when CI is set`);
  });
}

/** Runs a program, throws with its output unless it succeeds, and returns `{ stdout, stderr }`. */
export function runTool(command, args, options = {}) {
  const result = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
  if (result.error || result.status !== 0) {
    throw new Error(`${command} ${args.join(' ')}: ${result.error?.message ?? `${result.stderr}${result.stdout}`}`);
  }
  return result;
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
