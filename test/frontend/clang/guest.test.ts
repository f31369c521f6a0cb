/** What the clang in WebAssembly sees of the host. */

import { readdirSync } from 'node:fs';
import { join, posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { toGuestPath, toHostPath } from '../../../src/frontend/clang/guest-path.ts';
import { parseLog } from '../../../src/frontend/clang/parse-log.ts';
import { SourceFiles } from '../../../src/frontend/clang/source-files.ts';
import { wasmClang } from '../../../src/frontend/clang/wasm-clang.ts';
import { tempFolder } from '../../support/oracle.ts';
import { writeTree } from '../../support/write-tree.ts';

test.each([
  ['/home/a b/"c"=d:1:2/e\\f.cl', posix],
  ['C:\\Users\\é\\k.cl', win32],
  ['\\\\server\\share\\k.cl', win32],
])('the path %s goes to clang and back', (path, platform) => {
  const guest = toGuestPath(path, platform);
  expect(guest).toMatch(/^\/[^"\\=:]+$/);
  expect(toHostPath(guest, platform)).toBe(path);
});

test('an include with a drive letter is absolute on Windows', () => {
  expect(toHostPath(`${toGuestPath('C:\\src', win32)}/D:\\inc\\a.h`, win32)).toBe('D:\\inc\\a.h');
});

test('clang cannot write a file', async () => {
  const folder = writeTree(tempFolder(), { 'a.cl': 'kernel void k() {}' });
  const inputs = [join(folder, 'a.cl')];
  const options = ['-E', '-MT', 'a', '-dependency-file', join(folder, 'a.d')];
  const { log } = await wasmClang.run({
    options,
    pathOptions: [],
    prelude: '',
    inputs,
    files: new SourceFiles(inputs),
  });
  expect(log).toMatch(/a\.d.*Read-only file system/);
  expect(readdirSync(folder)).toEqual(['a.cl']);
});

test('notes join their message, and a place that is not in a file of the user is dropped', () => {
  const log = [
    'In file included from /a.cl:1:',
    "/b.h:2:3: error: redefinition of 'x'",
    '/b.h:1:3: note: previous definition is here',
    "<command line>:1:9: warning: 'N' macro redefined",
    '1 warning and 1 error generated.',
  ].join('\n');
  expect(parseLog(log, wasmClang.hostPath)).toEqual({
    errors: [
      { file: '/b.h', line: 2, column: 3, message: "redefinition of 'x'\n/b.h:1:3: note: previous definition is here" },
    ],
    warnings: [{ file: '', line: 0, column: 0, message: "'N' macro redefined" }],
  });
});
