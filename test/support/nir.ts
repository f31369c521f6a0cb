import { expect } from 'vitest';
import { printFunction } from '../../src/nir/print.ts';
import { validateNir } from '../../src/nir/validate.ts';
import { parseNir } from './parse-nir.ts';

export function parseValid(text) {
  const shader = parseNir(text);
  validateNir(shader, 'parsing');
  return shader;
}

/** Runs passes of the form `(fn, shader) => changed` on the kernel, validating after each. */
export function afterPasses(passes, text) {
  const shader = parseValid(text);
  for (const [name, pass] of Object.entries(passes)) {
    pass(shader.entry, shader);
    validateNir(shader, name);
  }
  return shader;
}

/** Values are renumbered before comparing. */
export function expectPasses(passes, before, after) {
  expect(printFunction(afterPasses(passes, before).entry)).toBe(printFunction(parseValid(after).entry));
}

export const expectUnchanged = (passes, text) => expectPasses(passes, text, text);
