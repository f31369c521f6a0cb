/** Wherever an input lies in a workspace, and however it is reached, every host follows it. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { createServer } from 'vite';
import { test } from 'vitest';
import { binPath, commandEnv } from '../support/built-package.ts';
import { BUNDLERS, viteConfig } from './bundlers.ts';
import { CACHE, createProject, editUntil, importText, resultOf, storing } from './fixture.ts';

const STORE = '../node_modules/.pnpm/dep@1.0.0/node_modules/dep';
const optional = (name) => `#if __has_include("${name}")\n#include "${name}"\n#endif\n`;
const adds = (bit) => `+ ${bit}\n`;

/** Each header adds a term to the sum that the kernel stores. */
const kernelSource = (own) =>
  storing(`${own}
#include <linked/b.h>
#include <dep/d.h>
#include <current/v.h>
${optional('dangling.h')}`);

function link(project, name, target) {
  mkdirSync(dirname(project.path(name)), { recursive: true });
  rmSync(project.path(name), { force: true });
  symlinkSync(project.path(target), project.path(name));
}

/** The nth edit sets bit n of the sum. */
const PLACES = {
  'a kernel outside the root': (project) => project.write('../fx/k.cl', kernelSource(1)),
  'a header in a linked folder': (project) => project.write('../shared/inc/b.h', adds(2) + optional('../up.h')),
  'a new header above a linked folder': (project) => project.write('../shared/up.h', adds(4)),
  "a header in pnpm's store": (project) => project.write(`${STORE}/d.h`, adds(8)),
  'a link that leads elsewhere now': (project) => link(project, 'current', '../v2'),
  'the target of a dangling link': (project) => project.write('../later/on.h', adds(32)),
};

/** The root is `app`, and the kernel is in a sibling package that `node_modules` links to. */
function createWorkspace() {
  const project = createProject({
    '../fx/package.json': { name: 'fx', type: 'module' },
    '../fx/k.cl': kernelSource(0),
    '../shared/inc/b.h': '',
    [`${STORE}/d.h`]: '',
    '../v1/v.h': '',
    '../v2/v.h': adds(16),
    'clc.config.json': {
      platform: 'adl',
      includeDirs: ['.', 'node_modules'],
      kernels: 'node_modules/fx/k.cl',
      cache: CACHE,
    },
    'main.js': "export { default } from 'fx/k.cl';",
  });
  link(project, 'node_modules/fx', '../fx');
  link(project, 'node_modules/dep', STORE);
  link(project, 'linked', '../shared/inc');
  link(project, 'current', '../v1');
  link(project, '../fx/dangling.h', '../later/on.h');
  return project;
}

const valueIn = async (code) => resultOf((await importText(code)).default);

function startNode(project, args) {
  const child = spawn(process.execPath, args, { cwd: project.root, env: commandEnv() });
  const exit = once(child, 'exit');
  return { child, stop: () => child.kill() && exit };
}

async function devServer(project, read) {
  const server = await createServer(viteConfig(project, {}, { server: { middlewareMode: true, ws: false } }));
  return { read: () => read(server), stop: () => server.close() };
}

/** Each starts watching, and gives a way to read the sum that its latest kernel stores. */
const HOSTS = {
  ...Object.fromEntries(
    Object.entries(BUNDLERS).map(([name, { watch }]) => [
      name,
      async (project) => ({
        stop: await watch(project, {}, () => {}),
        read: () => valueIn(project.read('out/main.js')),
      }),
    ]),
  ),
  "Vite's dev server": (project) =>
    devServer(project, async (server) => {
      const [, url] = (await server.transformRequest('/main.js')).code.match(/from "([^"]+)"/);
      return valueIn((await server.transformRequest(url.replace(/(?<=\?)(t=\d+&?|import&?)+/, ''))).code);
    }),
  'SSR in dev': (project) =>
    devServer(project, async (server) => resultOf((await server.ssrLoadModule('/main.js')).default)),
  vitest(project) {
    project.write('main.js', "export { default } from '../fx/k.cl';");
    project.write(
      'sum.test.js',
      "import k from './main.js';\ntest('', ({ task }) => { task.meta.k = { ...k, code: [...k.code] }; });",
    );
    project.write(
      'vitest.config.js',
      `import clc from 'unplugin-clc/vite';
      const onTestCaseResult = (test) => console.log('KERNEL', JSON.stringify(test.meta().k));
      const test = { globals: true, pool: 'threads', reporters: [{ onTestCaseResult }], experimental: { fsModuleCache: true } };
      export default { plugins: [clc({ emit: 'isa' })], test };`,
    );
    const { child, stop } = startNode(project, ['node_modules/vitest/vitest.mjs', '--watch']);
    let kernel: { code: number[] };
    createInterface(child.stdout).on('line', (line) => {
      if (line.startsWith('KERNEL')) kernel = JSON.parse(line.slice('KERNEL'.length));
    });
    return { stop, read: () => resultOf({ ...kernel, code: Uint8Array.from(kernel.code) }) };
  },
  'clc generate': (project) => ({
    ...startNode(project, [binPath('clc'), 'generate', '--watch']),
    read: () => valueIn(project.read('generated/k.adl.js')),
  }),
};

test.concurrent.for(Object.keys(HOSTS))('%s follows an input in every place', async (host, { expect }) => {
  const project = createWorkspace();
  const { read, stop } = await HOSTS[host](project);
  const stores = (sum, message) => expect.poll(read, { timeout: 90_000, interval: 100, message }).toBe(sum);
  try {
    await stores(0, 'at first');
    for (const [bit, [place, edit]] of Object.entries(PLACES).entries()) {
      await editUntil(
        () => edit(project),
        () => stores(2 ** (bit + 1) - 1, place),
      );
    }
  } finally {
    await stop();
  }
});
