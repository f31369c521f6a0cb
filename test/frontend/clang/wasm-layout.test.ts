import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readWasmLayout, SECTION } from '../../../src/frontend/clang/wasm-layout.ts';
import { yowaspFile } from '../../../src/frontend/clang/yowasp-package.ts';

const CLANG = readFileSync(yowaspFile('gen/llvm.core.wasm'));

test('the same facts are found when the sections have moved', () => {
  const { sections, ...facts } = readWasmLayout(CLANG);
  const note = Buffer.from([SECTION.custom, 3, 2, ...Buffer.from('hi')]);
  const moved = readWasmLayout(Buffer.concat([CLANG.subarray(0, 8), note, CLANG.subarray(8)]));
  expect(moved).toMatchObject(facts);
  expect(moved.sections.get(SECTION.export).start).toBe(sections.get(SECTION.export).start + note.length);
});

test('a module that is cut short is refused', () => {
  expect(() => readWasmLayout(CLANG.subarray(0, 1 << 20))).toThrow('its code section is missing or cut short');
});
