import { INSTRUCTIONS } from '../../src/spirv/grammar.ts';
import { Op } from '../../src/spirv/op.ts';
import { OpenCLStd } from '../../src/spirv/opencl-std.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { CompileError } from '../../src/support/errors.ts';
import { Dice } from '../support/dice.ts';

/** Edits of whole instructions and operands, which get past the reader far more often than damaged bytes do. */
const EDITS = [
  ({ list, at }) => list.splice(at, 1),
  ({ list, at, dice }) => list.splice(dice.below(list.length), 0, ...list.splice(at, 1)),
  ({ list, at, other }) => list.splice(at, 0, other),
  ({ chosen, other }) => (chosen.opcode = other.opcode),
  ({ chosen, id }) => (chosen.type &&= id),
  ({ chosen, slot, id }) => (chosen.operands[slot] = id),
  ({ chosen, slot }) => (chosen.operands[slot] = chosen.id),
  ({ chosen, slot, other }) => (chosen.operands[slot] = other.operands[slot] ?? 0),
  ({ chosen, slot, dice }) => (chosen.operands[slot] = Number(dice.bits(32))),
  ({ chosen, slot }) => chosen.operands.splice(slot, 1),
  // These often keep the types right, and so reach the later passes.
  ({ list, at, chosen, slot, dice }) =>
    (chosen.operands[slot] = dice.pick(list.slice(Math.max(at - 12, 0), at + 3)).id),
  ({ list, chosen, dice }) => (chosen.opcode = dice.pick(list.filter(({ type }) => type === chosen.type)).opcode),
  ({ chosen, dice }) => {
    if (chosen.opcode === Op.ExtInst) chosen.operands[1] = dice.pick(Object.values(OpenCLStd));
    else chosen.opcode = dice.pick(opcodesLike(chosen)) ?? Op.Nop;
  },
];

function opcodesLike({ type, id, operands }) {
  const isAlike = (syntax) =>
    syntax.hasType === type > 0 &&
    syntax.hasResult === id > 0 &&
    Math.abs(syntax.operands.length - operands.length) < 2;
  return [...INSTRUCTIONS.keys()].filter((opcode) => isAlike(INSTRUCTIONS.get(opcode)));
}

function mutate(module, dice) {
  const list = module.instructions.map((each) => ({ ...each, operands: [...each.operands] }));
  for (let edits = 1 + dice.below(3); edits > 0; edits--) {
    const at = dice.below(list.length);
    const [chosen, slot] = [list[at], dice.below(list[at].operands.length || 1)];
    dice.pick(EDITS)({ list, at, chosen, slot, other: dice.pick(list), id: 1 + dice.below(module.bound - 1), dice });
  }
  return writeSpirv({ ...module, instructions: list });
}

/** Feeds `consume` mutants of a module. Returns how many it accepted, and a seed for each fault: any other exception. */
export function feedMutants(bytes, consume, runs) {
  const module = readSpirv(bytes);
  const faults = new Map();
  let accepted = 0;
  for (let seed = 0; seed < runs; seed++) {
    try {
      consume(mutate(module, new Dice(seed)));
      accepted++;
    } catch (error) {
      const place = error.stack.match(/\n +at (?!invariant).*/)?.[0].trim();
      if (!(error instanceof CompileError)) faults.set(place, `seed ${seed}: ${error.message.slice(0, 200)} ${place}`);
    }
  }
  return { accepted, faults: [...faults.values()] };
}
