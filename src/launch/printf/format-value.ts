/** One conversion of C's `printf`. The packages that imitate it round ties upwards and lack `%a`, `%#g` or 64 bits. */

import { formatFloat } from './format-float.ts';

export type Printable = bigint | number | string;

/** `%%`, or flags, a width, a precision, OpenCL's vector size, a length and a letter. */
export const CONVERSION: RegExp = /%%|%([-+ #0]*)(\d*)(?:\.(\d*))?(?:v\d+)?(hh|hl|h|ll|l)?([diouxXcspaAeEfFgG])/g;

const LENGTH_BITS: Record<string, number> = { hh: 8, h: 16, hl: 32, l: 64, ll: 64 };
const RADIXES: Record<string, number> = { o: 8, x: 16, p: 16 };

interface Parts {
  /** The sign, and `0x`. Zeros pad between it and the digits. */
  prefix: string;
  digits: string;
  padsWithZeros: boolean;
}

const signOf = (isNegative: boolean, flags: string): string =>
  isNegative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';

function integerParts(
  value: bigint,
  letter: string,
  flags: string,
  precision: number | undefined,
  bits: number,
): Parts {
  const isSigned = letter === 'd' || letter === 'i';
  const wrapped = isSigned ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  const magnitude = wrapped < 0n ? -wrapped : wrapped;
  const isAlternate = flags.includes('#') || letter === 'p';
  let digits = (magnitude === 0n ? '' : magnitude.toString(RADIXES[letter] ?? 10)).padStart(precision ?? 1, '0');
  if (isAlternate && letter === 'o' && !digits.startsWith('0')) digits = `0${digits}`;
  const base = isAlternate && RADIXES[letter] === 16 && magnitude !== 0n ? '0x' : '';
  return { prefix: isSigned ? signOf(wrapped < 0n, flags) : base, digits, padsWithZeros: precision === undefined };
}

function floatParts(value: number, letter: string, flags: string, precision: number | undefined): Parts {
  const sign = signOf(value < 0 || Object.is(value, -0), flags);
  if (!Number.isFinite(value))
    return { prefix: sign, digits: Number.isNaN(value) ? 'nan' : 'inf', padsWithZeros: false };
  const digits = formatFloat(Math.abs(value), letter, precision, flags.includes('#'));
  return { prefix: sign + (letter === 'a' ? '0x' : ''), digits, padsWithZeros: true };
}

function partsOf(value: Printable, letter: string, flags: string, precision: number | undefined, length = 'hl'): Parts {
  const text = (digits: string): Parts => ({ prefix: '', digits, padsWithZeros: false });
  if (typeof value === 'string') return text(value.slice(0, precision));
  if (typeof value === 'number' || 'aefg'.includes(letter)) return floatParts(Number(value), letter, flags, precision);
  if (letter === 'c') return text(String.fromCharCode(Number(value & 0xffn)));
  if (letter === 'p' && value === 0n) return text('(nil)');
  return integerParts(value, letter, flags, precision, letter === 'p' ? 64 : LENGTH_BITS[length]);
}

export function formatValue(conversion: string, value: Printable): string {
  const [[, flags, widthText, precisionText, length, letter]] = conversion.matchAll(CONVERSION);
  const width = Number(widthText);
  const precision = precisionText === undefined ? undefined : Number(precisionText);
  const { prefix, digits, padsWithZeros } = partsOf(value, letter.toLowerCase(), flags, precision, length);
  const hasZeros = padsWithZeros && flags.includes('0') && !flags.includes('-');
  const joined = prefix + (hasZeros ? digits.padStart(width - prefix.length, '0') : digits);
  const text = letter === letter.toUpperCase() ? joined.toUpperCase() : joined;
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
}
