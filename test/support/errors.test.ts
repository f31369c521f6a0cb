import { expect, test } from 'vitest';
import { badInput, unsupported } from '../../src/support/errors.ts';

test('an error shows as much of its place as is known', () => {
  expect(unsupported('printf', { file: 'a.cl', line: 3, column: 7 }).message).toBe(
    'a.cl:3:7: error: not supported: printf',
  );
  expect(badInput('truncated', { file: 'a.spv', line: 0, column: 0 }).message).toBe('a.spv: error: truncated');
  expect(badInput('no input').message).toBe('error: no input');
});
