/** The built package as users run it: in processes of its own, with real worker threads. */

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/support/package-file.ts';
import { tempFolder } from './oracle.ts';

export const binPath = (name) => packageFile(`dist/${name}.js`);

const sharedCache = tempFolder();

/** The tests of one file share a cache, and never touch the user's. */
export function commandEnv(env = {}) {
  return { ...process.env, CLC_CACHE_DIR: sharedCache, ...env };
}

function runNode(args, { env, ...options } = {}) {
  return spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 100_000, env: commandEnv(env), ...options });
}

/** Runs one of the commands to its end, and returns `{ status, stdout, stderr }`. A string is split at spaces. */
export function runBin(name, args, options) {
  return runNode([binPath(name), ...(typeof args === 'string' ? args.split(' ').filter(Boolean) : args)], options);
}

/** Starts a command that is stopped when the test ends. `output` grows with all that it prints. */
export function startBin(name, args, { env, ...options } = {}) {
  const child = spawn(process.execPath, [binPath(name), ...args], { env: commandEnv(env), ...options });
  const started = { child, output: '', exit: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      started.output += chunk;
    });
  }
  onTestFinished(async () => {
    child.kill();
    await started.exit;
  });
  return started;
}

/** Runs the body of an async function, with the package's exports as `clc`, and returns its JSON result. */
export function runScript(body, options) {
  const script = `import * as clc from ${JSON.stringify(pathToFileURL(binPath('index')))};
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { status, stdout, stderr } = runNode(['--input-type=module', '-e', script], options);
  if (status !== 0) throw new Error(`the script ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
