// The oracle: MPFR's correctly rounded functions, at far more than a double's precision.

import { init } from 'gmp-wasm';

const { binding: gmp } = await init();
const [NEAREST, TOWARD_ZERO, AWAY] = [0, 1, 4];

const intOut = gmp.malloc(8);
let live = [];
let precisionBits = 0;

function fresh() {
  const value = gmp.mpfr_t();
  gmp.mpfr_init2(value, precisionBits);
  live.push(value);
  return { mpfr: value };
}

function operand(value) {
  if (typeof value !== 'number') return value.mpfr;
  const { mpfr } = fresh();
  gmp.mpfr_set_d(mpfr, value, NEAREST);
  return mpfr;
}

/** Calls `mpfr_<name>`. Operands are earlier results or numbers; `{ mpfr: n }` passes a plain C integer. */
export function mp(name, ...operands) {
  const result = fresh();
  gmp[`mpfr_${name}`](result.mpfr, ...operands.map(operand), NEAREST);
  return result;
}

/** Calls a function that also writes an integer, and returns both results. */
export function mpWithInteger(name, ...operands) {
  const value = mp(name, { mpfr: intOut }, ...operands);
  return { value, integer: gmp.memView.getInt32(intOut, true) };
}

export const toNumber = (value) => gmp.mpfr_get_d(operand(value), NEAREST);

function distance(got, exact, { precision, minExponent, max }) {
  const nearest = toNumber(exact);
  if (Number.isNaN(got) || !gmp.mpfr_regular_p(exact.mpfr))
    return Object.is(got, nearest) ? 0 : Number.POSITIVE_INFINITY;
  const isNegative = (value) => value < 0 || Object.is(value, -0);
  if (isNegative(got) !== isNegative(nearest)) return Number.POSITIVE_INFINITY;

  // Infinity is exact from the next power of two on, and otherwise counts as that power.
  const exponent = gmp.mpfr_get_exp(exact.mpfr) - 1;
  if (Math.abs(got) > max && exponent > 1 - minExponent) return 0;
  const value = Math.abs(got) > max ? mp('mul_2si', Math.sign(got), { mpfr: 2 - minExponent }) : got;
  const ulpExponent = Math.min(Math.max(exponent, minExponent), 1 - minExponent) + 1 - precision;
  const { mpfr: error } = mp('div_2si', mp('sub', value, exact), { mpfr: ulpExponent });
  const [atLeast, atMost] = [TOWARD_ZERO, AWAY].map((mode) => Math.abs(gmp.mpfr_get_d(error, mode)));
  // Only a true tie gives one half.
  return atMost === 0.5 ? atLeast : atMost;
}

/** How many units in the last place `got` is from `reference()`. A wrong sign or special value is infinitely far. */
export function ulpError(got, reference, format, bits) {
  precisionBits = bits;
  const ulps = distance(got, { mpfr: operand(reference()) }, format);
  for (const value of live) {
    gmp.mpfr_clear(value);
    gmp.mpfr_t_free(value);
  }
  live = [];
  return ulps;
}
