import { expect, test } from 'vitest';
import { HARDWARE_RULES } from '../../../src/backend/lower/opt-hardware-forms.ts';
import { Ranges } from '../../../src/middle/opt/ranges.ts';
import { RuleSet } from '../../../src/middle/opt/rule.ts';
import { ALGEBRA } from '../../../src/middle/opt/simplifier.ts';
import { ALU_OPS } from '../../../src/nir/alu-ops.ts';
import { bitsToFloat, floatToBits } from '../../../src/nir/evaluate.ts';
import { printFunction } from '../../../src/nir/print.ts';
import { validateNir } from '../../../src/nir/validate.ts';
import { Dice } from '../../support/dice.ts';
import { interpret } from '../../support/interpret.ts';
import { emptyKernel } from '../../support/random-nir.ts';

const INSTANCES = Number(process.env.RULE_INSTANCES ?? 12);
const FLOATS = [0, -0, 1, -1, 0.5, 3, -2.5, 1e-40, 6e-8, Infinity, -Infinity, Number.NaN];
const ON_BOOLEANS = /^(iand|ior|ixor|inot|bcsel|ieq|ine)$/;

/** Builds a random instance of a pattern; `null` where the widths that were drawn do not fit together. */
function instantiate(b, dice, pattern, bitSize, variables) {
  if (pattern.bitSize && pattern.bitSize !== bitSize) return null;
  if (pattern.kind === 'integer') return b.int(pattern.number, bitSize);
  if (pattern.kind === 'float') return b.float(pattern.number, bitSize);
  if (pattern.kind !== 'op') {
    if (pattern.kind === 'constant')
      variables[pattern.name] ??= b.int(dice.oneIn(2) ? dice.below(33) : dice.bits(bitSize), bitSize);
    else if (!variables[pattern.name]) {
      const input = b.intrinsic('load_param', [], { paramIdx: Object.keys(variables).length }, bitSize);
      variables[pattern.name] = dice.oneIn(2)
        ? input
        : b.emit('iand', [input, b.int(dice.bits(bitSize), bitSize)], bitSize);
    }
    return variables[pattern.name].bitSize === bitSize ? variables[pattern.name] : null;
  }
  const op = pattern.ops.find((name) => [0, bitSize].includes(ALU_OPS.get(name).result.bitSize));
  if (!op) return null;
  const { result, srcs: types } = ALU_OPS.get(op);
  const width = result.bitSize ? pattern.srcs[0].bitSize || dice.pick([8, 16, 32, 64]) : bitSize;
  const narrowest = types[0].base === 'float' ? 16 : ON_BOOLEANS.test(op) ? 1 : 8;
  if (width < narrowest || (op === 'ffma' && width === 64)) return null;
  const srcs = pattern.srcs.map((src, i) => instantiate(b, dice, src, types[i].bitSize || width, variables));
  if (srcs.includes(null)) return null;
  if (op.startsWith('extract') && (srcs[1].value + 1n) * BigInt(op.slice(9)) > width) return null;
  return b.emit(op, srcs, bitSize);
}

/** Whether the rule applied. */
function checkInstance(rule, dice) {
  const { shader, b } = emptyKernel();
  const root = instantiate(b, dice, rule.pattern, dice.pick([1, 8, 16, 32, 64]), {});
  const replacement = root && new RuleSet([rule]).apply(b, root, new Ranges(b.fn, shader.info));
  if (!replacement) return false;
  b.intrinsic('ballot', [b.vec([root, replacement])], undefined, 32);
  validateNir(shader, rule.text);

  const isFloat = /\bf[a-z2]/.test(rule.text);
  const input = ({ bitSize }) =>
    isFloat && bitSize >= 16 && dice.oneIn(2) ? floatToBits(dice.pick(FLOATS), bitSize) : dice.bits(bitSize);
  const meaning = (bits) => (root.info.alu.result.base === 'float' ? bitsToFloat(bits, root.bitSize) : bits);
  const ballot = (_, [[before, after]]) => {
    if (!Object.is(meaning(before), meaning(after)))
      throw new Error(`${before} became ${after} in\n${printFunction(b.fn)}`);
  };
  for (let run = 0; run < 12; run++) interpret(shader, { intrinsics: { load_param: input, ballot } });
  return true;
}

test('every exact rule keeps the value, on random instances and edge values', () => {
  const neverApplied = [...ALGEBRA.rules, ...HARDWARE_RULES].filter((rule, seed) => {
    if (rule.inexact) return false;
    const dice = new Dice(seed);
    let applied = 0;
    for (let tries = 0; tries < 1000 * INSTANCES && applied < INSTANCES; tries++) applied += checkInstance(rule, dice);
    return applied === 0;
  });
  expect(neverApplied.map((rule) => rule.text)).toEqual([]);
}, 0);
