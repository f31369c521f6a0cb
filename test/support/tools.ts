// Outside programs, for tests and for the scripts that run without vitest.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** `tool` is a command, or the absolute path of a file. */
export const isInstalled = (tool) =>
  process.env.PATH.split(delimiter).some((folder) => existsSync(resolve(folder, tool)));

/** Runs a program, throws with its output unless it succeeds, and returns `{ stdout, stderr }`. */
export function runTool(command, args, options = {}) {
  const result = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
  if (result.error || result.status !== 0) {
    throw new Error(`${command} ${args.join(' ')}: ${result.error?.message ?? `${result.stderr}${result.stdout}`}`);
  }
  return result;
}
