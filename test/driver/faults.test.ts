import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFileAtomic, writeFileIfChanged } from '../../src/support/write-file.ts';
import { binPath, commandEnv, runBin, runScript, startBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { storing } from './fixtures.ts';

/** Each level doubles the preprocessor's work. */
const ENDLESS = `#if __INCLUDE_LEVEL__ < 60\n#include "endless.cl"\n#include "endless.cl"\n#endif\n`;
const project = () => writeTree(tempFolder(), { 'k.cl': storing(1), 'endless.cl': ENDLESS, 'k.h': 'old' });
const HEADER = ['-p', 'adl', '-e', 'k', '-i', 'k.cl', '-o', 'k.h'];

const PRELUDE = `const attempt = (file, options) => clc
  .compile({ files: [file], platform: 'adl', cache: false, ...options })
  .then(({ kernels }) => Object.keys(kernels).join(), (error) => error.name + ': ' + error.message);`;

// That each script ends by itself shows that idle workers do not keep a process alive.
test('after a timeout or a trap in clang, the next compile works; and the calling thread stays free', () => {
  const cwd = writeTree(project(), { 'trap.cl': '#pragma clang __debug crash\n' });
  const [timedOut, queued, ticks, trapped, next] = runScript(
    `${PRELUDE}
    let ticks = 0;
    setInterval(() => ticks++, 10).unref();
    const both = await Promise.all([attempt('endless.cl', { timeout: 1 }), attempt('k.cl')]);
    return [...both, ticks, await attempt('trap.cl'), await attempt('k.cl')];`,
    { cwd, env: { CLC_WORKERS: '1' } },
  );
  expect(timedOut).toMatch(/^CompileError: .*endless.cl: error: compile timeout limit exceeded: 1 seconds/);
  expect(trapped).toMatch(/^CompileError: .*trap.cl/);
  expect([queued, next]).toEqual(['k', 'k']);
  expect(ticks).toBeGreaterThan(0);
});

test('a worker that dies fails only its own compile, at once', () => {
  const [killed, next, afterIdleDeath] = runScript(
    `${PRELUDE}
    let worker;
    process.on('worker', (started) => { worker = started; });
    await attempt('k.cl');
    setTimeout(() => worker.terminate(), 200);
    const results = await Promise.all([attempt('endless.cl'), attempt('k.cl')]);
    await worker.terminate();
    return [...results, await attempt('k.cl')];`,
    { cwd: project(), env: { CLC_WORKERS: '1' } },
  );
  expect(killed).toContain('a compiler thread died');
  expect([next, afterIdleDeath]).toEqual(['k', 'k']);
});

test('a step that waits behind an endless one gets a thread of its own, which shares the loaded clang', () => {
  const [first, threads, compiles] = runScript(
    `${PRELUDE}
    let [threads, compiles] = [0, 0];
    process.on('worker', () => threads++);
    const { compile } = WebAssembly;
    WebAssembly.compile = (bytes) => (compiles++, compile(bytes));
    await attempt('k.cl');
    const first = await Promise.race([attempt('endless.cl'), attempt('k.cl')]);
    const seen = [first, threads, compiles];
    setTimeout(process.exit, 100, 0);
    return seen;`,
    { cwd: project(), env: { CLC_WORKERS: '2' } },
  );
  expect([first, threads, compiles]).toEqual(['k', 2, 1]);
});

test('a timeout ends a native clang too', () => {
  const clang = `#!/bin/sh
    if [ "$1" = --version ]; then echo clang version 20; exit; fi
    while [ -e k.cl ]; do echo >> beats; sleep 0.05; done`;
  const cwd = writeTree(project(), { clang });
  chmodSync(join(cwd, 'clang'), 0o755);
  const [error, beats, later] = runScript(
    `${PRELUDE}
    const { existsSync, statSync } = await import('node:fs');
    const beatsAfter = (ms) => new Promise((resolve) => setTimeout(() => resolve(statSync('beats').size), ms));
    let error;
    for (let timeout = 1; !existsSync('beats'); timeout *= 2) error = await attempt('k.cl', { clang: './clang', timeout });
    return [error, await beatsAfter(100), await beatsAfter(300)];`,
    { cwd },
  );
  expect(error).toContain('compile timeout');
  expect(later).toBe(beats);
});

test('a hit starts no thread and loads no clang', () => {
  const cwd = project();
  const script = `let loads = 0;
    process.on('worker', () => loads++);
    globalThis.WebAssembly = new Proxy(WebAssembly, { get: (real, key) => (loads++, real[key]) });
    const { kernels } = await clc.compile({ files: ['k.cl'], platform: 'adl', cache: 'cache' });
    return [loads, kernels.k.sha1];`;
  const [coldLoads, sha1] = runScript(script, { cwd });
  expect(coldLoads).toBeGreaterThan(0);
  expect(runScript(script, { cwd })).toEqual([0, sha1]);
});

test('builds that share a cache agree, even when one is killed', async () => {
  const folders = [project(), project(), project()];
  const env = { CLC_CACHE_DIR: join(tempFolder(), 'cache') };
  const builds = folders.map((cwd) => startBin('intel_clc', HEADER, { cwd, env }));
  await expect.poll(() => existsSync(env.CLC_CACHE_DIR), { interval: 2, timeout: 100_000 }).toBe(true);
  builds[0].child.kill('SIGKILL');
  const [, ...survivors] = await Promise.all(builds.map(({ exit }) => exit));
  expect(survivors.map(([status]) => status)).toEqual([0, 0]);
  const [killed, first, second] = folders.map((folder) => readFileSync(join(folder, 'k.h'), 'utf8'));
  expect(second).toBe(first);
  expect(['old', first]).toContain(killed);
  expect(runBin('intel_clc', HEADER.slice(0, -2), { cwd: folders[0], env }).stdout).toBe(first);
});

oracleTest('prlimit', 'a disk that fills up leaves the old output, and no part of a cache entry', () => {
  const cwd = project();
  const env = commandEnv({ CLC_CACHE_DIR: join(cwd, 'cache') });
  // Writes beyond the limit fail midway, as on a full disk.
  const command = ['--fsize=16', process.execPath, binPath('intel_clc'), ...HEADER];
  const { status, stderr } = spawnSync('prlimit', command, { cwd, env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, 'k.h: error: cannot write the file: EFBIG: file too large\n']);
  expect(readFileSync(join(cwd, 'k.h'), 'utf8')).toBe('old');
  const files = readdirSync(cwd, { recursive: true }).filter((name) => statSync(join(cwd, name)).isFile());
  expect(files.sort()).toEqual(['endless.cl', 'k.cl', 'k.h']);
});

/** File modes do not hold root back, so there the command runs without the capability to override them. */
const OBEYING_MODES = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : ['env'];

oracleTest(OBEYING_MODES[0], 'a read-only cache gives its hits, and misses still compile', () => {
  const cwd = project();
  const cache = join(cwd, 'cache');
  const [command, ...start] = [...OBEYING_MODES, process.execPath, binPath('intel_clc'), '-e', 'k', '-i', 'k.cl'];
  const build = (platform) =>
    runTool(command, [...start, '-p', platform], { cwd, env: commandEnv({ CLC_CACHE_DIR: cache }) });
  const entries = () => readdirSync(cache, { recursive: true });
  const setModes = (mode) => {
    for (const name of ['', ...entries()]) chmodSync(join(cache, name), mode);
  };
  const { stdout } = build('adl');
  const before = entries();
  setModes(0o555);
  const [hit, miss] = ['adl', 'dg2'].map(build);
  setModes(0o755);
  expect(hit.stdout).toBe(stdout);
  expect(miss).toMatchObject({ stderr: '', stdout: expect.stringContaining('gfx125_clc_k') });
  expect(entries()).toEqual(before);
});

test('an atomic write goes through a symlink, keeps the mode, and skips what is unchanged', () => {
  const folder = writeTree(tempFolder(), { real: 'old' });
  chmodSync(join(folder, 'real'), 0o600);
  symlinkSync('real', join(folder, 'link'));
  writeFileAtomic(join(folder, 'link'), 'new');
  expect(readFileSync(join(folder, 'real'), 'utf8')).toBe('new');
  expect(statSync(join(folder, 'real')).mode & 0o777).toBe(0o600);
  expect(['new', 'né', 'né'].map((text) => writeFileIfChanged(join(folder, 'real'), text))).toEqual([
    false,
    true,
    false,
  ]);
});
