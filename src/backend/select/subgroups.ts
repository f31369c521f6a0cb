/** Operations across the lanes of a thread. */

import { type DataType, isFloatType } from '../../hardware/isa/operand.ts';
import type { Instr } from '../../nir/instr.ts';
import { invariant } from '../../support/errors.ts';
import type { Builder } from '../ir/builder.ts';
import { discard, imm, inverted, isUniform, type MachineOp, type Operand, part, retype, view } from '../ir/ir.ts';
import { COMPARISON_RULES, laneBits } from './booleans.ts';
import { fixedChoice, fixedShuffle } from './fixed-shuffles.ts';
import type { Rule, Rules, Selector } from './selector.ts';

/** A bit for each enabled lane, and no other. */
export function enabledBits(s: Selector): Operand {
  const { maskType } = s.program;
  return s.reuse('enabled', () => {
    const cleared = s.lanes.newFlag();
    s.scalar.mov(retype(part(cleared), maskType), imm(0, maskType));
    const anything = retype(s.thread.header(0), 'uw');
    const inst = s.lanes.setsFlag(s.lanes.emit('cmp', discard('uw'), [anything, anything]), 'z');
    inst.flagIn = cleared;
    return retype(part(inst.flagOut!), maskType);
  });
}

function enabledAmong(s: Selector, bits: Operand): Operand {
  return s.scalar.binary('and', 'ud', enabledBits(s), bits.reg ? bits : imm(bits.bits, bits.type));
}

/** The lanes side by side, so that a lane's index gives its address. */
function contiguous(s: Selector, value: Operand): Operand {
  const { paired, laneGroup } = value.reg!;
  return !paired && laneGroup === s.program.simd ? value : s.lanes.copy(value);
}

/** Where each lane reads. An address must be valid in disabled lanes too, so the offsets are wrapped in all channels. */
function offsetsOf(s: Selector, lane: Operand): Operand {
  const { simd } = s.program;
  if (isUniform(lane)) return s.scalar.binary('shl', 'ud', lane, imm(2));
  const wrapped = part(s.program.newReg({ kind: 'vector', pinned: true }));
  return s.channels(simd).emit('and', wrapped, [s.lanes.binary('shl', 'ud', lane, imm(2)), imm(4 * simd - 4)]).dst;
}

function fromLane(s: Selector, b: Builder, value: Operand, lane: Operand): Operand {
  if (isUniform(value)) return b.isScalar ? value : b.copy(value);
  const source = contiguous(s, value);
  if (lane.reg) return b.emit('shuffle', b.temp(), [source, offsetsOf(s, lane)]).dst;
  return b.copy(view(source, { offsetBytes: (lane.bits % s.program.simd) * 4, strideBytes: 0 }));
}

/** As a scalar, the value of the first enabled lane. */
export function fromFirstLane(s: Selector, value: Operand): Operand {
  if (isUniform(value)) return value;
  const first = (): Operand => s.scalar.unary('fbl', 'ud', s.scalar.copy(enabledBits(s))).dst;
  return fromLane(s, s.scalar, value, s.block.convergent ? imm(0) : s.reuse('first lane', first));
}

type Reduction = readonly [op: MachineOp | 'l' | 'ge', type: DataType, identity: number];

const REDUCTIONS: Record<string, Reduction> = {
  iadd: ['add', 'd', 0],
  imin: ['l', 'd', 0x7fffffff],
  imax: ['ge', 'd', 0x80000000],
  umin: ['l', 'ud', 0xffffffff],
  umax: ['ge', 'ud', 0],
  iand: ['and', 'ud', 0xffffffff],
  ior: ['or', 'ud', 0],
  ixor: ['xor', 'ud', 0],
  fadd: ['add', 'f', 0],
  fmul: ['mul', 'f', 0x3f800000],
  fmin: ['l', 'f', 0x7f800000],
  fmax: ['ge', 'f', 0xff800000],
};

/** A first lane, and the distance to each next one. */
type Lanes = readonly [first: number, step: number];

/** The source of a reduction or scan, with the identity in disabled lanes, to be combined in place. */
class ScanBuffer {
  private readonly s: Selector;
  private readonly reduction: Reduction;
  private readonly values: Operand;

  constructor(s: Selector, { op, attrs, srcs: [src] }: Instr) {
    this.s = s;
    this.reduction = REDUCTIONS[attrs.reductionOp!];
    invariant(this.reduction && src.bitSize === 32, `no ${op} has ${attrs.reductionOp} on ${src.bitSize} bits`);
    // An exclusive scan reads from one lane before the first.
    const components = op === 'exclusive_scan' ? 2 : 1;
    this.values = part(s.program.newReg({ kind: 'vector', components, pinned: true }), components - 1);
    const identity = imm(this.reduction[2]);
    s.channels(s.program.simd).mov(this.at([0, 1]), identity);
    if (components > 1) s.scalar.mov(this.at([-1, 0]), identity);
    s.lanes.mov(this.values, s.value(src));
  }

  at([first, step]: Lanes, buffer: Operand = this.values): Operand {
    return view(buffer, { offsetBytes: first * 4, strideBytes: step * 4 });
  }

  /** Combines `count` lanes of `from` into as many of `into`. */
  combine(count: number, into: Lanes, from: Lanes): void {
    const [op, type] = this.reduction;
    const b = this.s.channels(count);
    let src = this.at(count === 1 ? [from[0], 0] : from);
    // On Gfx12.5 a float source must lie in its GRF where the destination does.
    if (isFloatType(type) && !isUniform(src) && (into[0] - from[0]) % this.s.target.grfDwords !== 0) {
      src = b.mov(this.at(into, part(this.s.program.newReg({ kind: 'vector', pinned: true }))), src).dst;
    }
    const dst = retype(this.at(into), type);
    if (op === 'l' || op === 'ge') b.extreme(op, dst, dst, retype(src, type));
    else b.emit(op, dst, [dst, retype(src, type)]);
  }
}

/** Sklansky's scan: each round adds the total of a run's first half to all of its second half. */
function scan(firstLane: number): Rule {
  return (s, _, instr) => {
    const { simd } = s.program;
    const buffer = new ScanBuffer(s, instr);
    buffer.combine(simd / 2, [1, 2], [0, 2]);
    for (const lane of [2, 3]) buffer.combine(simd / 4, [lane, 4], [1, 4]);
    for (let half = 4; half < simd; half *= 2) {
      for (let lane = half; lane < simd; lane += 2 * half) buffer.combine(half, [lane, 1], [lane - 1, 0]);
    }
    return s.lanes.copy(buffer.at([firstLane, 1]));
  };
}

export const SUBGROUP_RULES: Rules = {
  ballot(s, _, { srcs: [src], components, bitSize }) {
    const rest = Array.from({ length: (components * bitSize) / 32 - 1 }, () => imm(0));
    return [enabledAmong(s, laneBits(s, src)), ...rest];
  },
  vote_any: (s, _, { srcs: [src] }) => s.scalar.compareToMask('nz', enabledAmong(s, laneBits(s, src)), imm(0)),
  vote_all: (s, _, { srcs: [src] }) => s.scalar.compareToMask('z', enabledAmong(s, inverted(laneBits(s, src))), imm(0)),
  read_first_invocation: (s, _, { srcs: [src] }) => fromFirstLane(s, s.value(src)),
  read_invocation: (s, _, { srcs: [src, lane] }) =>
    fromLane(s, s.scalar, s.value(src), fromFirstLane(s, s.value(lane))),
  shuffle(s, b, { srcs: [src, lane] }) {
    if (!s.isPerLane(src) || !s.isPerLane(lane)) return fromLane(s, b, s.value(src), s.value(lane));
    const source = contiguous(s, s.value(src));
    return fixedShuffle(s, source, lane) ?? fromLane(s, b, source, s.value(lane));
  },
  bcsel: (s, b, instr) => (!b.isScalar && fixedChoice(s, instr)) || COMPARISON_RULES.bcsel!(s, b, instr),
  reduce(s, _, instr) {
    const buffer = new ScanBuffer(s, instr);
    for (let half = s.program.simd / 2; half >= 1; half /= 2) buffer.combine(half, [0, 1], [half, 1]);
    return s.scalar.copy(buffer.at([0, 0]));
  },
  inclusive_scan: scan(0),
  exclusive_scan: scan(-1),
};
