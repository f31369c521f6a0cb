/**
 * Installs the package in empty folders, from `npm pack` and from a git URL, and there bundles the headline import
 * with Vite, Rollup and webpack. Needs the npm registry. The git install takes the last commit, not the work tree.
 */

import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const repository = fileURLToPath(new URL('../..', import.meta.url));
const { devDependencies } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
const bundlers = ['vite', 'rollup', 'webpack'].map((name) => `${name}@${devDependencies[name]}`);
const scratch = mkdtempSync(join(tmpdir(), 'clc-package-'));

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

function tryInstall(name, source) {
  const folder = join(scratch, name);
  cpSync(new URL('user-project', import.meta.url), folder, { recursive: true });
  cpSync(join(repository, 'test/corpus/blit/kernel.cl'), join(folder, 'blit.cl'));
  run(folder, 'npm', 'init', '--yes', '--init-type=module');
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source, ...bundlers);
  run(folder, 'npx', '--no', '--', 'intel_clc', '-p', 'adl', '-e', 'blit', '-i', 'blit.cl', '-o', 'blit.h');
  run(folder, 'npx', '--no', '--', 'mesa_clc', '-o', 'blit.spv', 'blit.cl');
  console.log(`${name}: ${run(folder, process.execPath, 'bundle-and-run.mjs')}`);
}

try {
  const tarball = run(repository, 'npm', 'pack', '--silent', '--pack-destination', scratch).split('\n').at(-1);
  tryInstall('pack', join(scratch, tarball));
  tryInstall('git', `git+${pathToFileURL(repository)}#${run(repository, 'git', 'rev-parse', 'HEAD')}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
