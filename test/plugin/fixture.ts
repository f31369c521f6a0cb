import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dispatch } from 'unplugin-clc/sim';
import { CORPUS } from '../support/corpus.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const BLIT = CORPUS.find(({ name }) => name === 'blit');
export const BLIT_SOURCE = readFileSync(BLIT.file, 'utf8');

/** Shared by the projects of one test file, so that a kernel is compiled once for all hosts. */
export const CACHE = tempFolder();

/** A user's project in a temporary folder, with the built package and vitest installed. */
export function createProject(files, { folder = 'app' } = {}) {
  const root = join(realpathSync(tempFolder()), folder);
  const path = (name) => join(root, name);
  const write = (name, content) => writeTree(root, { [name]: content });
  writeTree(root, { 'package.json': { type: 'module' }, ...files });
  mkdirSync(path('node_modules'), { recursive: true });
  symlinkSync(REPOSITORY, path('node_modules/unplugin-clc'), 'junction');
  symlinkSync(join(REPOSITORY, 'node_modules/vitest'), path('node_modules/vitest'), 'junction');
  return { root, path, write, read: (name) => readFileSync(path(name), 'utf8') };
}

/** A kernel that stores one number, which `resultOf` reads back. */
export const storing = (value, name = 'value') => `kernel void ${name}(global int *out) { *out = ${value}; }\n`;

export function resultOf(kernel) {
  const out = new Int32Array(1);
  dispatch(kernel, { global: [1], args: { out } });
  return out[0];
}

export const importText = (code) => import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`);

/** No watcher says when it is ready, so an edit is repeated, ever more slowly, until `effect` resolves. */
export async function editUntil(edit, effect) {
  let timer: NodeJS.Timeout;
  function repeat(pause) {
    edit();
    timer = setTimeout(repeat, pause, 2 * pause).unref();
  }
  repeat(2000);
  try {
    return await effect();
  } finally {
    clearTimeout(timer);
  }
}

/** A stream of events that a test can wait on. */
export function eventQueue() {
  const events = [];
  let wake = () => {};
  return {
    push(event) {
      events.push(event);
      wake();
    },
    until: (accepts, edit = () => {}) =>
      editUntil(edit, async () => {
        for (;;) {
          if (events.length === 0) await new Promise((resolve) => (wake = resolve));
          const event = await events.shift();
          if (await accepts(event)) return event;
        }
      }),
  };
}

/** Each `@ts-expect-error` in the project is an assertion too: tsc fails on one that finds no error. */
export function typeErrors(project, ...args) {
  const tsc = join(REPOSITORY, 'node_modules/typescript/bin/tsc');
  return spawnSync(process.execPath, [tsc, ...args], { cwd: project.root, encoding: 'utf8' }).stdout;
}
