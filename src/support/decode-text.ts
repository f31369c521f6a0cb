import { isUtf8 } from 'node:buffer';

function markedEncoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 'utf-8' : undefined;
}

export const hasByteOrderMark = (bytes: Uint8Array): boolean => markedEncoding(bytes) !== undefined;

/** The text of a file as editors save it: UTF-8, UTF-16 with a byte order mark, or else Latin-1. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(markedEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'latin1')).decode(bytes);
}
