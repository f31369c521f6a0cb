import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createNodes } from '../../src/entries/nx.ts';
import { packageFile } from '../../src/support/package-file.ts';
import { storing } from '../driver/fixtures.ts';
import { commandEnv, runBin } from '../support/built-package.ts';
import { oracleTest, runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const WORKSPACE = {
  'package.json': { name: 'workspace', private: true },
  'nx.json': { plugins: ['unplugin-clc/nx'], neverConnectToCloud: true },
  '.gitignore': 'node_modules\n.nx\ngenerated\nlocal.h\n',
  'shared/outer.h': '# /* nested */ include "inner.h"\n',
  'shared/inner.h': '#define VALUE 1\n',
  'gpu/clc.config.json': { platform: 'adl', includeDirs: ['../shared'], kernels: ['a.cl', 'b.cl'] },
  'gpu/a.cl': `#include "outer.h"\n${storing('VALUE')}`,
  'gpu/b.cl': `#if __has_include("local.h")\n#include "local.h"\n#endif\n${storing(2)}`,
  'other/clc.config.json': { platform: 'adl', kernels: ['c.cl'] },
  'other/c.cl': storing(3),
};

/** A checkout of its own, as on another machine. */
function checkout(env = {}) {
  const cwd = writeTree(tempFolder(), WORKSPACE);
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageFile('.'), join(cwd, 'node_modules/unplugin-clc'));
  symlinkSync(packageFile('node_modules/nx'), join(cwd, 'node_modules/nx'));
  const options = {
    cwd,
    env: commandEnv({ NX_DAEMON: 'false', NX_NO_CLOUD: 'true', NX_TUI: 'false', FORCE_COLOR: '0', ...env }),
  };
  const nx = async (args) =>
    (await promisify(execFile)(process.execPath, ['node_modules/nx/dist/bin/nx.js', ...args.split(' ')], options))
      .stdout;
  return { cwd, nx };
}

async function startRemoteCache() {
  const entries = new Map();
  const server = createServer(async (request, response) => {
    if (request.method === 'PUT') entries.set(request.url, await buffer(request));
    response
      .writeHead(entries.has(request.url) ? 200 : 404)
      .end(request.method === 'GET' ? entries.get(request.url) : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { NX_SELF_HOSTED_REMOTE_CACHE_SERVER: `http://127.0.0.1:${server.address().port}` };
}

const fetchedIn = (output) => [...output.matchAll(/gpu:clc--(\w+) +\[remote cache\]/g)].map(([, name]) => name).sort();

test("a second machine takes outputs from Nx's remote cache, except where a header differs", async () => {
  const remote = await startRemoteCache();
  const [first, second] = [checkout(remote), checkout(remote)];
  const run = ({ nx }) => nx('run gpu:clc --output-style=static');
  const module = ({ cwd }, name) => readFileSync(join(cwd, `gpu/generated/${name}.adl.js`), 'utf8');
  expect(fetchedIn(await run(first))).toEqual([]);
  writeTree(second.cwd, { 'shared/inner.h': '#define VALUE 5\n' });
  expect(fetchedIn(await run(second))).toEqual(['b']);
  expect(module(second, 'b')).toBe(module(first, 'b'));
  expect(module(second, 'a')).not.toBe(module(first, 'a'));
});

oracleTest('git', 'nx affected follows a nested header outside the project', async () => {
  const { cwd, nx } = checkout();
  runTool('git', ['init', '-q'], { cwd });
  const affected = JSON.parse(await nx('show projects --affected --files=shared/inner.h --with-target=clc --json'));
  expect(affected).toEqual(['gpu']);
});

test('the digest sees a header that git ignores, and only for the entry that includes it', () => {
  const { cwd } = checkout();
  const digests = () =>
    ['a', 'b'].map((name) => runBin('clc', `generate -c gpu/clc.config.json --only ${name} --digest`, { cwd }).stdout);
  const before = digests();
  writeTree(cwd, { 'gpu/local.h': '' });
  expect(digests().map((digest, i) => digest === before[i])).toEqual([true, false]);
});

test('inputs cover a header that a macro names, and a name is one word in the command', async () => {
  const workspaceRoot = writeTree(tempFolder(), {
    'gpu/clc.config.json': {
      platform: 'adl',
      cache: false,
      outputs: ['code'],
      kernels: [{ files: 'a.cl', name: "it's; $x" }],
    },
    'gpu/a.cl': `#define QUOTE(x) #x\n#include QUOTE(../far/away.h)\n${storing(1)}`,
    'far/away.h': '',
  });
  const [[, { projects }]] = await createNodes[1](['gpu/clc.config.json'], { targetName: 'gpu' }, { workspaceRoot });
  const { inputs, outputs, command } = projects.gpu.targets["gpu--it's; $x"];
  expect(inputs).toContain('{workspaceRoot}/far/away.h');
  expect(outputs).toEqual(["{workspaceRoot}/gpu/generated/it's; $x.adl.*.bin"]);
  expect(runTool('sh', ['-c', `printf '%s\\n' ${command}`]).stdout).toContain("\n--only=it's; $x\n");
});

test('Nx blames a bad config file alone, and gets the projects of the others', async () => {
  const { cwd, nx } = checkout();
  writeTree(cwd, { 'other/clc.config.json': { platform: 'nothing' } });
  const files = ['gpu/clc.config.json', 'other/clc.config.json'];
  await expect(createNodes[1](files, {}, { workspaceRoot: cwd })).rejects.toMatchObject({
    errors: [[files[1], expect.any(Error)]],
    partialResults: [[files[0], { projects: { gpu: {} } }]],
  });
  const { stdout, stderr } = await nx('show projects').catch((error) => error);
  expect(stdout + stderr).toMatch(/- other.clc\.config\.json:\s.*nothing/);
});
