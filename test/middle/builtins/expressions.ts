// Evaluates OpenCL C expressions on the simulator, for many operands at once.

import { expect } from 'vitest';
import { INTEGER_ARRAYS } from '../../support/scalar-arrays.ts';
import { FORMATS } from '../../ulp/formats.ts';
import { uniformStream } from '../../ulp/samples.ts';
import { compileKernels, launch } from './kernels.ts';

function integer(name, View) {
  const bits = View.BYTES_PER_ELEMENT * 8;
  const isSigned = !name.startsWith('u');
  const min = isSigned ? -(1n << BigInt(bits - 1)) : 0n;
  const max = min + (1n << BigInt(bits)) - 1n;
  return {
    ...{ name, bits, isSigned, min, max },
    wrap: (value) => (isSigned ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value)),
    saturate: (value) => (value < min ? min : value > max ? max : value),
    pack: (values) => View.from(values, bits === 64 ? BigInt : Number),
    unpack: (buffer) => Array.from(buffer, BigInt),
  };
}

/** Their values are bigints. */
export const INTEGERS = Object.fromEntries(
  Object.entries(INTEGER_ARRAYS).map(([name, View]) => [name, integer(name, View)]),
);

export const TYPES = { ...INTEGERS, ...FORMATS };

/** Integers of every magnitude, many of them at or beside a power of two or a rounding tie. */
export function randomIntegers(type, count, seed) {
  const uniform = uniformStream(seed);
  const below = (limit) => BigInt(Math.floor(uniform() * limit));
  const kinds = [
    () => ((below(2 ** 32) << 32n) + below(2 ** 32)) >> (64n - BigInt(type.bits) + below(type.bits) * below(2)),
    () => (1n << below(type.bits + 1)) + below(3) - 1n,
    () => (((1n << [11n, 24n, 53n][below(3)]) + below(4)) << below(type.bits)) + below(3) - 1n,
  ];
  return Array.from({ length: count }, () => type.wrap((below(2) ? 1n : -1n) * kinds[below(3)]()));
}

/**
 * `inputs` maps a variable to `[type, values]`, and each output is `[type, code]`. A type may be a vector, whose
 * components lie in turn in the values. Returns the values of each output.
 */
export async function evaluate(inputs, outputs, options) {
  const parse = (type) => {
    const [, scalar, width] = /^([a-z]+)(\d*)$/.exec(type);
    return { scalar, width, components: Number(width || 1), ...TYPES[scalar] };
  };
  const variables = Object.entries(inputs).map(([variable, [type, values]]) => ({ ...parse(type), variable, values }));
  const results = outputs.map(([type, code]) => ({ ...parse(type), code }));
  const count = variables[0].values.length / variables[0].components;

  const loads = variables.map(
    ({ scalar, width, variable }, i) =>
      `${scalar}${width} ${variable} = ${width ? `vload${width}(id, p${i})` : `p${i}[id]`};`,
  );
  const stores = results.map(({ width, code }, i) => {
    const pointer = `p${variables.length + i}`;
    return width ? `vstore${width}(${code}, id, ${pointer});` : `${pointer}[id] = ${code};`;
  });
  const params = [...variables, ...results].map(({ scalar }, i) => `global ${scalar} *p${i}`);
  const source = `kernel void run(${params}) {\nsize_t id = get_global_id(0);\n${[...loads, ...stores].join('\n')}\n}`;

  const buffers = results.map(({ pack, components }) => pack(new Array(count * components).fill(0)));
  const kernelNamed = await compileKernels(source, options);
  launch(kernelNamed('run'), count, [...variables.map(({ pack, values }) => pack(values)), ...buffers]);
  return results.map(({ unpack }, i) => unpack(buffers[i]));
}

/** Each case is `[type, code, oracle]`. An oracle gets one component of each input; `undefined` accepts anything. */
export async function expectComponents(inputs, cases, options) {
  const results = await evaluate(inputs, cases, options);
  const columns = Object.values(inputs).map(([, values]) => values);
  const wrong = cases.flatMap(([, code, oracle], k) =>
    results[k]
      .map((got, i) => ({ code, operands: columns.map((values) => values[i]), got }))
      .map((result) => ({ ...result, want: oracle(...result.operands) }))
      .filter(({ got, want }) => want !== undefined && !Object.is(got, want))
      .slice(0, 2),
  );
  expect(wrong).toEqual([]);
}
