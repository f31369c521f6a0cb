/** To nearest even, toward +infinity, toward -infinity, toward zero. */
export type Rounding = 'rte' | 'rtp' | 'rtn' | 'rtz';

const INFINITY_BITS = 0x7c00;
const QUIET_NAN_BITS = 0x7e00;
const SIGN_BIT = 0x8000;
const MIN_EXPONENT = -14;
const FRACTION_BITS = 10;

/** The value of one step of the fraction, for each biased exponent. */
const STEPS = Float64Array.from({ length: 31 }, (_, biased) => 2 ** (Math.max(biased, 1) - 25));

export function halfToNumber(bits: number): number {
  const biased = (bits >> FRACTION_BITS) & 31;
  const fraction = bits & 0x3ff;
  if (biased === 31 && fraction) return Number.NaN;
  const magnitude = biased === 31 ? Number.POSITIVE_INFINITY : (biased ? fraction + 0x400 : fraction) * STEPS[biased];
  return bits & SIGN_BIT ? -magnitude : magnitude;
}

/** The bits of the IEEE half that `value` rounds to, in one rounding. Denormals are kept. */
export function numberToHalf(value: number, rounding: Rounding = 'rte'): number {
  if (Number.isNaN(value)) return QUIET_NAN_BITS;
  const sign = value < 0 || Object.is(value, -0) ? SIGN_BIT : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Number.POSITIVE_INFINITY) return sign | INFINITY_BITS;
  const awayFromZero = rounding === (sign ? 'rtn' : 'rtp');
  if (magnitude >= 0x10000) return sign | (rounding === 'rte' || awayFromZero ? INFINITY_BITS : INFINITY_BITS - 1);

  const binade = Math.max(31 - Math.clz32(magnitude * 2 ** -MIN_EXPONENT), 0);
  const steps = magnitude / STEPS[binade + 1];
  const whole = Math.floor(steps);
  const rest = steps - whole;
  const roundsUp = rounding === 'rte' ? rest > 0.5 || (rest === 0.5 && whole % 2 === 1) : awayFromZero && rest > 0;
  // The hidden bit of `whole` adds one to the exponent, and a carry out of the fraction adds another.
  return sign | ((binade << FRACTION_BITS) + whole + Number(roundsUp));
}
