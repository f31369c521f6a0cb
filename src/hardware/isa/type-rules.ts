/** The hardware's rules for operand types and modifiers, in general and for particular opcodes. */

import { readsAccumulator, writesAccumulator } from './footprint.ts';
import type { Instruction } from './instruction.ts';
import { MATH, OPCODES, type Opcode } from './opcodes.ts';
import {
  type DataType,
  isAccumulator,
  isFloatType,
  isScalar,
  isSignedType,
  type Operand,
  TYPE_BYTES,
} from './operand.ts';
import type { Rule } from './region-rules.ts';
import { brokenWideRule } from './wide-rules.ts';

const sizeOf = ({ type }: Operand): number => TYPE_BYTES[type];
const isFloat = ({ type }: Operand): boolean => isFloatType(type);
const hasModifier = ({ negate, abs }: Operand): boolean => negate || abs;
const allOfTypes = ({ dst, srcs }: Instruction, ...types: DataType[]): boolean =>
  types.includes(dst.type) && srcs.every(({ type }) => types.includes(type));

function isMixedFloat({ dst, srcs }: Instruction): boolean {
  const has = (type: DataType): boolean => dst.type === type || srcs.some((src) => src.type === type);
  return has('hf') && has('f');
}

/** A move that changes no bit. */
function isRawMove({ opcode, saturate, dst, srcs: [src] }: Instruction): boolean {
  const isVector = src.type === 'v' || src.type === 'uv' || src.type === 'vf';
  const sameKind = sizeOf(src) === sizeOf(dst) && isFloat(src) === isFloat(dst);
  return opcode === 'mov' && !saturate && !hasModifier(src) && !isVector && sameKind;
}

const operandTypes: Rule = (inst) => {
  const { opcode, dst, srcs } = inst;
  const { domain } = OPCODES[opcode];
  if (srcs.some((src, i) => i > 0 && sizeOf(src) === 1)) return 'only the first source can be a byte';
  if (srcs.some((src) => isFloat(src) !== isFloat(srcs[0]))) return 'sources cannot mix floats and integers';
  if (domain !== 'any' && isFloat(srcs[0]) !== (domain === 'float')) return `${opcode} works on ${domain} sources`;
  if (domain === 'int' && isFloat(dst)) return `${opcode} cannot write a float`;
};

const scalarBytes: Rule = ({ dst, srcs: [src] }, { errata }) =>
  errata.noScalarByteToFloat && isFloat(dst) && sizeOf(src) === 1 && isScalar(src)
    ? 'a scalar byte cannot be converted to a float'
    : undefined;

const destinationLayout: Rule = (inst) => {
  const { opcode, dst, srcs, execSize } = inst;
  if (execSize === 1 || OPCODES[opcode].format === 'ternary') return undefined;
  const stride = dst.hstride * sizeOf(dst);
  if (stride === 1) return isRawMove(inst) ? undefined : 'only a raw move can write packed bytes';
  const convertsHalf = srcs.some((src) => (dst.type === 'hf' ? !isFloat(src) : src.type === 'hf' && !isFloat(dst)));
  if (convertsHalf && (stride !== 4 || dst.offsetBytes % 4 !== 0)) {
    return 'a conversion between integers and halves must write every dword, aligned';
  }
  const executionBytes = Math.max(2, sizeOf(srcs[0]), sizeOf(srcs[srcs.length - 1]));
  if (isMixedFloat(inst) || executionBytes <= sizeOf(dst)) return undefined;
  if (stride !== executionBytes && !isRawMove(inst))
    return 'a narrowed destination must keep the stride of the execution type';
  if (dst.offsetBytes % executionBytes > (sizeOf(dst) === 1 ? 1 : 0)) {
    return 'a narrowed destination must be aligned to the execution type';
  }
};

const mixedFloats: Rule = (inst, { grfBytes, grfDwords }) => {
  const { opcode, dst, srcs, execSize } = inst;
  if (OPCODES[opcode].format === 'ternary' || !isMixedFloat(inst)) return undefined;
  if (srcs.some(({ file }) => file === 'indirect')) return 'mixing halves and floats rules out indirect sources';
  if (dst.type === 'f' && execSize > grfDwords && opcode !== 'mov')
    return `mixing halves into a float is at most SIMD${grfDwords}`;
  if (opcode === 'math' && srcs.some((src) => src.type === 'hf' && src.hstride < 2)) {
    return 'math that mixes halves and floats needs strided halves';
  }
  if (dst.type !== 'hf' || dst.hstride === 2) return undefined;
  if (execSize > 1 && dst.hstride !== 1) return 'halves made from floats must have stride 1 or 2';
  if (execSize > grfDwords || dst.offsetBytes % (grfBytes / 2) !== 0)
    return 'packed halves made from floats must stay in one half of a register';
  if (readsAccumulator(inst) || srcs.some(isAccumulator)) return 'halves made from the accumulator must have stride 2';
};

/** The implicit accumulator's channels line up with the destination's, and it holds one register of integers. */
const implicitAccumulator: Rule = (inst, { grfBytes, grfDwords }) => {
  const { dst, execSize, channelOffset } = inst;
  if (!readsAccumulator(inst) && !writesAccumulator(inst)) return undefined;
  if (sizeOf(dst) === 1) return 'the accumulator cannot hold bytes';
  if (!isFloat(dst) && execSize * sizeOf(dst) > grfBytes)
    return `the accumulator holds at most ${grfDwords} integer dwords`;
  if (dst.offsetBytes !== (channelOffset % grfDwords) * sizeOf(dst))
    return 'the destination must line up with the accumulator';
};

const multiply: Rule = ({ opcode, dst, srcs, saturate, condition }) => {
  const [left, right] = srcs.slice(-2);
  if (isFloat(left)) return undefined;
  if (sizeOf(right) === 4) return 'the last factor of an integer product cannot be a dword';
  if (isAccumulator(left) || isAccumulator(right)) return 'an integer factor cannot be the accumulator';
  if (sizeOf(left) < 4) return undefined;
  if (hasModifier(right)) return 'the word factor of a dword cannot have a modifier';
  if (opcode === 'mul' && sizeOf(dst) > 1 && (saturate || condition !== 'none')) {
    return 'a dword product cannot saturate or set a flag';
  }
};

const logic: Rule = ({ srcs, condition, saturate }) => {
  if (saturate || srcs.some(({ abs }) => abs)) return 'a logic instruction has neither saturation nor abs';
  if (srcs.some((src) => isAccumulator(src) && src.negate)) return 'a logic instruction cannot invert the accumulator';
  if (condition === 'o' || condition === 'u') return `a logic instruction has no condition ${condition}`;
};

const compare: Rule = ({ condition }) => (condition === 'none' ? 'a comparison needs a condition' : undefined);

/** A condition sees the result before it is cut to 32 bits, and so would see the sign. */
const conditionSources: Rule = ({ condition, srcs }) =>
  condition !== 'none' && srcs.some(({ type, negate }) => negate && type === 'ud')
    ? 'an instruction with a condition cannot negate an unsigned dword'
    : undefined;

const unmodified: Rule = ({ opcode, srcs }) => (srcs.some(hasModifier) ? `${opcode} takes no modifier` : undefined);

const plainDwords: Rule = (inst) => {
  if (!allOfTypes(inst, 'ud', 'd')) return `${inst.opcode} works on dwords`;
  if (inst.saturate || inst.srcs.some(hasModifier)) return `${inst.opcode} takes no modifier`;
};

const withCarry: Rule = (inst, target) => {
  if (!inst.accWrite) return `${inst.opcode} needs AccWrEnable`;
  return allOfTypes(inst, 'ud') ? plainDwords(inst, target) : `${inst.opcode} works on unsigned dwords`;
};

const bitField: Rule = (inst, target) => {
  if (inst.condition !== 'none') return `${inst.opcode} cannot set a flag`;
  return allOfTypes(inst, inst.dst.type) ? plainDwords(inst, target) : `${inst.opcode} works on one type`;
};

const rotate: Rule = ({ dst, srcs }) => {
  if (srcs.some(hasModifier)) return 'a rotation takes no modifier';
  if (sizeOf(dst) !== sizeOf(srcs[0]) || sizeOf(dst) === 1) return 'a rotation keeps the size of a word or a dword';
};

function optionalInteger(capability: 'hasAdd3' | 'hasBfn'): Rule {
  return (inst, target) => {
    if (!target[capability]) return `${target.platform} has no ${inst.opcode}`;
    return allOfTypes(inst, 'ud', 'd', 'uw', 'w') ? undefined : `${inst.opcode} works on words and dwords`;
  };
}

const math: Rule = (inst, target) => {
  const { func, srcs, execSize } = inst;
  const dividesIntegers = func >= MATH.intdiv;
  if (inst.condition !== 'none') return 'math cannot set a flag';
  if (dividesIntegers && !target.hasIntegerDivision) return `${target.platform} has no math function of two sources`;
  if (dividesIntegers) {
    if (execSize > 8) return 'integer division is at most SIMD8';
    return isSignedType(srcs[0].type) === isSignedType(srcs[1].type)
      ? plainDwords(inst, target)
      : 'division mixes signs';
  }
  if (!allOfTypes(inst, 'f', 'hf')) return 'this math function works on floats';
  if (execSize > target.grfDwords && !allOfTypes(inst, 'f')) return `math on halves is at most SIMD${target.grfDwords}`;
  if (srcs.some(({ file }) => file === 'arf' || file === 'indirect')) return 'math reads only direct general registers';
  // Wa_22016140776, on the GPUs with split pipes.
  if (target.hasSplitPipes && execSize > 1 && srcs.some((src) => src.type === 'hf' && isScalar(src))) {
    return 'math cannot broadcast a half';
  }
};

const finishProduct: Rule = (inst) => (allOfTypes(inst, 'ud', 'd') ? undefined : `${inst.opcode} works on dwords`);

const OPCODE_RULES: Partial<Record<Opcode, Rule>> = {
  mul: multiply,
  mac: multiply,
  mad: multiply,
  and: logic,
  or: logic,
  xor: logic,
  not: logic,
  cmp: compare,
  cmpn: compare,
  addc: withCarry,
  subb: withCarry,
  bfe: bitField,
  bfi2: bitField,
  bfrev: plainDwords,
  bfi1: unmodified,
  cbit: unmodified,
  fbh: unmodified,
  fbl: unmodified,
  dp4a: unmodified,
  add: ({ srcs }) => (srcs.every(isAccumulator) ? 'only one addend can be the accumulator' : undefined),
  rol: rotate,
  ror: rotate,
  add3: optionalInteger('hasAdd3'),
  bfn: optionalInteger('hasBfn'),
  math,
  mach: finishProduct,
  macl: finishProduct,
  sel: ({ predicate, condition }) =>
    (predicate === 'none') === (condition === 'none') ? 'sel needs either a predicate or a condition' : undefined,
  csel: (inst) => {
    if (inst.predicate !== 'none' || inst.condition === 'none') return 'csel needs a condition and no predicate';
    const isSigned = isFloat(inst.dst) || isSignedType(inst.dst.type);
    return isSigned && allOfTypes(inst, inst.dst.type) ? undefined : 'csel works on one signed type';
  },
};

export const TYPE_RULES: Rule[] = [
  brokenWideRule,
  operandTypes,
  scalarBytes,
  destinationLayout,
  mixedFloats,
  implicitAccumulator,
  conditionSources,
  (inst, target) => OPCODE_RULES[inst.opcode]?.(inst, target),
];
