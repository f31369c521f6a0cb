const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** A literal string as operand words: UTF-8, ended by a zero byte and padded with more. */
export function encodeString(text: string): number[] {
  const bytes = encoder.encode(text);
  const words = new Uint32Array((bytes.length >> 2) + 1);
  new Uint8Array(words.buffer).set(bytes);
  return Array.from(words);
}

/** The index of the operand after the string at `start`; past `operands.length` if the string never ends. */
export function stringEnd(operands: readonly number[], start: number): number {
  let at = start;
  while (at < operands.length && operands[at] >>> 24 !== 0) at++;
  return at + 1;
}

export function decodeString(operands: readonly number[], start = 0): string {
  const bytes = new Uint8Array(Uint32Array.from(operands.slice(start, stringEnd(operands, start))).buffer);
  return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
}
