import { expect, test } from 'vitest';
import { cloneShader } from '../../src/nir/clone.ts';
import { printNir } from '../../src/nir/print.ts';
import { parseValid } from '../support/nir.ts';

const TEXT = `info workgroupSize 8 2 1
var tile mem_shared 64 4
kernel sum() {
  var t function_temp 4 4
  %0 = load_shared.32x2 0 (alignMul=8)
  %1 = mov.32 %0 (component=1)
  loop {
    %2 = phi.32 0, %4
    %3 = uge.1 %2, %1
    if %3 {
      break
    }
    %4 = iadd.32 %2, -1 (noSignedWrap)
  }
  %5 = phi.32 %2
  %6 = fmul.32 %5, -0.0
  %7 = deref_var.64 (variable=t)
  store_deref %7, %6 (mode=function_temp, alignMul=4)
  store_global undef:8, 0x100000000:64
  barrier (executionScope=4, memoryModes=mem_shared|mem_global)
}
`;

test('text survives parsing, cloning and printing', () => {
  expect(printNir(cloneShader(parseValid(TEXT)))).toBe(TEXT);
});

test.each([
  ['widths do not match', '%0 = load_shared.16 0\n%1 = iadd.32 %0, 1'],
  ['wrong type of address', '%0 = load_global.32 0'],
  ['does not dominate', 'if 1 {\n%0 = load_shared.32 0\n}\nstore_shared %0, 0'],
  ['does not dominate', 'loop {\nif 1 {\nbreak\n}\n%0 = load_shared.32 0\n}\nstore_shared %0, 0'],
  ['not one source per edge', 'if 1 {\n}\n%0 = phi.32 1'],
  ['both to repeat and to end', 'loop {\n}'],
  ['breaks in both branches', 'loop {\nif 1 {\nbreak\n} else {\nbreak\n}\n}'],
  ['a break outside a loop', 'if 1 {\nbreak\n}'],
  ['not defined before its use', '%0 = ineg.32 %1\n%1 = load_shared.32 0'],
])('the validator reports: %s', (message, text) => {
  expect(() => parseValid(text)).toThrow(message);
});

test('a value from before every break may be used after the loop', () => {
  const text = 'loop {\n%0 = load_shared.32 0\nif 1 {\nbreak\n}\n}\nstore_shared %0, 0';
  expect(parseValid(text).entry.body).toHaveLength(3);
});
