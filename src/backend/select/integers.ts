/** 32-bit integer arithmetic. */

import { MATH } from '../../hardware/isa/opcodes.ts';
import { type DataType, isSignedType } from '../../hardware/isa/operand.ts';
import type { Instr } from '../../nir/instr.ts';
import { asWordImmediate, type Builder } from '../ir/builder.ts';
import { absolute, imm, isUniform, type MachineOp, negated, type Operand, retype } from '../ir/ir.ts';
import { hasFreeMask, laneMask } from './booleans.ts';
import { LOGIC_RULES } from './logic.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { integerSource, isWord, linesUp, narrowSource } from './sources.ts';

/** A carry is `sum < addend` for either addend. This is the one to compare with; the other need not outlive the sum. */
export function comparedAddend(s: Selector, { srcs: [a, b] }: Instr): number {
  return b.isConst || (s.isPerLane(a) && !s.isPerLane(b)) ? 1 : 0;
}

/** Minus one where there is a carry or a borrow. */
function carryMask(s: Selector, instr: Instr): Operand {
  return s.reuse(instr.id, () => {
    const b = s.builderFor(instr);
    const [x, y] = instr.srcs;
    if (instr.op === 'usub_borrow') return b.compareToMask('l', s.value(x), s.value(y));
    return b.compareToMask('l', retype(sum(s, b, x, y), 'ud'), s.value(instr.srcs[comparedAddend(s, instr)]));
  });
}

interface Term {
  readonly value: Instr;
  readonly minus: boolean;
}

function termSource(s: Selector, { value, minus }: Term): Operand {
  const { op, srcs } = value;
  let opposite: Operand | null = null;
  if (op === 'ineg') opposite = s.value(srcs[0], 'd');
  else if ((op === 'uadd_carry' || op === 'usub_borrow') && s.isInThisBlock(value)) opposite = carryMask(s, value);
  else if (op === 'b2i32' && s.isFoldable(value) && hasFreeMask(s, srcs[0])) opposite = laneMask(s, srcs[0]);
  if (opposite) return minus ? opposite : negated(opposite);
  return minus ? negated(s.value(value, 'd')) : integerSource(s, value, 'd');
}

/** A factor that fits the multiplier's 16-bit port. */
function wordFactor(s: Selector, instr: Instr): Operand | null {
  if (instr.isConst) return asWordImmediate(s.value(instr, 'd'));
  const narrow = narrowSource(s, instr);
  if (!narrow) return null;
  return isWord(narrow) ? narrow : s.value(instr, narrow.type === 'ub' ? 'uw' : 'w');
}

/** The value as a dword times a word, if it is one. */
function asProduct(s: Selector, { op, srcs: [x, y] }: Instr): [Operand, Operand] | null {
  if (op === 'imul_32x16' || op === 'umul_32x16')
    return [s.value(x, 'd'), s.value(y, op === 'imul_32x16' ? 'w' : 'uw')];
  if (op === 'ishl') return y.isConst && y.low < 16 ? [integerSource(s, x, 'd'), imm(1 << y.low, 'uw')] : null;
  if (op !== 'imul') return null;
  const second = wordFactor(s, y);
  if (second) return [s.value(x, 'd'), second];
  const first = wordFactor(s, x);
  return first && [s.value(y, 'd'), first];
}

/** Each sum may scale an id for itself: that takes no longer than an addition, and the id takes half the room. */
const scalesId = ({ op, srcs }: Instr): boolean => op === 'ishl' && srcs[0].op === 'load_given_local_id';

function multiplyAdd(s: Selector, b: Builder, product: Term, addend: Term): Operand | null {
  const factors =
    !addend.minus &&
    (s.isFoldable(product.value) || (!s.target.hasAdd3 && scalesId(product.value))) &&
    asProduct(s, product.value);
  if (!factors) return null;
  const [dword, word] = factors;
  const signed = product.minus ? !word.reg && asWordImmediate(imm(-word.bits, 'd')) : word;
  if (!signed || !linesUp(signed)) return null;
  // No source modifiers: Wa_1604601757 forbids them when a dword is multiplied by a word.
  return b.ternary('mad', 'd', integerSource(s, addend.value, 'd'), dword, signed).dst;
}

function addThree(s: Selector, b: Builder, terms: Term[]): Operand {
  const rank = (operand: Operand): number =>
    Number(linesUp(operand)) + Number(isUniform(operand)) + Number(!operand.reg);
  const [x, y, z] = terms.map((term) => termSource(s, term)).sort((p, q) => rank(p) - rank(q));
  if (!s.target.hasAdd3 || !linesUp(z)) return b.binary('add', 'd', b.binary('add', 'd', z, y), x);
  return b.ternary('add3', 'd', x, y, z).dst;
}

function termsOf({ op, srcs: [x, y] }: Instr, minus: boolean): Term[] {
  return [
    { value: x, minus },
    { value: y, minus: minus !== (op === 'isub') },
  ];
}

function addTerms(s: Selector, b: Builder, [x, y]: Term[]): Operand {
  const fused = multiplyAdd(s, b, x, y) ?? multiplyAdd(s, b, y, x);
  if (fused) return fused;
  if (s.target.hasAdd3) {
    const isSum = ({ value }: Term): boolean => (value.op === 'iadd' || value.op === 'isub') && s.isFoldable(value);
    if (isSum(x)) return addThree(s, b, [...termsOf(x.value, x.minus), y]);
    if (isSum(y)) return addThree(s, b, [...termsOf(y.value, y.minus), x]);
  }
  return b.binary('add', 'd', termSource(s, x), termSource(s, y));
}

/** An addition and its carry share one instruction, whichever comes first. */
function sum(s: Selector, b: Builder, x: Instr, y: Instr): Operand {
  const key = -1 - (Math.min(x.id, y.id) * s.uses.length + Math.max(x.id, y.id)) * 2 - b.width;
  return s.reuse(key, () =>
    addTerms(
      s,
      b,
      [x, y].map((value) => ({ value, minus: false })),
    ),
  );
}

const multiply: Rule = (s, b, instr) => {
  const factors = asProduct(s, instr);
  if (factors) return b.emit('mul', b.temp('d'), [b.inRegister(factors[0]), factors[1]]).dst;
  return b.multiply('mulLow', 'd', s.value(instr.srcs[0]), s.value(instr.srcs[1]));
};

/** Only the first source can be a byte. */
function unsignedShift(op: 'shl' | 'shr'): Rule {
  return (s, b, { srcs: [x, y] }) => {
    const narrow = narrowSource(s, x);
    return b.binary(op, 'ud', narrow && !isSignedType(narrow.type) ? narrow : s.value(x), s.value(y));
  };
}

function binary(op: MachineOp, type: DataType, saturate = false): Rule {
  return (s, b, { srcs: [x, y] }) => {
    const inst = b.binaryTo(op, b.temp(type), s.value(x, type), s.value(y, type));
    inst.saturate = saturate;
    return inst.dst;
  };
}

function unary(op: MachineOp): Rule {
  return (s, b, { srcs: [x] }) => b.unary(op, 'ud', s.value(x)).dst;
}

function extreme(condition: 'l' | 'ge', type: DataType): Rule {
  return (s, b, { srcs: [x, y] }) => b.extreme(condition, b.temp(type), s.value(x, type), s.value(y, type)).dst;
}

function multiplyHigh(type: DataType): Rule {
  return (s, b, { srcs: [x, y] }) => b.multiply('mulHigh', type, s.value(x), s.value(y));
}

/** The type of each set of bytes says whether they are signed. Neither can be an immediate, which has only 16 bits. */
function dotOfBytes(first: DataType, second: DataType, saturate: boolean): Rule {
  return (s, b, { srcs: [x, y, addend] }) => {
    const bytes = b.inRegister(s.value(y, second));
    const last = linesUp(bytes) && !bytes.reg!.paired ? bytes : b.copy(bytes, second);
    const inst = b.ternary('dp4a', first, s.value(addend, first), s.value(x, first), last);
    inst.saturate = saturate;
    return inst.dst;
  };
}

function divide(func: number, type: DataType): Rule {
  return (s, b, { srcs }) => {
    const operands = srcs.map((src) => b.inRegister(s.value(src, type)));
    return Object.assign(b.emit('math', b.temp(type), operands), { func }).dst;
  };
}

const carry: Rule = (s, b, instr) => b.copy(negated(carryMask(s, instr)), 'd');

export const INTEGER_RULES: Rules = {
  iadd: (s, b, { srcs: [x, y] }) => sum(s, b, x, y),
  isub: (s, b, instr) => addTerms(s, b, termsOf(instr, false)),
  iadd3: (s, b, { srcs }) =>
    addThree(
      s,
      b,
      srcs.map((value) => ({ value, minus: false })),
    ),
  ineg: (s, b, { srcs: [value] }) => b.copy(termSource(s, { value, minus: true }), 'd'),
  iabs: (s, b, { srcs: [x] }) => b.copy(absolute(s.value(x, 'd')), 'd'),
  uadd_carry: carry,
  usub_borrow: carry,
  iadd_sat: binary('add', 'd', true),
  uadd_sat: binary('add', 'ud', true),
  usub_sat(s, b, { srcs: [x, y] }) {
    const larger = b.extreme('ge', b.temp(), s.value(x), s.value(y)).dst;
    return b.binary('add', 'd', retype(larger, 'd'), negated(s.value(y, 'd')));
  },
  irhadd: binary('avg', 'd'),
  urhadd: binary('avg', 'ud'),
  imul: multiply,
  imul_32x16: multiply,
  umul_32x16: multiply,
  imul_high: multiplyHigh('d'),
  umul_high: multiplyHigh('ud'),
  sdot_4x8_iadd: dotOfBytes('d', 'd', false),
  sudot_4x8_iadd: dotOfBytes('d', 'ud', false),
  udot_4x8_uadd: dotOfBytes('ud', 'ud', false),
  sdot_4x8_iadd_sat: dotOfBytes('d', 'd', true),
  sudot_4x8_iadd_sat: dotOfBytes('d', 'ud', true),
  udot_4x8_uadd_sat: dotOfBytes('ud', 'ud', true),
  imin: extreme('l', 'd'),
  imax: extreme('ge', 'd'),
  umin: extreme('l', 'ud'),
  umax: extreme('ge', 'ud'),
  udiv: divide(MATH.intdiv, 'ud'),
  umod: divide(MATH.intmod, 'ud'),
  idiv: divide(MATH.intdiv, 'd'),
  irem: divide(MATH.intmod, 'd'),
  ...LOGIC_RULES,
  ishl: unsignedShift('shl'),
  ishr: binary('asr', 'd'),
  ushr: unsignedShift('shr'),
  urol: binary('rol', 'ud'),
  uror: binary('ror', 'ud'),
  bit_count: unary('cbit'),
  bitfield_reverse: unary('bfrev'),
  find_lsb: unary('fbl'),
  uclz: unary('lzd'),
  ufind_msb(s, b, { srcs: [x] }) {
    return b.binary('add', 'd', negated(retype(b.unary('lzd', 'ud', s.value(x)).dst, 'd')), imm(31, 'd'));
  },
};
