/** What a buffer or an image holds before the launch. */

import { testCard } from '../../test-card.ts';
import { type Element, holdsPackedPixel, isFloat, type Scalar, scalarsOf, type Value, write } from './columns.ts';
import { FieldError, parseScalar, wordsOf } from './numbers.ts';

/** Gives a scalar, by the index of its element and its index within that. */
export type Filler = (index: number, part: number, scalar: Scalar) => Value;

export const PATTERNS = ['zeros', 'ones', '0, 1, 2…', 'random', 'test card'] as const;
export type Pattern = (typeof PATTERNS)[number];

/** The same on every run, so that a shared link shows the same. */
function noise(seed: number): number {
  const mixed = Math.imul(seed + 1, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}

function cardFiller(element: Element, length: number, width: number): Filler {
  const card = testCard(width, Math.ceil(length / width));
  if (holdsPackedPixel(element)) return (index) => card[index];
  return (index, part, scalar) => ((card[index] >>> (8 * (part % 4))) & 255) / (isFloat(scalar) ? 255 : 1);
}

export function patternFiller(pattern: Pattern, element: Element, length: number, width: number): Filler {
  const parts = scalarsOf(element).length;
  switch (pattern) {
    case 'zeros':
      return () => 0;
    case 'ones':
      return () => 1;
    case '0, 1, 2…':
      return (index, part) => index * parts + part;
    case 'random':
      return (index, part, scalar) =>
        isFloat(scalar) ? noise(index * parts + part) : Math.floor(100 * noise(index * parts + part));
    case 'test card':
      return cardFiller(element, length, width);
  }
}

/** The numbers are repeated until the buffer is full. */
export function listFiller(text: string, element: Element, length: number): Filler {
  const words = wordsOf(text);
  const scalars = scalarsOf(element);
  if (words.length === 0) throw new FieldError('must be at least one number');
  if (words.length > length * scalars.length)
    throw new FieldError(`must be at most ${length * scalars.length} numbers`);
  if (words.length % scalars.length !== 0) throw new FieldError(`must be ${scalars.length} numbers for each element`);
  const values = words.map((word, i) => parseScalar(word, scalars[i % scalars.length].scalar));
  return (index, part) => values[(index * scalars.length + part) % values.length];
}

export function filled(element: Element, length: number, filler: Filler): Uint8Array {
  const view = new DataView(new ArrayBuffer(length * element.bytes));
  for (const [part, { scalar, offset }] of scalarsOf(element).entries()) {
    for (let i = 0; i < length; i++) write(view, i * element.bytes + offset, scalar, filler(i, part, scalar));
  }
  return new Uint8Array(view.buffer);
}
