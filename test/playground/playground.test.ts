import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { REPOSITORY } from '../plugin/fixture.ts';
import { runTool, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';
import { cardAt, PLAYGROUND, pageTest, server, visit } from './page.ts';

const SCALE = 'kernel void scale(global float *values, float factor) { values[get_global_id(0)] *= factor; }';

function post(body, type = 'application/json') {
  return fetch(`${server.resolvedUrls.local[0]}compile`, { method: 'POST', headers: { 'content-type': type }, body });
}

test('the demo bundles blit, runs it and checks every pixel, and its committed types are current', () => {
  const types = () => readFileSync(join(PLAYGROUND, 'clc-env.d.ts'), 'utf8');
  const committed = types();
  const { stdout } = runTool(process.execPath, ['--import', 'tsx', 'playground/demo.ts'], { cwd: REPOSITORY });
  expect(stdout).toContain('864 of 864 pixels are right');
  expect(types()).toBe(committed);
});

test('the server listens on loopback, and takes only JSON', async () => {
  expect(server.httpServer.address().address).toBe('127.0.0.1');
  const draft = JSON.stringify({ source: '', platform: 'adl' });
  const responses = await Promise.all([post(draft, 'text/plain'), post('{'), post('null'), post(draft)]);
  expect(responses.map(({ status }) => status)).toEqual([400, 400, 400, 200]);
});

test("a request that names only a platform gets Mesa's ABI, with its code as a list", async () => {
  const [{ kernel, stages, stats }] = (await (await post(JSON.stringify({ source: SCALE, platform: 'adl' }))).json())
    .kernels;
  expect(kernel.code).toHaveLength(kernel.progData.programSize);
  expect(stages.assembly).toContainEqual({ text: expect.stringContaining('mul'), sourceLine: 1 });
  expect(kernel.progData.progMask).toBe(stats.simd / 8);
});

test('a note names no temporary folder, nor does it when it comes from the cache', async () => {
  const draft = JSON.stringify({ source: `#define A 1\n#define A 2\n${SCALE}`, platform: 'adl' });
  for (const _ of ['compiled', 'cached']) {
    expect((await (await post(draft)).json()).warnings[0].message).toMatch(/\nkernel\.cl:1:9: note: /);
  }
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

describe('the samples', () => {
  pageTest('blit shows each stage tied to its source, and wraps in both directions', async () => {
    const { page, field, text, pixel } = await visit('blit');
    await pixel(64 + 40, 32 + 5).toEqual(cardAt(40, 5));
    await text('#spirv').toContain('OpEntryPoint Kernel');
    await text('#figures').toMatch(/^(\D+\d+(\.\d)?)+$/);
    await page.locator('#assembly [data-line="10"]', { hasText: 'send' }).first().click();
    await text('#editor .selected').toContain('dst[to_y');
    await page.locator('.cm-line', { hasText: 'x >= width' }).click();
    await text('#nir .selected >> nth=0').toMatch(/= u(lt|ge)/);
    await text('#spirv .selected >> nth=0').toMatch(/= OpU(Less|Greater)/);

    await field('dx').fill('300');
    await pixel(44 + 40, 32 + 5).toEqual(cardAt(40, 5));
    await field('dx').fill('-50');
    await pixel(256 - 10, 32 + 5).toEqual(cardAt(40, 5));
    await page.selectOption('#platform', 'bmg');
    await text('#header').toContain('bmg_clc_');
    await field('dx').fill('1');
    await pixel(1 + 31, 32 + 5).toEqual(cardAt(31, 5));
    await page.selectOption('#abi', 'mesa');
    await text('#diagnostics').toContain('zebin');
    await page.selectOption('#platform', 'dg2');
    await text('#header').toContain('struct brw_kernel gfx125_clc_blit');
  });

  pageTest('a long run shows its progress and can be stopped, and inlined code is tied to its header', async () => {
    const { page, field, click, text, pixel } = await visit('blur');
    await pixel(31, 5).toEqual(cardAt(31, 5).map((left, i) => Math.round((3 * left + 2 * cardAt(32, 5)[i]) / 5)));
    await page.locator('#assembly [data-file="pixel.h"][data-line="7"]').first().click();
    await text('#editor .selected').toContain('convert_uchar4_sat');
    await click('kernel.cl');
    await text('#editor').toContain('kernel void blur');

    await field('radius').fill('x');
    await text('#fault').toContain('radius must be an integer');
    await field('radius').fill('200');
    await text('#run-state').toMatch(/^running: \d+%/);
    await text('#fault').toBe('');
    await click('Stop');
    await text('#run-state').toBe('stopped');
    await field('radius').fill('0');
    await pixel(31, 5).toEqual(cardAt(31, 5));
  });

  pageTest('race has its bug marked on both lines, until it is mended', async () => {
    const { page, type, text, cells, count } = await visit('race');
    await text('#run-state').toBe('found a bug');
    await text('#fault').toMatch(/race.*tile/);
    expect(await page.locator('.cm-line:has(.cm-lintRange-error)').allInnerTexts()).toEqual([
      expect.stringContaining('tile[id] ='),
      expect.stringContaining('= tile[last - id]'),
    ]);
    await type(readFileSync(join(PLAYGROUND, 'kernels/race.cl'), 'utf8').replace('// barrier', 'barrier'));
    await text('#run-state').toBe('no bug found');
    await cells(2).toEqual(['31', '30']);
    await count('.cm-lint-marker-error').toBe(0);
  });

  pageTest('swirl samples an image, and sums prints', async () => {
    const { field, click, text, cells, pixel } = await visit('swirl');
    await pixel(5, 5).toEqual(cardAt(5, 5));
    await pixel(135, 96).not.toEqual(cardAt(135, 96));
    await text('#nir').toContain('info samplers {"argIndex":1}');
    await field('turns').fill('0');
    await pixel(135, 96).toEqual(cardAt(135, 96));
    await click('sums');
    await cells(2).toEqual(['496', '1520']);
    await text('#printed').toMatch(/^group 0: 496\.0\ngroup 1: 1520\.0\n/);
  });
});

describe("one's own kernel", () => {
  pageTest('shows its values as a table, a plot or a picture, and takes any launch', async () => {
    const { page, field, type, cells, count, pixel } = await visit('your own');
    await cells(3).toEqual(['0', '2', '4']);
    await type(SCALE);
    await field('factor').fill('0.1');
    await cells(3).toEqual(['0', '0.1', '0.2']);
    await field('global size').fill('2');
    await field('global offset').fill('1');
    await field('values length').fill('4');
    await field('values contents').selectOption('typed');
    await field('values values').fill('10, 30');
    await cells(5).toEqual(['10', '3', '1', '30']);
    await page.selectOption('#view', 'plot');
    await count('[aria-label="values as a plot, from 1 to 30"]').toBe(1);
    await page.selectOption('#view', 'picture');
    await pixel(1, 1).toEqual([255, 255, 255, 255]);
  });

  pageTest('takes vectors, structs and doubles, and refuses what is no value of its type', async () => {
    const { page, field, type, text, cells, count } = await visit('your own');
    await type(`typedef struct { int2 at; ulong id; } Item;
      kernel void k(global Item *items, global double *out, Item item, double x, uint n) { *items = item; *out = x / n; }`);
    await text('#diagnostics').toContain('fp64');
    await page.check('#fp64');
    await field('item.at').fill('-3 4');
    await field('item.id').fill('18446744073709551615');
    await cells(2).toEqual(['-3, 4', '18446744073709551615']);
    await page.selectOption('#shown', 'out');
    await field('n').fill('3');
    await cells(1).toEqual([String(2 / 3)]);

    for (const [name, wrong, message] of [
      ['n', '-5', 'n must be an integer from 0 to 4294967295'],
      ['x', '', 'x must be a number'],
      ['x', '1,5', 'x must be a number'],
      ['x', '1e999', 'x is too large for a double'],
      ['item.at', '1', 'item.at must be 2 numbers'],
      ['out length', '1e9', 'out length must be an integer from 1'],
    ]) {
      await field(name).fill(wrong);
      await text('#fault').toContain(message);
    }
    await count('td').toBe(0);
  });

  pageTest('shows its errors in view, as text, and never beside results that are not its own', async () => {
    const { page, click, type, text, cells, count } = await visit('your own');
    await type(SCALE);
    await cells(2).toEqual(['0', '2']);
    await type(SCALE.replaceAll('factor', 'gain').replace('(0)', '(0) + 1000'));
    await text('#fault').toMatch(/bounds|outside/);
    await count('[aria-label="factor"], td').toBe(0);
    await count('.cm-lint-marker-error').toBe(1);
    const { y, height } = await page.locator('#fault').boundingBox();
    expect(y + height).toBeLessThan(400);

    const markup = '<img src=x onerror="throw 1">';
    await type(`int a(void);\nfloat a(void);\n#error ${markup}`);
    await text('#diagnostics').toContain(`kernel.cl:3:2: error: ${markup}`);
    await text('#diagnostics').toMatch(/kernel\.cl:2:7: error: .*\n\s*kernel\.cl:1:5: note: /);
    await count('.cm-lint-marker-error').toBe(2);
    await click('sums');
    await cells(1).toEqual(['496']);
    await click('your own');
    await text('#status').toBe('failed');
    await count('td, #assembly .line, #launch input, img[src="x"]').toBe(0);

    await page.route('**/compile', (route) => route.abort());
    await type(SCALE);
    await text('#diagnostics').toContain('npm run playground');
  });

  pageTest('is profiled line by line, so that a stride shows', async () => {
    const { page, field, type, text, count } = await visit('your own');
    await type(`kernel void gather(global const int *in, global int *out, int step) {
      int i = get_global_id(0), value = in[i * step];
      for (int n = 0; n < 40 * step; n++) value = value * value + n;
      out[i] = value;
    }`);
    await page.selectOption('#simd', '16');
    await field('in length').fill('1024');
    await page.locator('.cm-line', { hasText: 'value = in' }).click();
    await text('#cost').toMatch(/^line 2: .* cache lines\/access: 1$/);
    await field('step').fill('16');
    await text('#cost').toMatch(/^line 2: .* cache lines\/access: 16$/);
    await text('.heat[title^="line 3:"]').toMatch(/^[89]\d%$/);
    await page.uncheck('#debug');
    await text('#run-state').toBe('ran');
    await count('.heat').toBe(0);
  });

  pageTest('outlives a reload and a saved sample, travels in a link, and can be reset', async () => {
    const { page, field, click, type, text, cells } = await visit('your own');
    await type(`// é\n${SCALE}`);
    await field('factor').fill('5');
    await page.selectOption('#platform', 'mtl');
    const expectKept = async ({ page, text, cells }) => {
      await cells(2).toEqual(['0', '5']);
      await text('#editor').toContain('// é');
      expect(await page.inputValue('#platform')).toBe('mtl');
    };
    await Promise.all([page.waitForEvent('load'), server.watcher.emit('change', join(PLAYGROUND, 'kernels/blit.cl'))]);
    await expectKept({ page, text, cells });

    await click('Share');
    const link = await field('Link').inputValue();
    await click('Done');
    const friend = await visit('your own', link);
    await expectKept(friend);
    await friend.page.reload();
    await expectKept(friend);
    await friend.text('#tabs').toMatch(/your own\s*shared$/);
    await friend.page.goto(link.slice(0, -9));
    await friend.text('#notice').toContain('damaged');

    await click('Reset');
    await page.reload();
    await text('#editor').toContain('kernel void add');
  });
});

pageTest("a zebin from Intel's compiler runs, on the platform that it is for", async () => {
  const cwd = writeTree(tempFolder(), { 'scale.cl': SCALE });
  runTool('ocloc', 'compile -file scale.cl -device dg2 --format zebin -output_no_suffix -output intel'.split(' '), {
    cwd,
  });
  const { page, field, text, cells } = await visit('your own');
  await page.setInputFiles('#zebin-file', join(cwd, 'scale.cl'));
  await text('#notice').toContain('scale.cl: this is no zebin');
  await page.setInputFiles('#zebin-file', join(cwd, 'intel'));
  await field('factor').fill('7');
  await page.reload();
  await cells(3).toEqual(['0', '7', '14']);
  expect(await page.inputValue('#platform')).toBe('dg2');
}, ['ocloc']);
