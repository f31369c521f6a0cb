import { describe, expect } from 'vitest';
import { targetFor } from '../../src/hardware/targets.ts';
import { range } from '../middle/spirv-to-nir/kernels.ts';
import { igaKnows, reread } from '../support/iga.ts';
import { oracleTest } from '../support/oracle.ts';
import { generate, run, shaderOf } from './harness.ts';

const [p, q] = [(lane) => lane * 7 + 100, (lane) => lane ^ 0x5555];

/** Each pattern: NIR that makes `%out` from `%p` and `%q`, and what a lane then has. */
function patternsAt(simd) {
  const by = (op, k, laneOf) => [
    `%from = ${op}.32 %lane, ${k}\n%out = shuffle.32 %p, %from`,
    (lane) => p(laneOf(lane) & (simd - 1)),
  ];
  const window = (op, k, valueIn) => [
    `%sum = ${op}.32 %lane, ${k}
    %from = iand.32 %sum, ${simd - 1}
    %near = shuffle.32 %p, %from
    %far = shuffle.32 %q, %from
    %isNear = ult.1 %sum, ${simd}
    %out = bcsel.32 %isNear, %near, %far`,
    valueIn,
  ];
  const distances = range(simd);
  return {
    butterflies: range(Math.log2(simd), (bit) => by('ixor', 1 << bit, (lane) => lane ^ (1 << bit))),
    windows: [
      ...distances.map((k) => window('iadd', k, (lane) => (lane + k < simd ? p(lane + k) : q(lane + k - simd)))),
      ...distances.map((k) => window('isub', k, (lane) => (lane >= k ? p(lane - k) : q(lane - k + simd)))),
    ],
    others: distances.flatMap((k) => [
      by('ixor', k, (lane) => lane ^ k),
      by('iadd', k, (lane) => lane + k),
      by('iand', k, (lane) => lane & k),
      by('ior', k, (lane) => lane | k),
    ]),
  };
}

function check(platform, simd, patterns, stress = {}) {
  const steps = patterns.map(([text], i) =>
    `${text}
    %place = iadd.32 %at, ${4 * simd * i}
    %low = iadd.32 %outLow, %place
    %carry = uadd_carry.32 %outLow, %place
    %high = iadd.32 %outHigh, %carry
    %address = pack_64_2x32_split.64 %low, %high
    store_global %out, %address (alignMul=4)`.replace(
      /%(from|out|sum|near|far|isNear|place|low|carry|high|address)\b/g,
      `$&${i}`,
    ),
  );
  const shader = shaderOf(`%scaled = imul.32 %lane, 7
    %p = iadd.32 %scaled, 100
    %q = ixor.32 %lane, 0x5555
    %outLow = load_uniform.32 0 (base=40)
    %outHigh = load_uniform.32 0 (base=44)
    ${steps.join('\n')}`);
  const kernel = generate(shader, platform, simd, { stress });
  const output = run(igaKnows(platform) ? reread(kernel) : kernel, simd, new Uint32Array(1), simd * patterns.length);
  expect([...output]).toEqual(patterns.flatMap(([, valueIn]) => range(simd, valueIn)));
  return kernel.listing().some(({ text }) => text.includes('g[a0'));
}

describe.each(['adl', 'dg2', 'bmg'].flatMap((each) => targetFor(each).simdWidths.map((simd) => [each, simd])))(
  '%s at SIMD%i',
  (platform, simd) => {
    const { butterflies, windows, others } = patternsAt(simd);

    oracleTest('iga64', 'butterflies, and windows on two values, are plain moves', () => {
      expect(check(platform, simd, [...butterflies, ...windows])).toBe(false);
      check(platform, simd, [...butterflies, ...windows.slice(1, 4)], { spillAll: true });
    });

    oracleTest('iga64', 'a pattern that would take many moves goes through a0', () => {
      expect(check(platform, simd, others)).toBe(true);
    });
  },
);
