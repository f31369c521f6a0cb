import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultKernelName } from '../../src/output/default-kernel.ts';
import { kernelModule, libraryModule } from '../../src/output/es-module.ts';

const load = (code) => import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`);
const named = (name) => ({ name, code: Uint8Array.of(0, 127, 128, 255), args: [{ name, size: 4 }] });

test('the default export is the entry, else the only kernel, else the one named like the file', () => {
  expect(defaultKernelName(['fill', 'ops'], '/a/ops.cl', 'fill')).toBe('fill');
  expect(defaultKernelName(['fill'], '/a/ops.cl')).toBe('fill');
  expect(defaultKernelName(['fill', 'ops'], '/a/ops.cl')).toBe('ops');
  expect(defaultKernelName(['fill', 'copy'], '/a/ops.cl')).toBeUndefined();
});

test('keywords, globals and the names that the module itself uses are exported like any other', async () => {
  const names = ['delete', 'await', 'bytes', 'atob', 'Uint8Array', 'kernel1', '__proto__', 'then', 'a.b', 'été'];
  const module = await load(kernelModule(names.map(named), 'await'));
  for (const name of names) expect(Object.getOwnPropertyDescriptor(module, name).value).toEqual(named(name));
  expect(module.default).toBe(module.await);
});

test('a kernel named default gives way to the chosen default', async () => {
  const kernels = [named('default'), named('main')];
  expect((await load(kernelModule(kernels, 'main'))).default.name).toBe('main');
  expect((await load(kernelModule(kernels, 'default'))).default.name).toBe('default');
  expect((await load(kernelModule(kernels))).default.name).toBe('default');
});

test('no text breaks out of the module, or out of a page that inlines it', async () => {
  const hazards = fc.constantFrom('"', "'", '`', '\\', '\n', '\u2028', '*/', '</script>', '<!--', '${', '\0');
  const text = fc.array(fc.oneof(hazards, fc.string({ unit: 'grapheme' }))).map((parts) => parts.join(''));
  const survives = async (name, header) => {
    const kernel = { ...named(name), header };
    const code = kernelModule([kernel], name);
    expect(code).not.toContain('<');
    expect((await load(code)).default).toEqual(kernel);
  };
  await fc.assert(fc.asyncProperty(text, text, survives), { seed: 1, numRuns: 100 });
});

test('a library exports its parts by name, and together by default', async () => {
  const library = { nir: Uint8Array.of(1, 2), header: '#pragma once\n', functions: [{ name: 'f' }] };
  expect({ ...(await load(libraryModule({ ...library, warnings: [] }))) }).toEqual({ ...library, default: library });
});
