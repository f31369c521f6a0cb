import type { Condition } from '../../hardware/isa/instruction.ts';
import { type DataType, isFloatType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { SourcePosition } from '../../support/errors.ts';
import {
  discard,
  Inst,
  imm,
  type MachineOp,
  type Operand,
  type Program,
  part,
  type Reg,
  type RegShape,
  retype,
  view,
  whole,
} from './ir.ts';

/** Where new instructions go. */
export class Cursor {
  readonly program: Program;
  insts: Inst[];
  position: SourcePosition | null = null;
  readonly lanes: Builder = new Builder(this, 0);
  readonly scalar: Builder = new Builder(this, 1);

  constructor(program: Program, insts: Inst[]) {
    this.program = program;
    this.insts = insts;
  }

  /** Runs `width` channels, whichever lanes are enabled. */
  channels(width: number): Builder {
    return new Builder(this, width);
  }

  /** A scalar that holds `bits`. */
  constant(bits: number): Operand {
    return this.scalar.copy(imm(bits));
  }
}

/** A Boolean per lane. */
export interface Flag {
  readonly reg: Reg;
  readonly inverted: boolean;
}

export const not = ({ reg, inverted }: Flag): Flag => ({ reg, inverted: !inverted });

export function predicated(inst: Inst, { reg, inverted }: Flag): Inst {
  inst.flagIn = reg;
  inst.predicate = 'normal';
  inst.predicateInvert = inverted;
  return inst;
}

const COMMUTATIVE = new Set<MachineOp>(['add', 'mul', 'and', 'or', 'xor', 'avg', 'mulLow', 'mulHigh', 'sel']);
const MIRRORED: Partial<Record<Condition, Condition>> = { l: 'g', g: 'l', le: 'ge', ge: 'le' };

/** The 16-bit form of an integer immediate, if it has one. */
export function asWordImmediate({ type, bits }: Operand): Operand | null {
  if (type === 'uw' || type === 'w') return imm(bits, type);
  if (type !== 'ud' && type !== 'd') return null;
  if (bits <= 0xffff) return imm(bits, 'uw');
  return type === 'd' && bits >= 0xffff8000 ? imm(bits, 'w') : null;
}

/** Emits instructions of one width, and puts immediates where the encoding has room for them. */
export class Builder {
  readonly cursor: Cursor;
  readonly width: number;

  constructor(cursor: Cursor, width: number) {
    this.cursor = cursor;
    this.width = width;
  }

  get isScalar(): boolean {
    return this.width === 1;
  }

  /** What holds a 64-bit number. */
  get pairShape(): RegShape {
    if (this.isScalar) return { kind: 'block', components: 2, laneGroup: 1 };
    return { kind: 'vector', components: 2, laneGroup: this.width || this.cursor.program.simd, paired: true };
  }

  temp(type: DataType = 'ud'): Operand {
    if (TYPE_BYTES[type] === 8) return retype(whole(this.cursor.program.newReg(this.pairShape)), type);
    return retype(part(this.cursor.program.newReg({ kind: this.isScalar ? 'scalar' : 'vector' })), type);
  }

  newFlag(): Reg {
    return this.cursor.program.newReg({ kind: 'flag' });
  }

  /** Takes the operands as they are. */
  emit(op: MachineOp, dst: Operand, srcs: Operand[]): Inst {
    const inst = new Inst(op, dst, srcs, this.width, this.cursor.position);
    this.cursor.insts.push(inst);
    return inst;
  }

  mov(dst: Operand, src: Operand): Inst {
    return this.emit('mov', dst, [src]);
  }

  copy(src: Operand, type: DataType = 'ud'): Operand {
    return this.mov(this.temp(type), src).dst;
  }

  inRegister(operand: Operand): Operand {
    return operand.reg ? operand : retype(this.cursor.constant(operand.bits), operand.type);
  }

  unary(op: MachineOp, type: DataType, src: Operand): Inst {
    return this.emit(op, this.temp(type), [this.inRegister(src)]);
  }

  binaryTo(op: MachineOp, dst: Operand, a: Operand, b: Operand): Inst {
    // Only the second source may be an immediate, and only the first may be a byte.
    const swaps = COMMUTATIVE.has(op) && b.reg && (!a.reg || TYPE_BYTES[b.type] === 1);
    return this.emit(op, dst, swaps ? [b, a] : [this.inRegister(a), b]);
  }

  binary(op: MachineOp, type: DataType, a: Operand, b: Operand): Operand {
    return this.binaryTo(op, this.temp(type), a, b).dst;
  }

  /** One of the outer sources may be a 16-bit integer. */
  ternary(op: MachineOp, type: DataType, a: Operand, b: Operand, c: Operand): Inst {
    const last = c.reg ? c : (asWordImmediate(c) ?? this.inRegister(c));
    const first = (!a.reg && last.reg && asWordImmediate(a)) || this.inRegister(a);
    return this.emit(op, this.temp(type), [first, this.inRegister(b), last]);
  }

  /** The minimum for `l`, and the maximum for `ge`. */
  extreme(condition: 'l' | 'ge', dst: Operand, a: Operand, b: Operand): Inst {
    const inst = this.binaryTo('sel', dst, a, b);
    inst.condition = condition;
    return inst;
  }

  select(type: DataType, flag: Flag, a: Operand, b: Operand): Operand {
    if (!a.reg && b.reg) return this.select(type, not(flag), b, a);
    return predicated(this.emit('sel', this.temp(type), [this.inRegister(a), b]), flag).dst;
  }

  /** Sets a new flag, and `dst` to all ones or zeros. */
  compare(condition: Condition, a: Operand, b: Operand, dst?: Operand): Inst {
    if (!a.reg && b.reg) return this.compare(MIRRORED[condition] ?? condition, b, a, dst);
    const type = isFloatType(a.type) ? a.type : 'd';
    const inst = this.emit('cmp', dst ? retype(dst, type) : discard(type), [this.inRegister(a), b]);
    return this.setsFlag(inst, condition);
  }

  setsFlag(inst: Inst, condition: Condition): Inst {
    inst.condition = condition;
    inst.flagOut = this.newFlag();
    return inst;
  }

  /** All ones where the comparison holds. */
  compareToMask(condition: Condition, a: Operand, b: Operand): Operand {
    return retype(this.compare(condition, a, b, this.temp()).dst, 'd');
  }

  /** A half of the 64-bit product. */
  multiply(op: 'mulLow' | 'mulHigh', type: DataType, a: Operand, b: Operand): Operand {
    // The accumulator's channels line up with the destination's, so even a scalar result starts a GRF.
    const dst = this.isScalar ? part(this.cursor.program.newReg({ kind: 'block' })) : this.temp();
    return this.binaryTo(op, view(dst, { type }), retype(a, type), retype(b, type)).dst;
  }
}
