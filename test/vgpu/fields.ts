/** Fields of commands and states, which are arrays of dwords. */

/** Bits `high` to `low`, as Intel's manuals write them. */
export const bits = (dword: number, high: number, low: number): number => (dword >>> low) % 2 ** (high - low + 1);

export const bit = (dword: number, index: number): boolean => bits(dword, index, index) === 1;

/** An offset whose low bits hold other fields. */
export const aligned = (value: number, alignment: number): number => value - (value % alignment);

/** The 48-bit address in two dwords. */
export function addressIn(dwords: Uint32Array, index: number, alignment = 1): number {
  return bits(dwords[index + 1], 15, 0) * 2 ** 32 + aligned(dwords[index], alignment);
}
