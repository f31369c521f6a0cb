/** The instructions that neither branch nor call. */

import { Decoration, FPFastMathMode } from '../../spirv/enums.ts';
import { Op } from '../../spirv/op.ts';
import { unsupported } from '../../support/errors.ts';
import { constantBits, type Instruction, type Value } from '../llvm/ir.ts';
import { floatType, laneCount, type SequenceType, scalarOf, withScalar } from '../llvm/types.ts';
import { BINARY_OPS, CASTS } from '../llvm/value-reader.ts';
import {
  binary,
  cast,
  compareFloats,
  compareIntegers,
  extractLane,
  insertLane,
  needsLanes,
  select,
} from './arithmetic.ts';
import { translateAtomicInstruction } from './builtins/atomics.ts';
import { extractMember, insertMember, mapLanes, shuffle } from './composites.ts';
import type { Emitter } from './emitter.ts';
import { isBoolean, isLegal, type Val } from './legal-types.ts';
import { type Access, elementAddress, load, store } from './memory.ts';

const { NotNaN, NotInf, NSZ, AllowRecip, Fast } = FPFastMathMode;
const FAST_MATH_FLAGS: Record<string, number> = {
  nnan: NotNaN,
  ninf: NotInf,
  nsz: NSZ,
  arcp: AllowRecip,
  fast: NotNaN | NotInf | NSZ | AllowRecip | Fast,
};
const WRAP_FLAGS: Record<string, number> = { nsw: Decoration.NoSignedWrap, nuw: Decoration.NoUnsignedWrap };

function decorateWithFlags(e: Emitter, id: number, flags: string[]): void {
  let fastMath = 0;
  for (const flag of flags) {
    fastMath |= FAST_MATH_FLAGS[flag] ?? 0;
    if (!(flag in WRAP_FLAGS)) continue;
    e.module.requireExtension('SPV_KHR_no_integer_wrap_decoration');
    e.decorate(id, WRAP_FLAGS[flag]);
  }
  if (fastMath) e.decorate(id, Decoration.FPFastMathMode, fastMath);
}

function negate(e: Emitter, value: Val): Val {
  const { type } = value;
  return needsLanes(type)
    ? mapLanes(e, type, [value], ([lane]) => negate(e, lane))
    : e.value(Op.FNegate, type, value.ids[0]);
}

function shufflePicks(mask: Value): (number | undefined)[] {
  const lanes = mask.kind === 'composite' ? mask.members : Array<Value>(laneCount(mask.type)).fill(mask);
  return lanes.map((lane) => (lane.kind === 'undef' ? undefined : Number(constantBits(lane))));
}

/** Returns nothing for an instruction without a result. */
export function translateOperation(e: Emitter, instruction: Instruction, operands: Val[]): Val | undefined {
  const { opcode, type, flags } = instruction;
  const [a, b, c] = operands;
  const access = (pointer: Val): Access => ({
    pointer,
    alignment: instruction.alignment,
    isVolatile: flags.includes('volatile'),
  });

  if (CASTS.has(opcode)) return cast(e, opcode, a, type);
  if (BINARY_OPS.has(opcode)) {
    // LLVM turns the `+ 1` of `4 * i + 1` into an `or`, which would hide from addresses that they are neighbours.
    const isOffset = flags.includes('disjoint') && instruction.operands[1].kind === 'bits';
    const result = binary(e, isOffset ? 'add' : opcode, a, b);
    if (isLegal(type) && !isBoolean(type)) decorateWithFlags(e, result.ids[0], isOffset ? ['nsw', 'nuw'] : flags);
    return result;
  }
  if (flags.includes('atomic')) return translateAtomicInstruction(e, instruction, operands);
  switch (opcode) {
    case 'icmp':
      return compareIntegers(e, flags.at(-1)!, a, b);
    case 'fcmp':
      return compareFloats(e, flags.at(-1)!, a, b);
    case 'fneg':
      return negate(e, a);
    case 'select':
      return select(e, a, b, c);
    // SPIR-V has no poison: every value already is one fixed value.
    case 'freeze':
      return a;
    case 'getelementptr':
      return elementAddress(e, instruction.elementType, a, operands.slice(1), flags.includes('inbounds'));
    case 'load':
      return load(e, access(a), type);
    case 'store':
      store(e, access(b), a);
      return undefined;
    case 'extractvalue':
      return extractMember(e, a, instruction.indices);
    case 'insertvalue':
      return insertMember(e, a, b, instruction.indices);
    case 'extractelement':
      return e.known(b) === undefined ? extractLane(e, a, b) : extractMember(e, a, [e.known(b)!]);
    case 'insertelement':
      return e.known(c) === undefined ? insertLane(e, a, b, c) : insertMember(e, a, b, [e.known(c)!]);
    case 'shufflevector':
      return shuffle(e, type as SequenceType, a, b, shufflePicks(instruction.operands[2]));
    case 'fence':
    case 'atomicrmw':
    case 'cmpxchg':
      return translateAtomicInstruction(e, instruction, operands);
    default:
      throw unsupported(`the LLVM instruction ${opcode}`);
  }
}

/**
 * Runs a division or a square root of floats in double precision. A double has more than twice the digits of a
 * float, so rounding its result again gives the correctly rounded float.
 */
export function correctlyRounded(e: Emitter, operands: Val[], compute: (operands: Val[]) => Val): Val {
  const { type } = operands[0];
  if (scalarOf(type).key !== 'f32') return compute(operands);
  const doubles = operands.map((operand) => cast(e, 'fpext', operand, withScalar(type, floatType(64))));
  return cast(e, 'fptrunc', compute(doubles), type);
}
