/**
 * Booleans. A uniform one is a scalar of all ones or zeros, which is also a valid lane mask. A divergent one is a
 * flag, except in a phi: there each lane has a dword, since a copy must leave other lanes alone.
 */

import type { Condition } from '../../hardware/isa/instruction.ts';
import type { Instr } from '../../nir/instr.ts';
import { type Builder, type Flag, not, predicated } from '../ir/builder.ts';
import { discard, type Inst, imm, inverted, type Operand, part, retype } from '../ir/ir.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { floatSource, integerSource, logicSource } from './sources.ts';

// biome-ignore format: a table
const CONDITIONS: Record<string, Condition> = {
  ieq: 'z', ine: 'nz', ilt: 'l', ige: 'ge', ult: 'l', uge: 'ge', feq: 'z', fneu: 'nz', flt: 'l', fge: 'ge',
};
const OPPOSITES: Partial<Record<Condition, Condition>> = { z: 'nz', nz: 'z', l: 'ge', ge: 'l' };

const isComparison = ({ op, srcs }: Instr): boolean => op in CONDITIONS && srcs[0].bitSize > 1;
/** A NaN is neither less nor greater or equal. */
const hasOpposite = ({ op }: Instr): boolean => op !== 'flt' && op !== 'fge';
const flagOf = ({ flagOut }: Inst): Flag => ({ reg: flagOut!, inverted: false });

function comparands(s: Selector, { info, srcs }: Instr): Operand[] {
  const { base } = info.alu!.srcs[0];
  return srcs.map((src) =>
    base === 'float' ? floatSource(s, src) : integerSource(s, src, base === 'uint' ? 'ud' : 'd'),
  );
}

function compareToFlag(s: Selector, b: Builder, instr: Instr, condition = CONDITIONS[instr.op]): Inst {
  const [left, right] = instr.srcs;
  const testsZero = (instr.op === 'ieq' || instr.op === 'ine') && right.isConst && right.low === 0;
  if (testsZero && (left.op === 'iand' || left.op === 'ior') && s.isFoldable(left)) {
    const [x, y] = left.srcs.map((src) => retype(logicSource(s, src), 'd'));
    return b.setsFlag(b.binaryTo(left.op === 'iand' ? 'and' : 'or', discard('d'), x, y), condition);
  }
  const [x, y] = comparands(s, instr);
  return b.compare(condition, x, y);
}

function compareToMask(s: Selector, b: Builder, instr: Instr): Operand {
  // A comparison of halves would write only 16 bits.
  const [x, y] = comparands(s, instr).map((operand) => (operand.type === 'hf' ? b.copy(operand, 'f') : operand));
  if (x.type !== 'df') return b.compareToMask(CONDITIONS[instr.op], x, y);
  // And one of doubles would write 64.
  return b.select('d', flagOf(b.compare(CONDITIONS[instr.op], x, y)), imm(-1, 'd'), imm(0, 'd'));
}

/** A flag that is right in every enabled lane. */
export function laneFlag(s: Selector, instr: Instr): Flag {
  if (instr.op === 'inot') return not(laneFlag(s, instr.srcs[0]));
  // Comparing just before the only use keeps the few flag registers free.
  if (isComparison(instr) && s.isPerLane(instr) && s.isFoldable(instr)) return flagOf(compareToFlag(s, s.lanes, instr));
  return (
    s.flags[instr.id] ??
    s.reuse(`flag ${instr.id}`, () => {
      if (s.isPerLane(instr)) {
        return flagOf(s.lanes.setsFlag(s.lanes.emit('cmp', discard('w'), [s.value(instr, 'w'), imm(0, 'w')]), 'nz'));
      }
      // Comparing in every lane takes less time than a scalar comparison and a move, unless it takes two instructions.
      if (isComparison(instr) && s.program.simd <= 2 * s.target.grfDwords)
        return flagOf(compareToFlag(s, s.lanes, instr));
      const reg = s.lanes.newFlag();
      s.scalar.mov(retype(part(reg), s.program.maskType), retype(s.value(instr), s.program.maskType));
      return { reg, inverted: false };
    })
  );
}

/** A flag that is right in every channel that `b` runs. */
export function flagFor(s: Selector, b: Builder, instr: Instr): Flag {
  if (instr.op === 'inot') return not(flagFor(s, b, instr.srcs[0]));
  if (!b.isScalar || !isComparison(instr)) return laneFlag(s, instr);
  return s.reuse(`bit ${instr.id}`, () => flagOf(compareToFlag(s, b, instr)));
}

/** Whether `laneMask` costs no instruction beyond those that the Boolean takes anyway. */
export function hasFreeMask(s: Selector, instr: Instr): boolean {
  return !s.isPerLane(instr) || instr.op === 'phi' || (isComparison(instr) && s.isFoldable(instr));
}

/** All ones or zeros in each lane. */
export function laneMask(s: Selector, instr: Instr): Operand {
  if (!s.isPerLane(instr) || instr.op === 'phi') return s.value(instr, 'd');
  if (hasFreeMask(s, instr)) return compareToMask(s, s.lanes, instr);
  return s.lanes.select('d', laneFlag(s, instr), imm(-1, 'd'), imm(0, 'd'));
}

/** One number with a bit for each lane, as the source of a logic instruction. Disabled lanes have junk. */
export function laneBits(s: Selector, instr: Instr): Operand {
  if (!s.isPerLane(instr)) return retype(s.value(instr), s.program.maskType);
  const flag = laneFlag(s, instr);
  const bits = retype(part(flag.reg), s.program.maskType);
  return flag.inverted ? inverted(bits) : bits;
}

/** Compares only in the lanes that `other` leaves undecided, on top of its flag. */
function chainComparison(s: Selector, isAnd: boolean, other: Instr, comparison: Instr): Flag | null {
  if (!isComparison(comparison) || !s.isPerLane(comparison) || !s.isFoldable(comparison)) return null;
  const first = laneFlag(s, other);
  if (first.inverted && !hasOpposite(comparison)) return null;
  const condition = CONDITIONS[comparison.op];
  const [x, y] = comparands(s, comparison);
  const inst = s.lanes.compare(first.inverted ? OPPOSITES[condition]! : condition, x, y);
  return { reg: predicated(inst, isAnd ? first : not(first)).flagOut!, inverted: first.inverted };
}

type Logic = 'and' | 'or' | 'xor';

function combine(s: Selector, op: Logic, x: Operand, y: Operand, perLane: boolean): Operand {
  const dst = perLane ? retype(part(s.lanes.newFlag()), s.program.maskType) : s.scalar.temp();
  // Only the first source can be a flag register.
  const [first, second] = y.reg?.kind === 'flag' && x.reg?.kind !== 'flag' ? [y, x] : [x, y];
  return s.scalar.binaryTo(op, dst, first, second).dst;
}

function defineBits(s: Selector, instr: Instr, bits: Operand): Operand | null {
  if (!s.isPerLane(instr)) return bits;
  s.flags[instr.id] = { reg: bits.reg!, inverted: false };
  return null;
}

function bitsFor(s: Selector, user: Instr, src: Instr): Operand {
  return s.isPerLane(user) ? laneBits(s, src) : logicSource(s, src);
}

function logic(op: Logic, invertsSecond = false): Rule {
  return (s, b, instr) => {
    const [left, right] = instr.srcs;
    if (op !== 'xor' && !b.isScalar) {
      s.flags[instr.id] =
        chainComparison(s, op === 'and', left, right) ?? chainComparison(s, op === 'and', right, left) ?? undefined;
      if (s.flags[instr.id]) return null;
    }
    const [x, y] = [bitsFor(s, instr, left), bitsFor(s, instr, right)];
    return defineBits(s, instr, combine(s, op, x, invertsSecond ? inverted(y) : y, !b.isScalar));
  };
}

/** Rules for instructions whose sources are all Booleans. */
export const BOOLEAN_RULES: Rules = {
  iand: logic('and'),
  ior: logic('or'),
  ixor: logic('xor'),
  ine: logic('xor'),
  ieq: logic('xor', true),
  inot(s, b, instr) {
    if (b.isScalar) return b.unary('not', 'ud', s.value(instr.srcs[0])).dst;
    s.flags[instr.id] = not(laneFlag(s, instr.srcs[0]));
    return null;
  },
  bcsel(s, b, instr) {
    const [condition, x, y] = instr.srcs.map((src) => bitsFor(s, instr, src));
    const chosen = combine(s, 'and', condition, x, !b.isScalar);
    const otherwise = combine(s, 'and', inverted(condition), y, !b.isScalar);
    return defineBits(s, instr, combine(s, 'or', chosen, otherwise, !b.isScalar));
  },
};

const comparison: Rule = (s, b, instr) => {
  if (b.isScalar) return compareToMask(s, b, instr);
  s.flags[instr.id] = flagOf(compareToFlag(s, b, instr));
  return null;
};

function toNumber(one: number): Rule {
  return (s, b, { srcs: [src] }) =>
    hasFreeMask(s, src)
      ? b.binary('and', 'ud', retype(laneMask(s, src), 'ud'), imm(one))
      : b.select('ud', not(laneFlag(s, src)), imm(0), imm(one));
}

const hasModifier = ({ op }: Instr): boolean => op === 'fneg' || op === 'fabs';

export const COMPARISON_RULES: Rules = {
  ...Object.fromEntries(Object.keys(CONDITIONS).map((op) => [op, comparison])),
  b2i8: toNumber(1),
  b2i16: toNumber(1),
  b2i32: toNumber(1),
  b2f16: toNumber(0x3c00),
  b2f32: toNumber(0x3f800000),
  bcsel(s, b, { srcs: [condition, ...choices] }) {
    // A float `sel` may change a NaN, so both choices must be known to be floats.
    const asFloat = choices.some(hasModifier) && choices.every((src) => src.info.alu?.result.base === 'float');
    const [x, y] = choices.map((src) => (asFloat ? floatSource(s, src) : s.value(src)));
    return b.select(x.type, flagFor(s, b, condition), x, y);
  },
};
