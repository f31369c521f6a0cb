/** The playground's real server, and its page in Chromium. */

import { join } from 'node:path';
import { createServer, type ViteDevServer } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { testCard } from '../../playground/test-card.ts';
import { REPOSITORY } from '../plugin/fixture.ts';
import { launchChromium } from '../support/chromium.ts';
import { oracleTest } from '../support/oracle.ts';

const PATIENCE = { timeout: 30_000 };

export const PLAYGROUND = join(REPOSITORY, 'playground');
export let server: ViteDevServer;
let browser: ReturnType<typeof launchChromium> | undefined;

beforeAll(async () => {
  server = await createServer({ root: PLAYGROUND, logLevel: 'silent', server: { port: 0 } });
  await server.listen();
});
afterAll(async () => {
  await (await browser)?.close();
  await server.close();
});

export const cardAt = (x, y) => [...new Uint8Array(testCard(256, 192).buffer, 4 * (y * 256 + x), 4)];

/** A visitor with nothing stored. `tab` is open from the start, which spares the first sample's run. */
export async function visit(tab, url = server.resolvedUrls.local[0]) {
  browser ??= launchChromium();
  const page = await (await browser).newPage({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  page.setDefaultTimeout(PATIENCE.timeout);
  page.on('pageerror', (error) => faults.push(error)).on('dialog', (dialog) => dialog.accept());
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.addInitScript((name) => (localStorage['clc-playground:open'] ??= name), tab);
  await page.goto(url);

  const soon = (read) => expect.poll(read, PATIENCE);
  const field = (name) => page.getByLabel(name, { exact: true });
  const pixelAt = (x, y) =>
    page.evaluate(
      ([x, y]) => [...(document.querySelector('.picture')?.getContext('2d').getImageData(x, y, 1, 1).data ?? [])],
      [x, y],
    );
  return {
    page,
    field,
    click: (name) => page.getByRole('button', { name, exact: true }).click(),
    type: (source) => field('Kernel source').fill(source),
    text: (selector) => soon(() => page.locator(selector).innerText()),
    count: (selector) => soon(() => page.locator(selector).count()),
    cells: (count) => soon(async () => (await page.locator('td').allInnerTexts()).slice(0, count)),
    pixel: (x, y) => soon(() => pixelAt(x, y)),
  };
}

export const pageTest = (name, body, tools = []) => oracleTest(['chromium', ...tools], name, body);
