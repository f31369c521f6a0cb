import { INSTRUCTIONS } from '../../spirv/grammar.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import type { FunctionContext, Handlers } from './function-context.ts';
import { ARITHMETIC, flagsOf } from './instructions/arithmetic.ts';
import { CALLS } from './instructions/calls.ts';
import { COMPOSITES } from './instructions/composites.ts';
import { EXTENDED } from './instructions/extended.ts';
import { GROUPS } from './instructions/groups.ts';
import { IMAGES } from './instructions/images.ts';
import { INTEGER_DOTS } from './instructions/integer-dot.ts';
import { MATRICES } from './instructions/matrices.ts';
import { POINTERS } from './instructions/pointers.ts';
import { SYNCHRONIZATION } from './instructions/synchronization.ts';
import { VARIABLES } from './instructions/variables.ts';
import { ASYNC_COPIES } from './instructions/work-group.ts';
import { featureOfOpcode } from './refusals.ts';
import { VOID } from './types.ts';

const HINTS = [Op.Nop, Op.LoopMerge, Op.SelectionMerge, Op.LifetimeStop, Op.AssumeTrueKHR, Op.LoopControlINTEL];

const HANDLERS: Handlers = {
  ...Object.fromEntries(HINTS.map((opcode) => [opcode, () => []])),
  ...ARITHMETIC,
  ...ASYNC_COPIES,
  ...CALLS,
  ...COMPOSITES,
  ...EXTENDED,
  ...GROUPS,
  ...IMAGES,
  ...INTEGER_DOTS,
  ...MATRICES,
  ...POINTERS,
  ...SYNCHRONIZATION,
  ...VARIABLES,
};

/** A constant expression is an ordinary instruction, and is translated as one. */
function unwrap(context: FunctionContext, instruction: SpirvInstruction): SpirvInstruction {
  const [opcode, ...operands] = instruction.operands;
  const isComputation = opcode in ARITHMETIC || opcode in COMPOSITES || (opcode in POINTERS && opcode !== Op.Load);
  if (!isComputation || !INSTRUCTIONS.get(opcode)!.hasResult) throw context.invalid('holds an opcode that it may not');
  return { ...instruction, opcode, operands };
}

/** Translates any instruction but a phi or a terminator, and defines its result. */
export function translateInstruction(context: FunctionContext, original: SpirvInstruction): void {
  context.current = original;
  const instruction = original.opcode === Op.SpecConstantOp ? unwrap(context, original) : original;
  const { opcode, id } = instruction;
  const handler = HANDLERS[opcode];
  if (!handler) throw context.unsupported(featureOfOpcode(opcode));
  const type = instruction.type ? context.valueType(instruction.type) : VOID;
  context.b.flags = opcode in ARITHMETIC || opcode === Op.ExtInst ? flagsOf(context, id, type) : 0;
  const values = handler(context, instruction, type);
  context.b.flags = 0;
  if (id) context.define(id, type, values);
}
