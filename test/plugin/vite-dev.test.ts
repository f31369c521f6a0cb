import { dispatch } from 'unplugin-clc/sim';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { runCase } from '../support/corpus.ts';
import { oracleTest } from '../support/oracle.ts';
import { viteConfig } from './bundlers.ts';
import { BLIT, BLIT_SOURCE, createProject, editUntil, importText, REPOSITORY, resultOf, storing } from './fixture.ts';

const PATIENCE = { timeout: 100_000 };

async function serve(project, options, more = {}) {
  const server = await createServer(
    viteConfig(project, options, {
      ...more,
      server: { host: '127.0.0.1', port: 0, fs: { allow: [project.root, REPOSITORY] } },
    }),
  );
  onTestFinished(() => server.close());
  await server.listen();
  const origin = server.resolvedUrls.local[0];
  const get = async (path) => (await fetch(new URL(path, origin))).text();
  /** The URLs that a served module imports. */
  const importsOf = async (path) => [...(await get(path)).matchAll(/from "([^"]+)"/g)].map(([, url]) => url);
  return { server, origin, get, importsOf };
}

test('the dev server serves the headline import, to browsers and to SSR', async () => {
  const project = createProject({
    'blit.cl': BLIT_SOURCE,
    'main.js': "export { default } from './blit.cl?platform=adl';",
  });
  const { server, get, importsOf } = await serve(project);
  const [url] = await importsOf('/main.js');
  runCase(dispatch, (await importText(await get(url))).default, BLIT);
  runCase(dispatch, (await server.ssrLoadModule('/main.js')).default, BLIT);
});

test('odd queries survive the trip through a URL', async () => {
  const project = createProject({
    'math.cl': 'int twice(int x) { return 2 * x; }',
    'a/é b/value.cl': `int twice(int x);\n${storing('twice(N)')}`,
    'main.js': ['D=N=1+2', 'D=N=8 / 2&D=F=a.json', 'D=N=7%265&D=F=a.css', 'D=N=26%2520']
      .map((query, i) => `export { default as k${i} } from './a/é b/value.cl?link=../../math.cl&${query}';`)
      .join('\n'),
  });
  const { get, importsOf } = await serve(project, { platform: 'adl' });
  const modules = await Promise.all((await importsOf('/main.js')).map(async (url) => importText(await get(url))));
  expect(modules.map((module) => resultOf(module.default))).toEqual([6, 8, 10, 12]);
});

test('a dependency can import a kernel, prebundled and in SSR', async () => {
  const project = createProject({
    'node_modules/effects/package.json': '{ "name": "effects", "type": "module", "main": "index.js" }',
    'node_modules/effects/index.js': "export { default } from './value.cl?platform=adl';",
    'node_modules/effects/value.cl': storing(3),
    'index.html': '<script type="module" src="/main.js"></script>',
    'main.js': "export { default } from 'effects';",
  });
  const { server, get, importsOf } = await serve(project, {}, { ssr: { noExternal: ['effects'] } });
  expect(resultOf((await server.ssrLoadModule('/main.js')).default)).toBe(3);
  const [prebundled] = await importsOf('/main.js');
  expect(prebundled).toContain('.vite/deps/effects.js');
  const [url] = await importsOf(prebundled);
  expect(resultOf((await importText(await get(url))).default)).toBe(3);
});

test('a URL cannot reach a file outside server.fs.allow, though an import can', async () => {
  const project = createProject({
    '../outside.cl': `#warning secret\n${storing(4)}`,
    '.env': 'SECRET=1',
    'value.cl': storing(1),
    'main.js': "export { default } from '../outside.cl?platform=adl';",
  });
  const { get, importsOf } = await serve(project);
  expect(await get(`/@fs${project.path('../outside.cl')}?import&platform=dg2`)).toContain('server.fs.allow');
  expect(await get('/value.cl?import&platform=adl&link=../outside.cl')).toContain('server.fs.allow');
  expect(await get('/value.cl?import&link=.env&platform=adl')).toContain('server.fs.deny');
  const [url] = await importsOf('/main.js');
  expect(resultOf((await importText(await get(url))).default)).toBe(4);
});

test('types follow edits to imports and kernels, before any page is opened', async () => {
  const project = createProject({ 'value.cl': storing(1), 'main.ts': '' });
  await serve(project);
  const typesHold = (text) => async () => {
    await expect.poll(() => project.read('clc-env.d.ts'), PATIENCE).toContain(text);
  };
  await editUntil(() => project.write('main.ts', "import './value.cl?platform=adl';"), typesHold('out: Int32Array'));
  await editUntil(() => project.write('value.cl', storing(1).replace('int', 'float')), typesHold('out: Float32Array'));
});

test('a server follows the config file, from a broken one on', async () => {
  const project = createProject({
    'clc.config.json': '{ "platform": ',
    'value.cl': storing('N'),
    'main.js': "export { default } from './value.cl';",
  });
  const { get, importsOf } = await serve(project);
  const served = async () => get((await importsOf('/main.js'))[0]);
  const gives = (value) => async () => {
    await expect.poll(async () => resultOf((await importText(await served())).default), PATIENCE).toBe(value);
  };
  expect(await served()).toContain('invalid JSON');
  for (const N of [1, 2])
    await editUntil(() => project.write('clc.config.json', { platform: 'adl', D: { N } }), gives(N));
});

oracleTest(
  'chromium',
  'a page recovers from errors, and a header updates only the kernel that includes it',
  async () => {
    const project = createProject({
      'index.html': '<body><script type="module" src="/main.js"></script></body>',
      'value.cl': `#include "outer.h"\n${storing('INNER')}`,
      'other.cl': storing(7),
      'worker.js': "import kernel from './other.cl?platform=dg2'; postMessage(kernel.platform);",
      'outer.h': '#include "new/inner.h"',
      'main.js': `
      import { dispatch } from 'unplugin-clc/sim';
      import './other.cl?platform=adl';
      import * as first from './value.cl?platform=adl';
      function show(module) {
        if (!module) return;
        const out = new Int32Array(1);
        dispatch(module.default, { global: [1], args: { out } });
        document.title = 'value ' + out[0];
      }
      show(first);
      new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = ({ data }) => document.body.append(data);
      import.meta.hot.accept('./value.cl?platform=adl', show);`,
    });
    const { origin } = await serve(project);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE.timeout);
    const overlay = page.locator('vite-error-overlay');
    const overlayShows = (part, text) => () => overlay.locator(part, { hasText: text }).waitFor();
    const shows = (value) => () => page.waitForFunction((title) => document.title === title, `value ${value}`);
    const header = (text) => () => project.write('new/inner.h', text);

    await page.goto(origin);
    await overlayShows('.file', 'outer.h:1:10')();
    await editUntil(header('#error still wrong'), overlayShows('.frame', '1 | #error still wrong'));
    await editUntil(header('#define INNER 1'), shows(1));
    await editUntil(header('#define INNER 2'), shows(2));
    await page.getByText('dg2').waitFor();

    const requests = [];
    page.on('request', (request) => requests.push(new URL(request.url()).pathname));
    await editUntil(header('#define INNER 3'), shows(3));
    await editUntil(header('\n#error wrong again'), overlayShows('.file', 'inner.h:2:2'));
    await editUntil(header('#define INNER 4'), shows(4));
    await overlay.waitFor({ state: 'detached' });
    expect(new Set(requests)).toEqual(new Set(['/value.cl']));
  },
);
