import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/config.ts';
import { loadConfig } from '../../src/config/load-config.ts';
import { mergeSettings, resolveSettings, toCompileOptions } from '../../src/config/settings.ts';
import { planJobs } from '../../src/generate/plan-jobs.ts';
import { CompileError } from '../../src/support/errors.ts';
import { tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const BODY = `{
  // Café
  "platform": "adl",
  "D": { "TILE": 16, "FAST": true },
  "includeDirs": ["inc/gpu"],
  "kernels": ["blit.cl", { "files": ["a.cl", "b.cl"], "platforms": ["dg2", "mtl"], "prefix": "p" }],
}
`;

const SOURCES = {
  'clc.config.json': BODY,
  'clc.config.js': `export default ${BODY}`,
  'clc.config.cjs': `module.exports = ${BODY}`,
  'clc.config.ts': `const config: Record<string, unknown> = ${BODY}; export default await config;`,
};

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const SAVED_AS = {
  clean: (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
  'no final newline': (text) => text.trimEnd(),
  'Windows separators': (text) => text.replace('inc/gpu', 'inc\\\\gpu'),
  'upper case': (text) => text.replace('adl', 'ADL'),
};

describe.each(Object.entries(SOURCES))('%s', (name, text) => {
  test.each(Object.keys(SAVED_AS))('saved with %s', async (form) => {
    const folder = writeTree(join(tempFolder(), `l'été "x"`), { [name]: SAVED_AS[form](text) });
    expect(await loadConfig(folder)).toMatchObject({
      file: join(folder, name),
      defaults: { platform: 'adl', D: ['TILE=16', 'FAST=1'], includeDirs: [join(folder, 'inc/gpu')] },
      kernels: [{ files: [join(folder, 'blit.cl')] }, { platforms: ['dg2', 'mtl'] }],
      outDir: join(folder, 'generated'),
    });
  });
});

test.each(['js', 'ts'])('a .%s config is read anew each time', async (type) => {
  const folder = tempFolder();
  for (const platform of ['adl', 'dg2']) {
    writeTree(folder, {
      'package.json': { type: 'module' },
      [`clc.config.${type}`]: `export default { platform: '${platform}' }`,
    });
    expect((await loadConfig(folder)).defaults.platform).toBe(platform);
  }
});

test('a config may be a symlink, named, or absent', async () => {
  const folder = writeTree(tempFolder(), { 'real.JSON': { simd: 8 } });
  expect(await loadConfig(folder)).toBeUndefined();
  expect((await loadConfig(folder, 'real.JSON')).defaults).toEqual({ simd: 8 });
  await expect(loadConfig(folder, 'gone.json')).rejects.toThrow(/gone.json: error: cannot load.*ENOENT/);
  symlinkSync('real.JSON', join(folder, 'clc.config.json'));
  expect((await loadConfig(folder)).defaults).toEqual({ simd: 8 });
});

test.each([
  ['json', '', 'error: the config file is empty'],
  ['json', '{\n  "a": 1\n  "b": 2 }', ':3:3: error: invalid JSON: comma expected'],
  ['json', '[]', 'must be an object, not []'],
  ['json', '{"platfrom": "adl"}', "unknown option 'platfrom'; the options are kernels, "],
  ['json', '{"kernels": [{"files": "a.cl", "simd": 12}]}', 'kernels[0].simd must be one of 8, 16, 32, not 12'],
  ['json', '{"kernels": [{}]}', "the option 'kernels[0].files' is required"],
  ['json', '{"kernels": [{"files": "a.cl", "name": "../a"}]}', 'must be a file name without a folder'],
  ['json', '{"prefix": "a; int b"}', 'prefix must be a C identifier'],
  ['json', '{"D": ["A=1\\n#include <b>"]}', 'D[0] must be NAME or NAME=VALUE, on one line'],
  ['json', '['.repeat(100_000), 'cannot load the config file'],
  ['js', 'throw new Error("no")', 'cannot load the config file: no'],
  ['js', 'export const platform = "adl"', 'has no default export'],
  ['ts', 'export default {', 'cannot load the config file'],
])('a bad .%s config is refused by name (%#)', async (type, text, message) => {
  const folder = writeTree(tempFolder(), { [`clc.config.${type}`]: text });
  const error = await loadConfig(folder).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CompileError);
  expect(error.diagnostics[0].file).toBe(join(folder, `clc.config.${type}`));
  expect(error.message).toContain(message);
});

test('later settings win, lists add up, and a macro keeps its last definition', () => {
  const base = resolveSettings({ platform: 'adl', D: ['A=1', 'B'], flags: ['-Iinc'], link: 'k.cl' }, '/p');
  const own = resolveSettings({ platform: 'dg2', D: 'A=2', std: '2.0', simd: undefined, link: 'm.cl' }, '/p');
  expect(toCompileOptions(['/p/k.cl'], mergeSettings(base, own))).toMatchObject({
    platform: 'dg2',
    flags: ['-I', '/p/inc', '-cl-std=CL2.0', '-DA=2', '-DB'],
    link: ['/p/m.cl'],
  });
});

test('a config becomes one job for each entry and target', () => {
  const plan = (config, only?) => planJobs(resolveConfig(config, '/p/clc.config.json'), only);
  const config = {
    platforms: ['adl', 'dg2'],
    kernels: [
      { files: 'a.cl', prefix: 'a' },
      { files: 'b.cl', platform: 'mtl', prefix: 'b' },
    ],
    libraries: [{ files: 'c.cl', gfxVersions: [9, 12] }],
  };
  expect(plan(config).map(({ stem, settings }) => [stem, settings.prefix])).toEqual([
    ['a.adl', 'adl_a'],
    ['a.dg2', 'dg2_a'],
    ['b.mtl', 'b'],
    ['c.gfx9', undefined],
    ['c.gfx12', undefined],
  ]);
  expect(plan(config, ['b'])).toHaveLength(1);
  expect(() => plan(config, ['d'])).toThrow("no entry 'd'; the entries are: a, b, c");
  expect(() => plan({ kernels: ['a.cl'] })).toThrow("'a' needs platforms");
  expect(() => plan({ platform: 'adl', kernels: ['a.cl', 'x/A.cl'] })).toThrow('two entries write A.adl.*');
});
