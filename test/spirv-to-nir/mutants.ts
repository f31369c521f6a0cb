/** Damaged SPIR-V that gets past the reader, for the rest of the compiler. */
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { INSTRUCTIONS } from '../../src/spirv/grammar.ts';
import { Op } from '../../src/spirv/op.ts';
import { OpenCLStd } from '../../src/spirv/opencl-std.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { kernelNames } from '../../src/spirv-to-nir/spirv-to-nir.ts';
import { CompileError } from '../../src/support/errors.ts';
import { targetFor } from '../../src/target/targets.ts';
import { Dice } from '../support/dice.ts';

/** Changes one instruction in a way that the reader is likely to accept. */
function mutate(instructions, dice) {
  const at = dice.below(instructions.length);
  const each = { ...instructions[at], operands: [...instructions[at].operands] };
  const other = dice.pick(instructions.filter(({ id }) => id));
  const setOperand = (value) => each.operands.splice(dice.below(each.operands.length || 1), 1, value);
  const isAlike = ({ hasType, hasResult, operands }) =>
    hasType === each.type > 0 && hasResult === each.id > 0 && Math.abs(operands.length - each.operands.length) < 2;
  instructions[at] = each;
  dice.pick([
    () => setOperand(other.id),
    () => setOperand(dice.pick(instructions.slice(Math.max(at - 12, 0), at + 3)).id || other.id),
    () => Object.assign(each, { opcode: dice.pick(instructions.filter(({ type }) => type === each.type)).opcode }),
    () => setOperand(dice.pick([0, 1, 3, 16, 2 ** 31, 2 ** 32 - 1])),
    () => Object.assign(each, { type: each.type && (other.type || other.id) }),
    () => instructions.splice(dice.below(instructions.length), 0, ...instructions.splice(at, 1)),
    () => {
      if (each.opcode === Op.ExtInst) each.operands[1] = dice.pick(Object.values(OpenCLStd));
      else each.opcode = dice.pick([...INSTRUCTIONS].filter(([, syntax]) => isAlike(syntax)))?.[0] ?? Op.Nop;
    },
  ])();
}

/** Gives `compiled` or `refused`, and throws on anything else. */
export function compileMutant(module, seed) {
  const dice = new Dice(seed);
  const instructions = module.instructions.filter(({ opcode }) => opcode !== Op.Line);
  do mutate(instructions, dice);
  while (dice.oneIn(3));
  try {
    const mutant = readSpirv(writeSpirv({ ...module, instructions }));
    const target = targetFor(dice.pick(['adl', 'dg2']));
    for (const name of kernelNames(mutant)) compileKernel(mutant, name, target, { validate: dice.oneIn(4) });
    return 'compiled';
  } catch (error) {
    if (error instanceof CompileError) return 'refused';
    throw error;
  }
}
