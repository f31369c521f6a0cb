/**
 * Clang builds and checks an expression for each element of a list, which for a table of megabytes takes many seconds
 * and most of its memory. A string gives an array the same values as one token. If a type's name misleads us, the string
 * does not suit the array, and clang says so.
 */

import { COMMENT } from '../source-tokens.ts';

const MIN_ELEMENTS = 16_384;

interface ElementType {
  readonly names: RegExp;
  readonly bits: number;
  /** The options that make it the type of wide characters. A unit has only one such type. */
  readonly wide?: string[];
}

const TYPES: ElementType[] = [
  { names: /^((un)?signed )?char$|^(uchar|u?int8_t|u8)$/, bits: 8 },
  { names: /^(unsigned short|ushort|uint16_t|u16)$/, bits: 16, wide: ['-fwchar-type=short', '-fno-signed-wchar'] },
  { names: /^(short|int16_t)$/, bits: 16, wide: ['-fwchar-type=short', '-fsigned-wchar'] },
  { names: /^(unsigned( int)?|uint|uint32_t|u32)$/, bits: 32, wide: ['-fwchar-type=int', '-fno-signed-wchar'] },
  { names: /^(int|int32_t)$/, bits: 32, wide: ['-fwchar-type=int', '-fsigned-wchar'] },
];

const TABLE = /\b((?:(?:un)?signed )?\w+)([ \t]+\w+\s*)\[([\w ]*)\](\s*=\s*)\{([^{}]*)\}/g;
const ELEMENT = /\s*(-?)(0x[\da-f]+|0|[1-9]\d*)u?\s*(?:,\s*|$)/iy;

const HEX_DIGITS = Buffer.from('0123456789abcdef');
const [BACKSLASH, X] = Buffer.from('\\x');

/** The elements as the escapes of a string, if each is a plain integer that fits. */
function escapesFor(list: string, bits: number): { text: string; count: number } | undefined {
  const bare = list.replace(COMMENT, ' ');
  const limit = 2 ** bits;
  // The most that an element grows is from `-1,` to `\xffffffff`.
  const escapes = Buffer.alloc(4 * (bare.length + 1));
  let [count, length] = [0, 0];
  for (ELEMENT.lastIndex = 0; ELEMENT.lastIndex < bare.length; count++) {
    const match = ELEMENT.exec(bare);
    const magnitude = Number(match?.[2]);
    if (!(magnitude < limit)) return undefined;
    const value = match![1] && magnitude ? limit - magnitude : magnitude;
    escapes[length++] = BACKSLASH;
    escapes[length++] = X;
    for (let shift = (31 - Math.clz32(value | 1)) & ~3; shift >= 0; shift -= 4)
      escapes[length++] = HEX_DIGITS[(value >>> shift) & 15];
  }
  return { text: escapes.toString('latin1', 0, length), count };
}

/** The source with its lines where they were, and the options that it now needs. */
export function tablesAsStrings(source: string): { text: string; options: string[] } {
  let options: string[] | undefined;
  if (source.length < 2 * MIN_ELEMENTS || /\bL['"]/.test(source)) return { text: source, options: [] };
  const text = source.replace(TABLE, (table, type, name, length, equals, list: string) => {
    const element = TYPES.find(({ names }) => names.test(type));
    if (!element || list.length < 2 * MIN_ELEMENTS || (element.wide && options && options !== element.wide))
      return table;
    const escapes = escapesFor(list, element.bits);
    if (!escapes || escapes.count < MIN_ELEMENTS) return table;
    options ??= element.wide;
    const literal = `${element.wide ? 'L' : ''}"${escapes.text}"`;
    return `${type}${name}[${length.trim() || escapes.count}]${equals}${literal}${list.replace(/[^\n]+/g, '')}`;
  });
  const quiet = ['-Wno-overlength-strings', '-Wno-unterminated-string-initialization'];
  return { text, options: text === source ? [] : [...(options ?? []), ...quiet] };
}
