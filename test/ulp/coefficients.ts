// Derives the library's constants with MPFR. `npx tsx test/ulp/coefficients.ts` rewrites the headers that hold them.

import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { init } from 'gmp-wasm';

const { Float: real, Pi } = (await init()).getContext({ precisionBits: 384 });
const [pi, ln2, ln10] = [Pi(), real(2).ln(), real(10).ln()];

const ofRoot = (f) => (z) => f(z.sqrt());
/** P in f(x) = x P(x^2). */
const oddRatio = (f) => ofRoot((x) => f(x).div(x));
/** P in f(x) = x + x^3 P(x^2). */
const oddTail = (f) => ofRoot((x) => f(x).sub(x).div(x.pow(3)));
/** P in f(x) = 1 + x^2 P(x^2). */
const evenTail = (f) => ofRoot((x) => f(x).sub(1).div(x.pow(2)));
const stirlingOffset = pi.mul(2).ln().sub(1).div(2);
const lgammaRatio = (t) => t.add(2).lngamma().div(t);
const stirlingTail = ofRoot((inverse) => {
  const a = real(1).div(inverse);
  return a
    .lngamma()
    .sub(a.sub(0.5).mul(a.ln().sub(1)))
    .sub(stirlingOffset)
    .mul(a);
});
/** erfc(a) e^(a^2) (a + k), as a function of t = a / (a + k) - 1/2. */
const erfcScaled = (k) => (t) => {
  const a = t.add(0.5).mul(k).div(real(0.5).sub(t));
  return a.erfc().mul(a.pow(2).exp()).mul(a.add(k));
};

// Name: [meaning, function, from, to, number of coefficients].
const FLOAT_POLYNOMIALS = {
  EXPM1_TAIL: ['(e^t - 1 - t) / t^2', (t) => t.exp().sub(1).sub(t).div(t.pow(2)), -0.347, 0.347, 6],
  SINH_TAIL: ['(sinh x - x) / x^3 at t = x^2', oddTail((x) => x.sinh()), 0, 0.121, 2],
  COSH_TAIL: ['(cosh x - 1) / x^2 at t = x^2', evenTail((x) => x.cosh()), 0, 0.121, 3],
  TANH_TAIL: ['(tanh x - x) / x^3 at t = x^2', oddTail((x) => x.tanh()), 0, 0.391, 5],
  LOG_TAIL: ['(ln(1 + t) - t) / t^2', (t) => t.add(1).ln().sub(t).div(t.pow(2)), -0.293, 0.415, 9],
  LOG2_RATIO_TAIL: [
    '2 (atanh x - x) / (x^3 ln 2) at t = x^2',
    (t) =>
      oddTail((x) => x.atanh())(t)
        .mul(2)
        .div(ln2),
    0,
    0.0295,
    4,
  ],
  SIN_TAIL: ['(sin x - x) / x^3 at t = x^2', oddTail((x) => x.sin()), 0, 0.63, 3],
  COS_TAIL: ['(cos x - 1) / x^2 at t = x^2', evenTail((x) => x.cos()), 0, 0.63, 4],
  TAN_TAIL: ['(tan x - x) / x^3 at t = x^2', oddTail((x) => x.tan()), 0, 0.63, 7],
  ASIN_TAIL: ['(asin x - x) / x^3 at t = x^2', oddTail((x) => x.asin()), 0, 0.25, 5],
  ATAN_TAIL: ['(atan x - x) / x^3 at t = x^2', oddTail((x) => x.atan()), 0, 1, 9],
  ERF_RATIO: ['erf(x) / x at t = x^2', oddRatio((x) => x.erf()), 0, 1, 7],
  LOG2_ERFC: ['log2(erfc(1 + t))', (t) => t.add(1).erfc().log2(), 0, 2.2, 7],
  ERFC_SCALED: ['erfc(a) e^(a^2) (a + 2) at t = a / (a + 2) - 1/2', erfcScaled(2), -0.5, 0.34, 10],
  LGAMMA_RATIO: ['ln(gamma(2 + t)) / t', lgammaRatio, -0.5, 0.5, 9],
  STIRLING_TAIL: ["a times the rest of Stirling's series, at t = 1 / a^2", stirlingTail, 0, 1 / 64, 2],
};

// These run in fixed point, so every partial sum of Horner's rule must stay below 2.
const DOUBLE_POLYNOMIALS = {
  EXP2M1_RATIO: ['(2^t - 1) / t', (t) => t.exp2().sub(1).div(t), -0.5, 0.5, 13],
  LOG2_RATIO: ['atanh(x) / (x ln 2) at t = x^2', oddRatio((x) => x.atanh().div(ln2)), 0, 0.0295, 9],
  SIN_QUARTERS_RATIO: ['sin(x pi/2) / x at t = x^2', oddRatio((x) => x.mul(pi).div(2).sin()), 0, 0.25, 8],
  COS_QUARTERS: ['cos(x pi/2) at t = x^2', ofRoot((x) => x.mul(pi).div(2).cos()), 0, 0.25, 8],
  ATANPI_RATIO: ['atan(x) / (x pi) at t = x^2', oddRatio((x) => x.atan().div(pi)), 0, 0.25, 14],
  ERF_RATIO: ['erf(x) / x at t = x^2', oddRatio((x) => x.erf()), 0, 0.25, 9],
  ERFC_SCALED: [
    'erfc(a) e^(a^2) (a + 4) / 8 at t = a / (a + 4) - 1/2',
    (t) => erfcScaled(4)(t).div(8),
    -0.5,
    0.375,
    23,
  ],
  LGAMMA_RATIO: ['ln(gamma(2 + t)) / t', lgammaRatio, -0.5, 0.5, 20],
  STIRLING_TAIL: ["a times the rest of Stirling's series, at t = 1 / a^2", stirlingTail, 0, 1 / 64, 7],
};

// Name: [value, number of floats that sum to it].
const FLOAT_CONSTANTS = {
  LN_2: [ln2, 2],
  LOG2_E: [real(1).div(ln2), 2],
  LOG2_10: [ln10.div(ln2), 1],
  LOG10_2: [ln2.div(ln10), 2],
  HALF_PI: [pi.div(2), 3],
  STIRLING_OFFSET: [stirlingOffset, 1],
};

const DOUBLE_CONSTANTS = {
  LN_2: ln2,
  LOG2_E: real(1).div(ln2),
  LOG2_10: ln10.div(ln2),
  LOG10_2: ln2.div(ln10),
  PI: pi,
  TWO_OVER_PI: real(2).div(pi),
  SQRT_2: real(2).sqrt(),
  THIRD: real(1).div(3),
  STIRLING_OFFSET: stirlingOffset,
};

/** The polynomial through f at the Chebyshev nodes, which is within a bit or two of the best. Highest power first. */
function interpolate(f, from, to, count) {
  const nodes = Array.from({ length: count }, (_, i) => {
    const cosine = pi
      .mul(2 * i + 1)
      .div(2 * count)
      .cos();
    // The nudge keeps the middle node off a removable singularity at zero.
    return cosine
      .add(1 + 2 ** -40)
      .mul((to - from) / 2)
      .add(from);
  });
  const differences = nodes.map(f);
  for (let order = 1; order < count; order++) {
    for (let i = count - 1; i >= order; i--) {
      differences[i] = differences[i].sub(differences[i - 1]).div(nodes[i].sub(nodes[i - order]));
    }
  }
  return differences.reduceRight(
    (sum, difference, i) => sum.concat([difference]).map((term, k) => (k ? term.sub(sum[k - 1].mul(nodes[i])) : term)),
    [],
  );
}

const toBigInt = (whole) => BigInt(whole.toFixed(0));
const floatLiteral = (value) => `${Math.fround(value.toNumber()).toExponential(8)}f`;

const fixedLiteral = (value) => `${toBigInt(value.mul(2 ** 62).round())}l`;

function table(type, name, literals, perLine) {
  const lines = Array.from({ length: Math.ceil(literals.length / perLine) }, (_, line) =>
    literals.slice(line * perLine, (line + 1) * perLine),
  );
  return `static constant ${type} ${name}[] = {\n${lines.map((line) => `    ${line.join(', ')},\n`).join('')}};\n`;
}

function polynomials(definitions, type, literal, perLine) {
  return Object.entries(definitions).map(([name, [meaning, f, from, to, count]]) => {
    const literals = interpolate(f, from, to, count).map(literal);
    return `/// ${meaning}, for t in [${from}, ${to}].\n${table(type, name, literals, perLine)}`;
  });
}

function floatConstant([name, [value, count]]) {
  let rest = value;
  return ['HIGH', 'LOW', 'LOWEST'].slice(0, count).map((part) => {
    const line = `#define ${name}_${part} (${floatLiteral(rest)})\n`;
    rest = rest.sub(Math.fround(rest.toNumber()));
    return line;
  });
}

function wideConstant([name, value]) {
  const exponent = Math.floor(Math.log2(value.toNumber()));
  const mantissa = toBigInt(value.mul(2 ** (63 - exponent)).round());
  return `#define ${name} ((Wide){0x${mantissa.toString(16)}ul, ${exponent}, 0})\n`;
}

function twoOverPi() {
  const words = 40;
  const bits = real(2, { precisionBits: 2048 })
    .div(Pi({ precisionBits: 2048 }))
    .mul(real(2).pow(32 * (words - 2)));
  const digits = toBigInt(bits.floor())
    .toString(16)
    .padStart(8 * words, '0');
  return [
    '/// The index of the bit that is worth 1, counting from the top of the first word.\n#define TWO_OVER_PI_UNIT_BIT 63\n',
    table(
      'uint',
      'TWO_OVER_PI_BITS',
      digits.match(/.{8}/g).map((word) => `0x${word}`),
      8,
    ),
  ];
}

const header = (sections) => ['// Written by test/ulp/coefficients.ts.\n#pragma once\n', ...sections].join('\n');
const libraryFile = (name) => fileURLToPath(new URL(`../../src/middle/builtins/library/${name}`, import.meta.url));

/** The text of each derived header, by its path. */
export const HEADERS = {
  [libraryFile('two-over-pi.h')]: header(twoOverPi()),
  [libraryFile('float/coefficients.h')]: header([
    Object.entries(FLOAT_CONSTANTS).flatMap(floatConstant).join(''),
    ...polynomials(FLOAT_POLYNOMIALS, 'float', floatLiteral, 6),
  ]),
  [libraryFile('double/coefficients.h')]: header([
    Object.entries(DOUBLE_CONSTANTS).map(wideConstant).join(''),
    ...polynomials(DOUBLE_POLYNOMIALS, 'long', fixedLiteral, 4),
  ]),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(HEADERS)) writeFileSync(path, text);
}
