// Each maths function, with the specification's limits and its exact value.

import { mp, mpWithInteger, toNumber } from './mpfr.ts';

const { NaN: NAN, POSITIVE_INFINITY: INF } = Number;
const ROUNDED = 0.5;

const isNegative = (x) => x < 0 || Object.is(x, -0);
const withSignOf = (x, value) => (isNegative(x) ? mp('neg', value) : value);
const overPi = (value) => mp('div', value, mp('const_pi'));
const isPole = (x) => x <= 0 && Math.floor(x) === x;

function sinpi(x) {
  const turn = Math.abs(x) % 2;
  return withSignOf(x, turn % 1 === 0 ? 0 : mp('sin', mp('mul', turn, mp('const_pi'))));
}

function cospi(x) {
  const turn = Math.abs(x) % 2;
  return turn % 1 === 0.5 ? 0 : mp('cos', mp('mul', turn, mp('const_pi')));
}

function powr({ x, y }) {
  const isIndeterminate = (y === 0 && (x === 0 || x === INF)) || (x === 1 && !Number.isFinite(y));
  return !(x >= 0) || isIndeterminate ? NAN : mp('pow', Math.abs(x), y);
}

function rootn({ x, n }) {
  if (n === 0 || (x < 0 && n % 2 === 0)) return NAN;
  return withSignOf(n % 2 ? x : 1, mp('pow', Math.abs(x), mp('div', 1, n)));
}

function exponentOf(x) {
  const guess = Math.floor(Math.log2(Math.abs(x)));
  return Number.isFinite(guess) && 2 ** guess > Math.abs(x) ? guess - 1 : guess;
}

const isOrdinary = (x) => Number.isFinite(x) && x !== 0;

function nextafter({ x, y }, { precision, minExponent, max, tiniest }) {
  if (Number.isNaN(x) || Number.isNaN(y)) return NAN;
  if (x === y) return y;
  if (!isOrdinary(x)) return x === 0 ? Math.sign(y) * tiniest : Math.sign(x) * max;
  const isInward = x < y !== x > 0;
  const exponent = exponentOf(x) - Number(isInward && 2 ** exponentOf(x) === Math.abs(x));
  const step = 2 ** (Math.max(exponent, minExponent) + 1 - precision);
  return Math.sign(x) * (Math.abs(x) + (isInward ? -step : step));
}

function fract({ x }, { precision, round }) {
  if (!isOrdinary(x)) return Number.isNaN(x) ? x : withSignOf(x, 0);
  return Math.min(round(x - Math.floor(x)), 1 - 2 ** -precision);
}

function remquoQuotient({ x, y }) {
  const { value, integer } = mpWithInteger('remquo', x, y);
  return Number.isNaN(toNumber(value)) ? 0 : (integer % 128) + 0;
}

const byMagnitude =
  (pick) =>
  ({ x, y }) => {
    const order = (Math.abs(x) - Math.abs(y)) * (pick === 'max' ? 1 : -1);
    return order > 0 ? x : order < 0 ? y : mp(pick, x, y);
  };

/** Powers that span the whole range of results. */
const aimPower = ({ x }, { minExponent }, t) => ({ y: ((2 * t - 1) * 1.1 * minExponent) / Math.log2(Math.abs(x)) });
const aimCancellation = ({ x }, { precision }, t) => ({ y: -x * (1 + 2 ** (-t * precision)) });

/**
 * `code` is OpenCL C over x, y and z of the type, int n, and the outputs `w` and `k`. `limit` is for floats and
 * doubles, unless `limits` has another for the type; only the types in `types` have the function.
 */
function define(name, code, limit, reference, { limits, ...rest } = {}) {
  const uses = ['x', 'y', 'z', 'n'].filter((variable) => new RegExp(`\\b${variable}\\b`).test(code));
  const half = limit === INF ? INF : Math.min(limit, limit === 16 ? 4 : 2);
  return { name, code, uses, reference, limits: { half, float: limit, double: limit, ...limits }, ...rest };
}

const unary = (name, limit, reference = ({ x }) => mp(name, x), options = {}) =>
  define(name, `${name}(x)`, limit, reference, options);
const binary = (name, limit, reference = ({ x, y }) => mp(name, x, y), options = {}) =>
  define(name, `${name}(x, y)`, limit, reference, options);

const PLAIN = {
  acos: 4,
  acosh: 4,
  asin: 4,
  asinh: 4,
  atan: 5,
  atanh: 5,
  cbrt: 2,
  cos: 4,
  cosh: 4,
  erf: 16,
  erfc: 16,
  exp: 3,
  exp2: 3,
  exp10: 3,
  expm1: 3,
  log: 3,
  log2: 3,
  log10: 3,
  log1p: 2,
  sin: 4,
  sinh: 4,
  tan: 5,
  tanh: 5,
};

const INEXACT = [
  ...Object.entries(PLAIN).map(([name, limit]) => unary(name, limit)),
  unary('acospi', 5, ({ x }) => overPi(mp('acos', x))),
  unary('asinpi', 5, ({ x }) => overPi(mp('asin', x))),
  unary('atanpi', 5, ({ x }) => overPi(mp('atan', x))),
  binary('atan2', 6),
  binary('atan2pi', 6, ({ x, y }) => overPi(mp('atan2', x, y))),
  unary('sinpi', 4, ({ x }) => sinpi(x)),
  unary('cospi', 4, ({ x }) => cospi(x)),
  unary('tanpi', 6, ({ x }) => mp('div', sinpi(x), cospi(x))),
  define('sincos', 'sincos(x, &w)', 4, ({ x }) => mp('sin', x)),
  define('sincos, stored', '(sincos(x, &w), w)', 4, ({ x }) => mp('cos', x)),
  binary('hypot', 4),
  binary('pow', 16, undefined, { aim: aimPower }),
  binary('powr', 16, powr, { aim: aimPower }),
  define('pown', 'pown(x, n)', 16, ({ x, n }) => mp('pow', x, n)),
  define('rootn', 'rootn(x, n)', 16, rootn),
  unary('rsqrt', 2, ({ x }) => mp('div', 1, mp('sqrt', x)), { limits: { half: 1 } }),
  unary('sqrt', ROUNDED, undefined, { limits: { float: 3 } }),
  define('x / y', 'x / y', ROUNDED, ({ x, y }) => mp('div', x, y), { limits: { float: 2.5 } }),
  unary('tgamma', 16, ({ x }) => mp('gamma', x)),
  // The specification sets no limit, as the function has roots among the negative numbers. This one is ours.
  define('lgamma, x ≥ 0', 'lgamma(fabs(x))', 16, ({ x }) => mpWithInteger('lgamma', Math.abs(x)).value),
  define('lgamma, x < 0', 'fmax(fabs(lgamma(-fabs(x))), 1)', 64, ({ x }) =>
    mp('max', mp('abs', mpWithInteger('lgamma', -Math.abs(x)).value), 1),
  ),
  unary('degrees', 2, ({ x }) => overPi(mp('mul', x, 180))),
  unary('radians', 2, ({ x }) => mp('div', mp('mul', x, mp('const_pi')), 180)),
];

const EXACT = [
  define('x + y', 'x + y', ROUNDED, ({ x, y }) => mp('add', x, y), { aim: aimCancellation }),
  define('x - y', 'x - y', ROUNDED, ({ x, y }) => mp('sub', x, y)),
  define('x * y', 'x * y', ROUNDED, ({ x, y }) => mp('mul', x, y)),
  define('fma', 'fma(x, y, z)', ROUNDED, ({ x, y, z }) => mp('fma', x, y, z), { aim: ({ x, y }) => ({ z: -x * y }) }),
  binary('fdim', ROUNDED, ({ x, y }) => mp('dim', x, y)),
  define('ldexp', 'ldexp(x, n)', ROUNDED, ({ x, n }) => mp('mul_2si', x, { mpfr: Math.max(Math.min(n, 3000), -3000) })),
  ...['ceil', 'floor', 'trunc', 'round'].map((name) => unary(name, 0, ({ x }) => mp(`rint_${name}`, x))),
  unary('rint', 0),
  unary('fabs', 0, ({ x }) => Math.abs(x)),
  binary('copysign', 0, ({ x, y }) => withSignOf(y, Math.abs(x))),
  binary('fmod', 0),
  binary('remainder', 0),
  define('remquo, stored', '(remquo(x, y, &k), k)', 0, remquoQuotient),
  binary('nextafter', 0, nextafter),
  // Which of two zeros is the greater is left open, and adding zero hides it.
  ...['max', 'min'].flatMap((pick) => [
    define(`f${pick}`, `f${pick}(x, y) + 0`, 0, ({ x, y }) => mp('add', mp(pick, x, y), 0)),
    define(`${pick}mag`, `${pick}mag(x, y) + 0`, 0, (sample) => mp('add', byMagnitude(pick)(sample), 0)),
  ]),
  define('fract', 'fract(x, &w)', 0, fract),
  define('fract, stored', '(fract(x, &w), w)', 0, ({ x }) => Math.floor(x)),
  define('modf', 'modf(x, &w)', 0, ({ x }) => withSignOf(x, Math.abs(x) === INF ? 0 : Math.abs(x) % 1)),
  define('modf, stored', '(modf(x, &w), w)', 0, ({ x }) => Math.trunc(x)),
  define('frexp', 'frexp(x, &k)', 0, ({ x }) => (isOrdinary(x) ? mp('div_2si', x, { mpfr: exponentOf(x) + 1 }) : x)),
  define('frexp, stored', '(frexp(x, &k), k)', 0, ({ x }) => (isOrdinary(x) ? exponentOf(x) + 1 : 0)),
  unary('logb', 0, ({ x }) => exponentOf(x)),
  define('ilogb', '(k = ilogb(x), k == FP_ILOGB0 ? -INFINITY : k == INT_MAX ? INFINITY : k)', 0, ({ x }) =>
    Number.isNaN(x) ? INF : exponentOf(x),
  ),
  define('lgamma_r, stored', '(lgamma_r(x, &k), k)', 0, ({ x }) =>
    isPole(x) ? 0 : x < 0 && Math.floor(x) % 2 ? -1 : 1,
  ),
];

const STRICT = { types: ['float'], flags: ['-cl-fp32-correctly-rounded-divide-sqrt'] };

const UNDER_OPTION = [
  define('x / y, by option', 'x / y', ROUNDED, ({ x, y }) => mp('div', x, y), STRICT),
  define('sqrt, by option', 'sqrt(x)', ROUNDED, ({ x }) => mp('sqrt', x), STRICT),
];

const HALF_PRECISION = INEXACT.filter(({ name }) => /^(sin|cos|tan|exp\d*|log\d*|powr|r?sqrt)$/.test(name)).map(
  ({ name, code, reference, aim }) =>
    define(`half_${name}`, `half_${code}`, 8192, reference, { aim, types: ['float'] }),
);

export const FUNCTIONS = [...INEXACT, ...EXACT, ...UNDER_OPTION, ...HALF_PRECISION];

export const functionsOf = (type) => FUNCTIONS.filter(({ types }) => types?.includes(type) ?? true);
