/**
 * What one lane of a common instruction computes, as JavaScript. The interpreter is the definition; an instruction
 * that has no formula here is left to it. Floats assume rounding to nearest even, with denormals kept.
 *
 * The sources are in `a`, `b` and `c`, and the implicit accumulator in `w`. A `ud` is held as a signed integer, since
 * V8 computes on those without checks. `s` and `t` are spare, and `p` is the lane's bit of the predicate.
 */

import type { Condition, Instruction } from '../../hardware/isa/instruction.ts';
import { MATH, type Opcode } from '../../hardware/isa/opcodes.ts';
import { type DataType, isAccumulator, isSignedType, TYPE_BYTES } from '../../hardware/isa/operand.ts';

export interface Formula {
  /** Statements that leave the result in `r`, and in `w` what goes to the accumulator, if anything does. */
  readonly code: string;
  /** What it sets its flag to, if it does. */
  readonly flag?: string;
  /** It has a branch that is seldom taken, which should exist only once. */
  readonly wantsLoop?: boolean;
}

const NAMES = ['a', 'b', 'c'];
const COMPARISONS: Partial<Record<Condition, string>> = { z: '===', nz: '!==', l: '<', le: '<=', g: '>', ge: '>=' };

type Template = (a: string, b: string, c: string, inst: Instruction) => string;

function booleanFunction(a: string, b: string, c: string, { func }: Instruction): string {
  const term = (row: number) => [a, b, c].map((name, bit) => ((row >> bit) & 1 ? name : `~${name}`)).join(' & ');
  const rows = [0, 1, 2, 3, 4, 5, 6, 7].filter((row) => (func >> row) & 1);
  return rows.map(term).join(' | ') || '0';
}

/** The low 32 bits of their results depend only on those of their sources, which may be negated. */
const WRAPPING: Partial<Record<Opcode, Template>> = {
  mov: (a) => a,
  add: (a, b) => `${a} + ${b} | 0`,
  add3: (a, b, c) => `${a} + ${b} + ${c} | 0`,
  mul: (a, b) => `imul(${a}, ${b})`,
  mad: (a, b, c) => `${a} + imul(${b}, ${c}) | 0`,
};

/** The same, but that a negated source is inverted. */
const LOGIC: Partial<Record<Opcode, Template>> = {
  not: (a) => `~${a}`,
  and: (a, b) => `${a} & ${b}`,
  or: (a, b) => `${a} | ${b}`,
  xor: (a, b) => `${a} ^ ${b}`,
};

/** These take no modifiers. */
const PLAIN: Partial<Record<Opcode, Template>> = {
  bfn: booleanFunction,
  shl: (a, b) => `${a} << ${b}`,
  shr: (a, b) => `${a} >>> ${b} | 0`,
  asr: (a, b, _, { srcs }) => (isSignedType(srcs[0].type) ? `${a} >> ${b}` : `${a} >>> ${b} | 0`),
  lzd: (a) => `Math.clz32(${a})`,
};

const FLOAT: Partial<Record<Opcode, Template>> = {
  mov: (a) => a,
  add: (a, b) => `${a} + ${b}`,
  mul: (a, b) => `${a} * ${b}`,
  rndd: (a) => `Math.floor(${a})`,
  rndu: (a) => `Math.ceil(${a})`,
  rndz: (a) => `Math.trunc(${a})`,
};

const MATH_FUNCTIONS: Record<number, Template | undefined> = {
  [MATH.inv]: (a) => `1 / ${a}`,
  [MATH.sqrt]: (a) => `Math.sqrt(${a})`,
  [MATH.rsq]: (a) => `1 / Math.sqrt(${a})`,
};

const exact = (name: string, type: DataType): string => (type === 'ud' ? `(${name} >>> 0)` : name);

/** `r` as the destination would hold it. */
function wrapped(type: DataType): string {
  const spare = 32 - 8 * TYPE_BYTES[type];
  return isSignedType(type) ? `(r << ${spare} >> ${spare})` : `(r << ${spare} >>> ${spare})`;
}

/** The instructions that compare or choose, from the exact values of the sources and from what may be chosen. */
function choice(inst: Instruction, [a, b, c]: string[], [first, second]: string[]): Formula | undefined {
  const { opcode, condition } = inst;
  const comparison = COMPARISONS[condition];
  if (opcode === 'sel' && condition === 'none') return { code: `r = p ? ${first} : ${second};` };
  if (!comparison) return undefined;
  if (opcode === 'cmp') return { code: `s = ${a} ${comparison} ${b} | 0; r = -s | 0;`, flag: 's' };
  return opcode === 'csel' ? { code: `r = ${c} ${comparison} 0 ? ${first} : ${second};` } : undefined;
}

const choosesLesser = ({ condition }: Instruction): boolean => condition === 'l' || condition === 'le';

/** Those that write the accumulator, which holds more than 32 bits. */
function widening({ opcode, dst, accWrite }: Instruction, [a, b]: string[]): string | undefined {
  if (isAccumulator(dst)) {
    if (opcode === 'mov' && !accWrite) return `w = ${a}; r = a;`;
    return opcode === 'mul' && !accWrite ? `w = ${a} * ${b}; r = imul(a, b);` : undefined;
  }
  if (opcode === 'addc') return 'r = a + b | 0; w = r >>> 0 < a >>> 0 | 0;';
  if (opcode === 'subb') return 'r = a - b | 0; w = a >>> 0 < b >>> 0 | 0;';
  if (opcode !== 'mach' && opcode !== 'macl') return undefined;
  const low = '(w | 0) + imul(a, b & -65536)';
  if (!accWrite) return `r = ${low} | 0;`;
  return `r = Math.floor((Math.floor(w / 65536) + ${a} * Math.floor(${b} / 65536)) / 65536) | 0; w = ${low} >>> 0;`;
}

function integerFormula(inst: Instruction): Formula | undefined {
  const { opcode, dst, srcs, condition, accWrite } = inst;
  const isPlain = !srcs.some(({ negate }) => negate);
  const values = srcs.map(({ type }, i) => exact(NAMES[i], type));
  if (srcs.some(({ abs }) => abs)) return undefined;
  if (dst.type === 'f' && opcode !== 'cmp') {
    return opcode === 'mov' && isPlain && condition === 'none' && !accWrite
      ? { code: `w = r = fround(${values[0]});` }
      : undefined;
  }
  const wide = isPlain && condition === 'none' && TYPE_BYTES[dst.type] === 4 && widening(inst, values);
  if (wide) return { code: wide };
  if (accWrite || isAccumulator(dst)) return undefined;
  if (opcode === 'sel' && condition !== 'none' && isPlain) {
    return { code: `r = ${values[0]} ${choosesLesser(inst) ? '<' : '>'} ${values[1]} ? a : b;` };
  }
  const template = WRAPPING[opcode] ?? LOGIC[opcode] ?? (isPlain ? PLAIN[opcode] : undefined);
  if (!template) return isPlain ? choice(inst, values, NAMES) : undefined;
  const [a, b, c] = srcs.map(({ negate }, i) =>
    !negate ? NAMES[i] : LOGIC[opcode] ? `~${NAMES[i]}` : `(0 - ${NAMES[i]} | 0)`,
  );
  const code = `r = ${template(a, b, c, inst)};`;
  if (condition === 'none') return { code };
  const comparison = COMPARISONS[condition];
  return comparison ? { code, flag: `${wrapped(dst.type)} ${comparison} 0` } : undefined;
}

/** Rounding the sum twice is only wrong when the first rounding lands halfway between two floats. */
function fusedMultiplyAdd(a: string, b: string, c: string): string {
  const isHalfway = 'r !== s && fround(t = s + s - r) === t';
  return `s = ${a} + ${b} * ${c}; r = fround(s); if (${isHalfway}) r = fround(sumRoundedToOdd(${a}, ${b} * ${c}));`;
}

function toInteger(value: string, type: DataType): string {
  const range = 2 ** (8 * TYPE_BYTES[type]);
  const low = isSignedType(type) ? -range / 2 : 0;
  const high = low + range - 1;
  return `s = ${value}; t = s | 0; r = s >= ${high} ? ${high | 0} : s <= ${low} ? ${low} : t;`;
}

function floatFormula(inst: Instruction): Formula | undefined {
  const { opcode, dst, srcs, condition } = inst;
  const values = srcs.map(({ abs, negate }, i) => `(${negate ? '-' : ''}${abs ? `Math.abs(${NAMES[i]})` : NAMES[i]})`);
  const [a, b, c] = values;
  if (inst.accWrite) return undefined;
  if (opcode === 'cmp') return isAccumulator(dst) ? undefined : choice(inst, values, values);
  if (dst.type !== 'f') {
    return opcode === 'mov' && condition === 'none' && !isAccumulator(dst)
      ? { code: toInteger(a, dst.type) }
      : undefined;
  }
  const template = opcode === 'math' ? MATH_FUNCTIONS[inst.func] : FLOAT[opcode];
  const extreme = `Math.${choosesLesser(inst) ? 'min' : 'max'}(${a}, ${b})`;
  let formula: Formula | undefined;
  if (opcode === 'sel' && condition !== 'none')
    formula = { code: `s = ${a}; t = ${b}; r = ${extreme}; r = s !== s ? t : t !== t ? s : r;` };
  else if (opcode === 'sel' || opcode === 'csel') formula = choice(inst, values, values);
  else if (condition !== 'none') return undefined;
  else if (opcode === 'mad') formula = { code: fusedMultiplyAdd(a, b, c), wantsLoop: true };
  else if (template) formula = { code: `r = ${template(a, b, c, inst)};` };
  return formula && isAccumulator(dst) ? { ...formula, code: `${formula.code} w = fround(r);` } : formula;
}

/** `inst` has been through `asBitCopy`. */
export function formulaOf(inst: Instruction): Formula | undefined {
  const types = [inst.dst, ...inst.srcs].map(({ type }) => type);
  if (inst.saturate || types.some((type) => type === 'hf' || type === 'vf' || TYPE_BYTES[type] === 8)) return undefined;
  const floats = inst.srcs.filter(({ type }) => type === 'f').length;
  return floats === 0 ? integerFormula(inst) : floats === inst.srcs.length ? floatFormula(inst) : undefined;
}
