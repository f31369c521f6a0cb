// Our variables are untyped bytes. Mesa's need a type, so each becomes an array of words that accesses cast as needed.

import type { Variable } from '../../../nir/instr.ts';
import { unsupported } from '../../../support/errors.ts';
import type { BlobWriter } from './blob.ts';
import { CONSTANT_VALUES, GLSL_ARRAY, LONG_ARRAY, MODES, packType, VARIABLE_DATA, VARIABLE_FLAG } from './format.ts';

/** Each element of an initializer takes room for 16 values, so initialized variables use elements that fill it. */
export const wordsPerElement = (isInitialized: boolean): number => (isInitialized ? CONSTANT_VALUES : 1);

export function writeVariable(
  blob: BlobWriter,
  { name, mode, sizeBytes, alignBytes, initializer, pointers }: Variable,
): void {
  if (pointers?.length) throw unsupported(`an address in the initializer of "${name}", in serialized NIR`);
  const words = wordsPerElement(initializer !== undefined);
  const length = Math.ceil(sizeBytes / (4 * words)) || 1;
  blob.uint(VARIABLE_FLAG.hasName | (initializer ? VARIABLE_FLAG.hasInitializer : 0));
  blob.uint(GLSL_ARRAY | (Math.min(length, LONG_ARRAY) << 5));
  if (length >= LONG_ARRAY) blob.uint(length);
  blob.uint(packType(32, words));
  blob.string(name);
  const data = blob.reserve(VARIABLE_DATA.bytes);
  blob.patch(data + VARIABLE_DATA.mode, MODES[mode]);
  blob.patch(data + VARIABLE_DATA.alignment, alignBytes);
  if (!initializer) return;

  // A constant is its values, then its elements. The array has only elements, and each element only values.
  blob.reserve(8 * CONSTANT_VALUES);
  blob.uint(length);
  for (let element = 0; element < length; element++) {
    const values = blob.reserve(8 * CONSTANT_VALUES);
    const bytes = initializer.subarray(4 * words * element, 4 * words * (element + 1));
    for (let i = 0; i < bytes.length; i++) blob.patch(values + 8 * (i >> 2) + (i & 3), bytes[i], 1);
    blob.uint(0);
  }
}
