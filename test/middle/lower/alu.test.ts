import { expect, test } from 'vitest';
import { ALU_OPS } from '../../../src/nir/alu-ops.ts';
import { cloneShader } from '../../../src/nir/clone.ts';
import { bitsToFloat, floatToBits } from '../../../src/nir/evaluate.ts';
import { lowerForTarget } from '../../../src/pipeline/nir-stages.ts';
import { setupFor } from '../../support/compile.ts';
import { Dice } from '../../support/dice.ts';
import { interpret, Memory } from '../../support/interpret.ts';
import { emptyKernel, SHARED } from '../../support/random-nir.ts';

const SAMPLES = Number(process.env.ALU_SAMPLES ?? 25);

/** Lowers `build(b, ...inputs)`, and returns a check that the result is as before for given inputs. */
function lowered(widths, build, intrinsics = {}) {
  const { shader, b } = emptyKernel();
  const inputs = widths.map((width, i) => b.intrinsic('load_shared', [b.int(8 * i)], { alignMul: 8 }, width));
  const value = build(b, ...inputs);
  const result = value.bitSize > 1 ? value : b.alu('b2i8', value);
  b.intrinsic('store_shared', [result, b.int(64)], { alignMul: 8 });
  const after = cloneShader(shader);
  lowerForTarget(after, setupFor(after, 'dg2', 16), {});
  const run = (code, values) => {
    const memory = new Memory();
    for (const [i, input] of values.entries()) memory.write(SHARED + BigInt(8 * i), 64, input);
    return interpret(code, { memory, intrinsics }).read(SHARED + 64n, result.bitSize);
  };
  return (...values) => {
    const [got, wanted] = [run(after, values), run(shader, values)];
    if (got !== wanted) expect(got, `on ${values} at ${widths} bits`).toBe(wanted);
  };
}

const WIDTHS = [8, 16, 32, 64];
const fromIntegers = [...ALU_OPS].filter(
  ([op, { srcs }]) => srcs.every(({ base }) => base.endsWith('int')) && !/extract|2f64|div|mod|rem/.test(op),
);

test.each(fromIntegers)('%s keeps its value at every width', (op, info) => {
  const dice = new Dice(1);
  for (const width of info.srcs[0].bitSize ? [0] : WIDTHS) {
    const widths = info.srcs.map(({ bitSize }) => bitSize || width);
    const check = lowered(widths, (b, ...inputs) => b.alu(op, ...inputs));
    for (let i = 0; i < SAMPLES; i++) check(...widths.map((bits) => dice.bits(bits)));
  }
});

test.each(['udiv', 'umod', 'idiv', 'irem', 'imod'])('%s is exact though the reciprocal is 3 ULP off', (op) => {
  const dice = new Dice(2);
  const frcp = (_, [bits]) => floatToBits(1 / bitsToFloat(bits, 32), 32) + dice.pick([-3n, 0n, 3n]);
  for (const width of WIDTHS) {
    const check = lowered([width, width], (b, n, d) => b.alu(op, n, d), { frcp });
    for (let i = 0; i < SAMPLES * 3; i++) {
      const [n, d] = [dice.bits(width), dice.bits(width) || 1n];
      for (const dividend of [n, n - (n % d), n - (n % d) - 1n]) check(dividend, d);
    }
    for (let i = 0; i < SAMPLES / 2; i++) {
      const [d, mask] = [dice.bits(width) || 7n, dice.oneIn(2) ? -1n : (1n << BigInt(dice.below(width))) - 1n];
      const checkConstant = lowered([width], (b, n) => b.alu(op, b.alu('iand', n, mask), d));
      const top = BigInt.asUintN(width, mask);
      for (const n of [top, top - (top % d) - 1n, top / 2n, top / 2n + 1n, d, d - 1n, -d, dice.bits(width)])
        checkConstant(n);
    }
  }
});

test.each(['f2u64', 'f2i64', 'f2i16', 'f2u8'])('%s truncates values in range', (op) => {
  const dice = new Dice(3);
  const check = lowered([32], (b, x) => b.alu(op, x));
  const bits = Number(op.slice(3)) - 1;
  for (let i = 0; i < SAMPLES * 4; i++) {
    const magnitude = Number(dice.bits(bits)) * 0.99;
    check(floatToBits(op[2] === 'i' && i % 2 ? -magnitude : magnitude, 32));
  }
});
