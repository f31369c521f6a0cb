/**
 * Clang builds and checks an expression for each element of a list, which for a table of megabytes takes many seconds
 * and most of its memory. A string gives an array the same values as one token. If a type's name misleads us, the string
 * does not suit the array, and clang says so.
 */

import { LARGE_TABLE_BYTES } from '../llvm-to-spirv/large-tables.ts';
import { COMMENT, sourceTokens } from '../source-tokens.ts';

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

const TABLE =
  /\b((?:(?:static|const|(?:__)?constant)[ \t]+)*)((?:(?:un)?signed )?\w+)([ \t]+\w+\s*)\[([\w ]*)\](\s*=\s*)\{([^{}]*)\}(?=(;?))/g;
const ELEMENT = /\s*-?(?:0x[\da-f]+|0|[1-9]\d*)u?\s*(?:,\s*|$)/iy;

const HEX_DIGITS = Buffer.from('0123456789abcdef');
const [BACKSLASH, X] = Buffer.from('\\x');

/** The elements, if each is a plain integer that fits. */
function valuesOf(list: string, bits: number): number[] | undefined {
  const bare = list.replace(COMMENT, ' ');
  const limit = 2 ** bits;
  const values: number[] = [];
  for (ELEMENT.lastIndex = 0; ELEMENT.lastIndex < bare.length; ) {
    const start = ELEMENT.lastIndex;
    if (!ELEMENT.test(bare)) return undefined;
    // biome-ignore lint/correctness/useParseIntRadix: a prefix chooses it
    const value = Number.parseInt(bare.slice(start, ELEMENT.lastIndex));
    if (Math.abs(value) >= limit) return undefined;
    values.push(value);
  }
  return values;
}

/** A literal with one character for each `characterBits` of the values. */
function stringOf(values: number[], bits: number, characterBits: number): string {
  const escapes = Buffer.alloc(values.length * (bits / characterBits) * (2 + characterBits / 4));
  let length = 0;
  values.forEach((value) => {
    for (let low = 0; low < bits; low += characterBits) {
      escapes[length++] = BACKSLASH;
      escapes[length++] = X;
      for (let shift = low + characterBits - 4; shift >= low; shift -= 4)
        escapes[length++] = HEX_DIGITS[(value >>> shift) & 15];
    }
  });
  return `${characterBits > 8 ? 'L' : ''}"${escapes.toString('latin1')}"`;
}

const linesOf = (text: string): string => text.replace(/[^\n]+/g, '');

function isAtFileScope(source: string, index: number): boolean {
  let depth = 0;
  for (const [token] of sourceTokens(source.slice(0, index))) depth += token === '{' ? 1 : token === '}' ? -1 : 0;
  return depth === 0;
}

/**
 * LLVM still makes an object for each wide character that it prints. So the largest tables are only declared, and an
 * array of bytes defines their symbol. The assertion fails after a specifier that we missed or for a misleading type,
 * and the function cannot be defined inside another.
 */
function asBytes(specifiers: string, type: string, name: string, length: string, bits: number): string {
  return [
    `_Static_assert(sizeof(${type}) == ${bits / 8} && (${type})1 / 2 == 0, "");`,
    `__attribute__((unused)) static void __clc_file_scope_${name}(void) {}`,
    `extern ${specifiers.replace('static', '')}${type} ${name}[${length}];`,
    `${specifiers}char __clc_bytes_${name}[sizeof ${name}] __asm__("${name}") __attribute__((unused, aligned(${bits / 8})))`,
  ].join(' ');
}

/** The source with its lines where they were, and the options that it now needs. */
export function tablesAsStrings(source: string): { text: string; options: string[] } {
  let options: string[] | undefined;
  if (source.length < 2 * MIN_ELEMENTS || /\bL['"]/.test(source)) return { text: source, options: [] };
  const text = source.replace(TABLE, (table: string, specifiers, type, name, declared, equals, list, semicolon, at) => {
    const element = TYPES.find(({ names }) => names.test(type));
    const values = element && list.length >= 2 * MIN_ELEMENTS ? valuesOf(list, element.bits) : undefined;
    if (!element || !values || values.length < MIN_ELEMENTS) return table;
    const { bits, wide } = element;
    const length = declared.trim() || values.length;
    const isLarge = (values.length * bits) / 8 >= LARGE_TABLE_BYTES;
    if (wide && isLarge && semicolon && specifiers.includes('constant') && isAtFileScope(source, at))
      return `${asBytes(specifiers, type, name.trim(), length, bits)} = ${stringOf(values, bits, 8)}${linesOf(table)}`;
    if (wide && options && options !== wide) return table;
    options ??= wide;
    return `${specifiers}${type}${name}[${length}]${equals}${stringOf(values, bits, bits)}${linesOf(list)}`;
  });
  const quiet = ['-Wno-overlength-strings', '-Wno-unterminated-string-initialization'];
  return { text, options: text === source ? [] : [...(options ?? []), ...quiet] };
}
