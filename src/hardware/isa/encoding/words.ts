/** Bit fields of an instruction that is held in 32-bit words. */

export interface Bits {
  /** Word, shift and width of each piece, least significant piece first. */
  readonly pieces: readonly number[];
  /** How many values it can hold. */
  readonly limit: number;
}

/** Parses bit ranges such as `'95:92 87:84 3'`, most significant first. */
export function bits(ranges: string): Bits {
  const pieces: number[] = [];
  let width = 0;
  for (const range of ranges.split(' ').filter(Boolean).reverse()) {
    const [high, first = high] = range.split(':').map(Number);
    for (let low = first; low <= high; low = (low | 31) + 1) {
      pieces.push(low >> 5, low & 31, Math.min(high, low | 31) - low + 1);
    }
    width += high - first + 1;
  }
  return { pieces, limit: 2 ** width };
}

const POWERS_OF_TWO = Array.from({ length: 33 }, (_, i) => 2 ** i);

export function readBits(words: Int32Array, { pieces }: Bits): number {
  let value = 0;
  for (let i = pieces.length - 3; i >= 0; i -= 3) {
    const width = pieces[i + 2];
    value = value * POWERS_OF_TWO[width] + ((words[pieces[i]] << (32 - width - pieces[i + 1])) >>> (32 - width));
  }
  return value;
}

/** The field must still be zero, and `value` must fit it. */
export function writeBits(words: Int32Array, { pieces }: Bits, value: number): void {
  let rest = value;
  for (let i = 0; i < pieces.length && rest !== 0; i += 3) {
    const width = pieces[i + 2];
    words[pieces[i]] |= (rest & (-1 >>> (32 - width))) << pieces[i + 1];
    rest = rest > 0xffffffff || width === 32 ? Math.floor(rest / POWERS_OF_TWO[width]) : rest >>> width;
  }
}
