/** The digits of a float that is finite and not negative, rounded exactly, with ties to even. */

/** The value is `mantissa × 2 ** exponent`. */
function decompose(value: number): { mantissa: bigint; exponent: number } {
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  const biased = Number(bits >> 52n);
  return { mantissa: BigInt.asUintN(52, bits) + (biased ? 1n << 52n : 0n), exponent: Math.max(biased, 1) - 1075 };
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const [quotient, twiceRest] = [dividend / divisor, 2n * (dividend % divisor)];
  return twiceRest > divisor || (twiceRest === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `value × 10 ** places`, to the nearest integer. */
function scaled(value: number, places: number): string {
  const { mantissa, exponent } = decompose(value);
  const factor = (sign: number): bigint =>
    2n ** BigInt(Math.max(sign * exponent, 0)) * 10n ** BigInt(Math.max(sign * places, 0));
  return divideToEven(mantissa * factor(1), factor(-1)).toString();
}

function withPoint(digits: string, places: number, keepsPoint: boolean): string {
  const padded = digits.padStart(places + 1, '0');
  const split = padded.length - places;
  return padded.slice(0, split) + (places > 0 || keepsPoint ? '.' : '') + padded.slice(split);
}

const exponentText = (exponent: number, digits: number): string =>
  (exponent < 0 ? '-' : '+') + String(Math.abs(exponent)).padStart(digits, '0');

/** The decimal exponent that the value has once it is rounded to `places` after the first digit. */
function decimalExponent(value: number, places: number): number {
  const exponent = Number(value.toExponential(100).split('e')[1]);
  return scaled(value, places - exponent).length > places + 1 ? exponent + 1 : exponent;
}

function hexadecimal(value: number, precision: number | undefined, keepsPoint: boolean): string {
  const { mantissa, exponent } = decompose(value);
  const places = precision ?? 13;
  const digits = divideToEven(mantissa << BigInt(4 * places), 1n << 52n).toString(16);
  const text = withPoint(digits, places, keepsPoint);
  const shortest = precision === undefined ? text.replace(keepsPoint ? /0+$/ : /\.?0+$/, '') : text;
  return `${shortest}p${exponentText(value === 0 ? 0 : exponent + 52, 1)}`;
}

/** `letter` is one of `aefg`, and `isAlternate` is the flag `#`. */
export function formatFloat(
  value: number,
  letter: string,
  precision: number | undefined,
  isAlternate: boolean,
): string {
  if (letter === 'a') return hexadecimal(value, precision, isAlternate);
  const places = precision ?? 6;
  if (letter === 'f') return withPoint(scaled(value, places), places, isAlternate);
  if (letter === 'e') {
    const exponent = decimalExponent(value, places);
    return `${withPoint(scaled(value, places - exponent), places, isAlternate)}e${exponentText(exponent, 2)}`;
  }
  const last = Math.max(places, 1) - 1;
  const exponent = decimalExponent(value, last);
  const isFixed = exponent >= -4 && exponent <= last;
  const text = formatFloat(value, isFixed ? 'f' : 'e', isFixed ? last - exponent : last, isAlternate);
  return isAlternate ? text : text.replace(/(\.\d*?)0*(?=e|$)/, (_, kept) => (kept === '.' ? '' : kept));
}
