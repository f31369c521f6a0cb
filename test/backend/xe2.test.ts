import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { ABIS } from '../../src/abi/abis.ts';
import { applyErrata } from '../../src/backend/emit/apply-errata.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { decode } from '../../src/hardware/isa/decode.ts';
import { grf } from '../../src/hardware/isa/operand.ts';
import { validateProgram } from '../../src/hardware/isa/validate.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { alu } from '../hardware/isa/assembly.ts';
import { compileFor } from '../support/compile.ts';
import { Dice } from '../support/dice.ts';

const file = fileURLToPath(new URL('xe2.cl', import.meta.url));
const { module } = await compileToSpirv({ files: [file], fp64: true });
const BMG = targetFor('bmg');
const RESULTS = 30;

const assemblyOf = (kernel) =>
  kernel
    .listing()
    .map(({ text }) => text)
    .join('\n');

// biome-ignore format: a table
const EDGES = [
  0, 1, 0.5, 1.5, 127.5, 1 + 2 ** -52, 1 + 2 ** -24, 2 ** 31, 2 ** 32 - 0.5, 2 ** 63, 2 ** 64, 2 ** -140, 2 ** -1022,
  Number.MIN_VALUE, Number.MAX_VALUE, 3.5e38, Math.PI, Infinity, NaN,
];
const dice = new Dice(1);
const OPERANDS = Float64Array.from({ length: 3 * 160 }, () => {
  const magnitude = dice.oneIn(3)
    ? (dice.below(2 ** 30) / 7) * 2 ** (dice.below(120) - 90)
    : EDGES[dice.below(EDGES.length)];
  return dice.oneIn(2) ? -magnitude : magnitude;
});

function runLanes(kernel) {
  const out = new BigUint64Array((RESULTS * OPERANDS.length) / 3);
  dispatch(kernel, { global: [OPERANDS.length / 3], args: { out, in: OPERANDS } });
  return out;
}

/** The library's integer code is held to MPFR, and shares nothing with the simulator's doubles. */
const IN_SOFTWARE = runLanes(compileFor(module, 'lanes', 'dg2'));

test.each([{ simd: 32 }, { simd: 16, stress: { spillAll: true } }])(
  'native doubles have the bits of the library: %j',
  (options) => {
    const kernel = compileFor(module, 'lanes', 'bmg', { ...options, validate: true });
    expect(runLanes(kernel)).toEqual(IN_SOFTWARE);
    expect(assemblyOf(kernel)).toMatch(/mad\(16\) +g\d+<1>DF/);
  },
);

test.each([{}, { stress: { spillAll: true } }])('so have uniform ones: %j', (options) => {
  const kernel = compileFor(module, 'scalars', 'bmg', { ...options, validate: true });
  for (let i = 0; i < 40; i++) {
    const [out, [a, b, c]] = [new BigUint64Array(RESULTS), OPERANDS.subarray(3 * i)];
    dispatch(kernel, { global: [1], args: { out, a, gap: 0, b, c } });
    expect(out).toEqual(IN_SOFTWARE.subarray(RESULTS * i, RESULTS * (i + 1)));
  }
});

test('addresses are summed in 64 bits, and a small constant goes into the message', () => {
  const kernel = compileFor(module, 'addresses', 'bmg', { simd: 32, validate: true });
  const [out, input] = [new Int32Array(32), Int32Array.from({ length: 240_000 }, (_, i) => i)];
  dispatch(kernel, { global: [32], args: { out, in: input, back: -7, far: -100n } });
  expect([...out]).toEqual([...out.keys()].map((i) => 5 * (200_000 + i) - 3 - 7 * i - 100 - 140_000 + 999 * i));
  expect(assemblyOf(kernel)).toMatch(/add\(16\) +g\d+<1>Q/);
  expect(assemblyOf(kernel)).toMatch(/send\(32\)/);
});

test('an address leaves a loop whole', () => {
  const out = Int32Array.from({ length: 96 }, (_, i) => Number(i < 40));
  dispatch(compileFor(module, 'last_address', 'bmg', { validate: true }), { global: [32], args: { out } });
  expect([...out]).toEqual([...out.keys()].map((i) => (i < 40 ? 7 : i < 72 ? -1 : 0)));
});

test('the validator refuses a loop whose while follows a branch', () => {
  const instructionsFor = (target) =>
    decode(compileKernel(module, 'nested', { target, abi: ABIS.zebin }).binary.code, BMG).instructions;
  const unaware = { ...BMG, errata: { ...BMG.errata, whileCannotFollowBranch: false } };
  expect(() => validateProgram(instructionsFor(unaware), BMG)).toThrow('a while cannot follow a branch');
  expect(() => validateProgram(instructionsFor(BMG), BMG)).not.toThrow();
});

test('two products that read one second source in different ways are kept apart', () => {
  const products = [
    alu('mul', 16, grf(2), [grf(4), grf(6, 'uw', 2, [16, 8, 2])]),
    alu('mul', 16, grf(8), [grf(10), grf(6, 'uw', 0, [16, 8, 2])]),
  ];
  expect(() => validateProgram(products, BMG)).toThrow('share its second source');
  const mended = applyErrata(
    products.map((instruction) => ({ instruction })),
    BMG,
  ).map(({ instruction }) => instruction);
  expect(mended.map(({ opcode }) => opcode)).toEqual(['mul', 'add', 'mul']);
  expect(() => validateProgram(mended, BMG)).not.toThrow();
});

test('no thread has eight lanes', () => {
  expect(() => compileFor(module, 'eight', 'lnl')).toThrow(
    'requires a sub-group size of 8, but a thread on lnl has 16 or 32 lanes',
  );
  expect(() => compileFor(module, 'nested', 'bmg', { simd: 8 })).toThrow(
    'simd=8 was asked for, but a thread on bmg has 16',
  );
});
