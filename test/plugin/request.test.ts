import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRequest, querySettings } from '../../src/project/request.ts';
import { CompileError } from '../../src/support/errors.ts';

const settingsOf = (query) => querySettings({ file: resolve('/app/src/a.cl'), query });

test('only kernel files are ours, and not when the bundler is asked for the file itself', () => {
  expect(parseRequest('/a b/x.cl?platform=adl&D=Q=a?b:c')).toEqual({
    file: '/a b/x.cl',
    query: 'platform=adl&D=Q=a?b:c',
  });
  expect(parseRequest('C:\\app\\x.spv')).toEqual({ file: 'C:\\app\\x.spv', query: '' });
  const others = ['x.cl?raw', 'x.cl?url&no-inline', 'x.js?link=a.cl', 'x.clj', 'x.cl.js', '\0virtual.cl'];
  expect(others.filter(parseRequest)).toEqual([]);
});

test('every key is read', () => {
  expect(
    settingsOf(
      'platform=ADL&entry=fill&D=N=1+2&D=M=%26%&link=../m.cl&link=n.spv&std=cl2.0&simd=16&fp64&prefix=p&emit=isa,asm&nir=0&gfx=12',
    ),
  ).toEqual({
    platform: 'adl',
    entry: 'fill',
    D: ['N=1+2', 'M=&%'],
    link: [resolve('/app/m.cl'), resolve('/app/src/n.spv')],
    std: 'CL2.0',
    simd: 16,
    fp64: true,
    prefix: 'p',
    emit: ['isa', 'asm'],
    nir: false,
    gfx: 12,
  });
});

test.each([
  ['clang=/bin/sh', "unknown query key 'clang'"],
  ['__proto__=1', "unknown query key '__proto__'"],
  ['platform', "'platform' needs a value"],
  ['simd=8&simd=16', "'simd' is given twice"],
  ['simd=12', 'simd must be one of 8, 16, 32'],
  ['fp64=maybe', 'fp64 must be true or false'],
  ['prefix=a;b', 'prefix must be a C identifier'],
  ['D=A%0A%23include', 'on one line'],
  ['platform=gen9', "unknown platform 'gen9'"],
])('?%s is refused', (query, message) => {
  expect(() => settingsOf(query)).toThrow(message);
});

test('any query gives settings or a CompileError', () => {
  const words = 'platform entry D link std simd fp64 prefix emit nir gfx constructor adl 16 12 isa'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom(...words),
    fc.constantFrom(...'=&,%?#/', '%00', '%ff'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const pair = fc
    .tuple(fc.constantFrom(...words), fc.array(piece, { maxLength: 3 }))
    .map(([key, value]) => `${key}=${value.join('')}&`);
  const readsOrRefuses = (parts) => {
    try {
      return typeof settingsOf(parts.join('')) === 'object';
    } catch (error) {
      return error instanceof CompileError;
    }
  };
  fc.assert(fc.property(fc.array(fc.oneof(pair, piece), { maxLength: 5 }), readsOrRefuses), { seed: 1, numRuns: 5000 });
});
