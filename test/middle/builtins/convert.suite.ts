import { test } from 'vitest';
import { FORMATS } from '../../ulp/formats.ts';
import { samples } from '../../ulp/samples.ts';
import { expectComponents, INTEGERS, randomIntegers } from './expressions.ts';

const MODES = ['', '_rte', '_rtz', '_rtp', '_rtn'];
/** Every double is a whole multiple of 2^-SCALE. */
const SCALE = 1074;

function scaled(x) {
  if (typeof x === 'bigint') return x << BigInt(SCALE);
  let doublings = 0;
  let whole = x;
  for (; !Number.isInteger(whole); doublings++) whole *= 2;
  return BigInt(whole) << BigInt(SCALE - doublings);
}

/** x / 2^exponent, rounded to a whole number. */
function roundedSteps(x, exponent, mode) {
  const shift = BigInt(SCALE + exponent);
  const floor = scaled(x) >> shift;
  const twiceRest = 2n * (scaled(x) - (floor << shift));
  const isUp = {
    _rte: twiceRest + (floor & 1n) > 1n << shift,
    _rtz: twiceRest > 0n && x < 0,
    _rtp: twiceRest > 0n,
    _rtn: false,
  }[mode];
  return floor + BigInt(isUp);
}

function toFloat(x, { precision, minExponent, max }, mode) {
  if (!Number.isFinite(Number(x)) || Number(x) === 0) return Number(x);
  const sign = x < 0 ? -1 : 1;
  const exponent = Math.max((BigInt(sign) * scaled(x)).toString(2).length - 1 - SCALE, minExponent) + 1 - precision;
  const size = Math.abs(Number(roundedSteps(x, exponent, mode))) * 2 ** exponent;
  const isAway = mode === '_rte' || mode === (sign < 0 ? '_rtn' : '_rtp');
  return sign * (size <= max ? size : isAway ? Number.POSITIVE_INFINITY : max);
}

function toInteger(x, type, mode, isSaturating) {
  if (typeof x === 'bigint') return isSaturating ? type.saturate(x) : type.wrap(x);
  const whole = Number.isFinite(x) ? roundedSteps(x, 0, mode) : BigInt(Math.sign(x || 0)) << 64n;
  if (isSaturating) return type.saturate(whole);
  return Number.isFinite(x) && whole === type.saturate(whole) ? whole : undefined;
}

function casesFor(integerModes) {
  const toIntegers = Object.values(INTEGERS).flatMap((type) =>
    ['', '_sat'].flatMap((sat) =>
      integerModes.map((mode) => [
        type.name,
        `convert_${type.name}${sat}${mode}(x)`,
        (x) => toInteger(x, type, mode || '_rtz', sat),
      ]),
    ),
  );
  const toFloats = Object.values(FORMATS).flatMap((format) =>
    MODES.map((mode) => [format.name, `convert_${format.name}${mode}(x)`, (x) => toFloat(x, format, mode || '_rte')]),
  );
  return [...toIntegers, ...toFloats];
}

test.each(Object.keys(INTEGERS))('%s converts to every type', async (name) => {
  await expectComponents({ x: [name, randomIntegers(INTEGERS[name], 400, 1)] }, casesFor(['']));
});

test.each(Object.keys(FORMATS))('%s converts to every type, in every mode', async (name) => {
  const format = FORMATS[name];
  const edges = randomIntegers(INTEGERS.long, 200, 2).map(Number);
  const scales = [1, 0.5, 2 ** -25, 2 ** -150];
  const values = [
    ...samples(format, { uses: ['x'] }, 100, 1).map(({ x }) => x),
    ...edges.map((edge, i) => format.round(edge * scales[i % 4])),
    ...[65504, 65519.999999999, 65520, -65520, 2 ** 128 - 2 ** 103, 1 + 2 ** -11 + 2 ** -40].map(format.round),
  ];
  await expectComponents({ x: [name, values] }, casesFor(['', '_rte', '_rtp', '_rtn']), { platform: 'dg2' });
});
