/** A well-mixed 32-bit function of `value`. */
export function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x45d9f3b);
  const second = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d);
  return (second ^ (second >>> 16)) >>> 0;
}

/** Returns an integer from 0 up to, and without, `bound`. */
export type Random = (bound: number) => number;

export function seededRandom(seed: number): Random {
  let state = scramble(seed);
  return (bound) => {
    state = (state + 0x9e3779b9) | 0;
    return Math.floor((scramble(state) / 2 ** 32) * bound);
  };
}

/** What registers and memory hold before the kernel writes them. */
export function junkBytes(length: number): Uint8Array {
  const words = new Uint32Array(Math.ceil(length / 4));
  for (let i = 0; i < words.length; i++) words[i] = scramble(i + 1);
  return new Uint8Array(words.buffer, 0, length);
}
