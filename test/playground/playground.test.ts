import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer, type ViteDevServer } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { testCard } from '../../playground/test-card.ts';
import { REPOSITORY } from '../plugin/fixture.ts';
import { launchChromium } from '../support/chromium.ts';
import { oracleTest, runTool } from '../support/oracle.ts';

const PATIENCE = { timeout: 100_000 };
const TYPES_FILE = join(REPOSITORY, 'playground/clc-env.d.ts');
const committedTypes = readFileSync(TYPES_FILE, 'utf8');

let server: ViteDevServer;
beforeAll(async () => {
  server = await createServer({ root: join(REPOSITORY, 'playground'), logLevel: 'silent', server: { port: 0 } });
  await server.listen();
});
afterAll(async () => {
  await server.close();
  expect(readFileSync(TYPES_FILE, 'utf8')).toBe(committedTypes);
});

function post(body, type = 'application/json') {
  return fetch(`${server.resolvedUrls.local[0]}compile`, { method: 'POST', headers: { 'content-type': type }, body });
}

test('the demo bundles blit, runs it and checks every pixel', () => {
  const { stdout } = runTool(process.execPath, ['--import', 'tsx', 'playground/demo.ts'], { cwd: REPOSITORY });
  expect(stdout).toContain('864 of 864 pixels are right');
});

test('the server listens on loopback, and takes only JSON', async () => {
  expect(server.httpServer.address().address).toBe('127.0.0.1');
  const draft = JSON.stringify({ source: '', platform: 'adl' });
  const responses = await Promise.all([post(draft, 'text/plain'), post('{'), post('null'), post(draft)]);
  expect(responses.map(({ status }) => status)).toEqual([400, 400, 400, 200]);
});

test('typed source cannot include a file outside its folder', async () => {
  const outside = join(REPOSITORY, 'playground/kernels/pixel.h');
  const errorsIncluding = async (path) => {
    const source = `#include "${path}"\nkernel void k(global uint *dst) { *dst = pack(1); }`;
    return (await (await post(JSON.stringify({ source, platform: 'adl' }))).json()).errors;
  };
  expect(await errorsIncluding('pixel.h')).toEqual([]);
  for (const path of [outside, `${'../'.repeat(8)}${outside}`]) {
    expect(await errorsIncluding(path)).toMatchObject([{ file: 'kernel.cl', line: 1 }]);
  }
});

oracleTest('chromium', 'the page shows each stage and picture, and follows edits', async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  page.setDefaultTimeout(PATIENCE.timeout);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));

  const pixelAt = (x, y) =>
    page.evaluate(
      ([x, y]) => [...document.querySelector('canvas').getContext('2d').getImageData(x, y, 1, 1).data],
      [x, y],
    );
  const expectPixel = (x, y, rgba) => expect.poll(() => pixelAt(x, y), PATIENCE).toEqual(rgba);
  const cardAt = (x, y) => [...new Uint8Array(testCard(256, 192).buffer, 4 * (y * 256 + x), 4)];
  const textOf = (selector) => page.locator(selector).innerText();

  await page.goto(server.resolvedUrls.local[0]);
  await page.locator('#status', { hasText: 'compiled' }).waitFor();
  await expectPixel(64 + 40, 32 + 5, cardAt(40, 5));
  expect(await textOf('#spirv')).toContain('OpEntryPoint Kernel');
  expect(await textOf('#nir')).toContain('store_global');
  expect(await textOf('#header')).toContain('gfx12_clc_blit');
  expect(await textOf('dl')).toMatch(/^(\D+\d+(\.\d)?){6}$/);

  await page.locator('#assembly [data-line="10"]', { hasText: 'send' }).first().click();
  expect(await textOf('#editor .selected')).toContain('dst[to_y');
  // The coloured text must lie exactly under the text that is typed.
  const { x, y, height } = await page.locator('#editor .line').nth(4).boundingBox();
  await page.mouse.click(x + 100, y + height / 2);
  expect(await textOf('#editor .selected')).toContain('x >= width');
  expect(await page.locator('#nir .selected').first().innerText()).toMatch(/= u(lt|ge)/);
  expect(await page.locator('#spirv .selected').first().innerText()).toMatch(/= OpU(Less|Greater)/);

  await page.selectOption('#platform', 'dg2');
  await page.locator('#header', { hasText: 'gfx125_clc_blit' }).waitFor();

  await page.getByRole('button', { name: 'blur' }).click();
  const meanOfBars = cardAt(31, 5).map((left, i) => Math.round((3 * left + 2 * cardAt(32, 5)[i]) / 5));
  await expectPixel(31, 5, meanOfBars);
  await page.getByRole('button', { name: 'mandelbrot' }).click();
  await expectPixel(170, 96, [0, 0, 0, 255]);
  expect(await pixelAt(0, 0)).not.toEqual([0, 0, 0, 255]);

  const markup = '<img src=x onerror="throw 1">';
  await page.fill('#source', `// ${markup}\n#error ${markup}`);
  await page.locator('#diagnostics', { hasText: `kernel.cl:2:2: error: ${markup}` }).waitFor();
  expect(await page.locator('img').count()).toBe(0);

  await page.fill(
    '#source',
    'kernel void fill(global uint *dst, uint red) { dst[get_global_id(0)] = 0xff000000 | red; }',
  );
  await page.getByLabel('red', { exact: true }).fill('200');
  await expectPixel(9, 0, [200, 0, 0, 255]);

  await page.fill('#source', 'kernel void stray(global uint *dst) { dst[1 << 20] = 1; }');
  await page.locator('#fault', { hasText: /bounds|outside/ }).waitFor();
  expect(faults).toEqual([]);
});
