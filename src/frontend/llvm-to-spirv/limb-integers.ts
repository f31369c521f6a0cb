/**
 * Scalar integers of the widths that SPIR-V lacks, such as the optimiser's i2, i33 and i96 or a user's `_BitInt(128)`.
 * Operands arrive with the unused bits of their top limb clear, and results leave the same way.
 */

import { Op } from '../../spirv/op.ts';
import { OpenCLStd } from '../../spirv/opencl-std.ts';
import { I1, I32, I64, type IntType, intType } from '../llvm/types.ts';
import type { Emitter } from './emitter.ts';
import { isLegal, limbType, partsOf, single, type Val } from './legal-types.ts';

type Limbs = number[];

/** Arithmetic on one integer type. */
export class LimbInteger {
  private readonly e: Emitter;
  private readonly type: IntType;
  private readonly limb: IntType;
  private readonly count: number;
  private readonly unusedBits: number;

  constructor(e: Emitter, type: IntType) {
    this.e = e;
    this.type = type;
    this.limb = limbType(type);
    this.count = partsOf(type).length;
    this.unusedBits = this.count * this.limb.bits - type.bits;
  }

  private op(opcode: number, ...operands: number[]): number {
    return this.e.op(opcode, this.limb, ...operands);
  }

  private constant(value: bigint | number): number {
    return this.e.module.constant(this.limb, BigInt(value));
  }

  private select(condition: number, a: Limbs, b: Limbs): Limbs {
    return a.map((limb, i) => this.op(Op.Select, condition, limb, b[i]));
  }

  /** 1 if `a` is less than `b`, else 0: the carry or borrow that a sum or a difference shows. */
  private below(a: number, b: number): number {
    return this.op(Op.Select, this.e.op(Op.ULessThan, I1, a, b), this.constant(1), this.constant(0));
  }

  /** A limb of copies of the top bit of a sign-extended value. */
  private signOf(limbs: Limbs): number {
    return this.op(Op.ShiftRightArithmetic, limbs.at(-1)!, this.constant(this.limb.bits - 1));
  }

  masked(limbs: Limbs): Limbs {
    if (this.unusedBits === 0) return limbs;
    const mask = this.constant((1n << BigInt(this.limb.bits - this.unusedBits)) - 1n);
    return limbs.with(-1, this.op(Op.BitwiseAnd, limbs.at(-1)!, mask));
  }

  signExtended(limbs: Limbs): Limbs {
    if (this.unusedBits === 0) return limbs;
    const unused = this.constant(this.unusedBits);
    return limbs.with(
      -1,
      this.op(Op.ShiftRightArithmetic, this.op(Op.ShiftLeftLogical, limbs.at(-1)!, unused), unused),
    );
  }

  binary(opcode: string, a: Limbs, b: Limbs): Limbs {
    switch (opcode) {
      case 'and':
        return a.map((limb, i) => this.op(Op.BitwiseAnd, limb, b[i]));
      case 'or':
        return a.map((limb, i) => this.op(Op.BitwiseOr, limb, b[i]));
      case 'xor':
        return a.map((limb, i) => this.op(Op.BitwiseXor, limb, b[i]));
      case 'add':
        return this.masked(this.add(a, b));
      case 'sub':
        return this.masked(this.subtract(a, b));
      case 'mul':
        return this.masked(this.multiply(a, b));
      case 'shl':
        return this.masked(this.shift(Op.ShiftLeftLogical, a, b[0]));
      case 'lshr':
        return this.shift(Op.ShiftRightLogical, a, b[0]);
      case 'ashr':
        return this.masked(this.shift(Op.ShiftRightArithmetic, this.signExtended(a), b[0]));
      case 'udiv':
      case 'urem':
        // A division by zero may set any bits, and must not spoil the value's neighbours in a packed vector.
        return this.masked(this.divide(a, b, opcode === 'urem'));
      default:
        return this.masked(this.divideSigned(this.signExtended(a), this.signExtended(b), opcode === 'srem'));
    }
  }

  private add(a: Limbs, b: Limbs): Limbs {
    let carry = 0;
    return a.map((limb, i) => {
      const partial = this.op(Op.IAdd, limb, b[i]);
      const sum = carry ? this.op(Op.IAdd, partial, carry) : partial;
      if (i === a.length - 1) return sum;
      carry = carry
        ? this.op(Op.BitwiseOr, this.below(partial, limb), this.below(sum, partial))
        : this.below(sum, limb);
      return sum;
    });
  }

  private subtract(a: Limbs, b: Limbs): Limbs {
    let borrow = 0;
    return a.map((limb, i) => {
      const partial = this.op(Op.ISub, limb, b[i]);
      const difference = borrow ? this.op(Op.ISub, partial, borrow) : partial;
      if (i === a.length - 1) return difference;
      const first = this.below(limb, b[i]);
      borrow = borrow ? this.op(Op.BitwiseOr, first, this.below(partial, borrow)) : first;
      return difference;
    });
  }

  /** Schoolbook multiplication: each limb of `b` adds the low and the high halves of its products with `a`. */
  private multiply(a: Limbs, b: Limbs): Limbs {
    const high = (x: number, y: number) => this.e.extended(OpenCLStd.u_mul_hi, this.limb, x, y).ids[0];
    const addAt = (total: Limbs, start: number, row: Limbs) => [
      ...total.slice(0, start),
      ...this.add(total.slice(start), row),
    ];
    let product = a.map((limb) => this.op(Op.IMul, limb, b[0]));
    for (let i = 1; i < this.count; i++) {
      const factors = a.slice(0, this.count - i);
      product = addAt(
        product,
        i,
        factors.map((limb) => this.op(Op.IMul, limb, b[i])),
      );
      product = addAt(
        product,
        i,
        factors.map((limb) => high(limb, b[i - 1])),
      );
    }
    return product;
  }

  /** Moves whole limbs first, then bits. */
  private shift(opcode: number, limbs: Limbs, amount: number): Limbs {
    if (this.count === 1) return [this.op(opcode, limbs[0], amount)];
    const step = opcode === Op.ShiftLeftLogical ? -1 : 1;
    const fill = opcode === Op.ShiftRightArithmetic ? this.signOf(limbs) : this.constant(0);
    const moved = (from: Limbs, distance: number) => from.map((_, i) => from[i + step * distance] ?? fill);

    const known = this.e.known(single(I64, amount));
    let whole = known === undefined ? limbs : moved(limbs, Math.floor(known / 64));
    for (let distance = 1; known === undefined && distance < this.count; distance *= 2) {
      const bit = this.op(Op.BitwiseAnd, amount, this.constant(64 * distance));
      whole = this.select(this.e.op(Op.INotEqual, I1, bit, this.constant(0)), moved(whole, distance), whole);
    }
    if (known !== undefined && known % 64 === 0) return whole;

    const [forward, back] =
      step < 0 ? [Op.ShiftLeftLogical, Op.ShiftRightLogical] : [Op.ShiftRightLogical, Op.ShiftLeftLogical];
    const bits = this.op(Op.BitwiseAnd, amount, this.constant(63));
    const rest = this.op(Op.BitwiseXor, bits, this.constant(63));
    // The neighbour moves by 1 and then by 63 - n, because a shift by 64 is undefined.
    return moved(whole, 1).map((neighbour, i) =>
      this.op(
        Op.BitwiseOr,
        this.op(forward, whole[i], bits),
        this.op(back, this.op(back, neighbour, this.constant(1)), rest),
      ),
    );
  }

  /** Restoring division, a bit at a time. */
  private divide(a: Limbs, b: Limbs, wantRemainder: boolean): Limbs {
    if (this.count === 1) return [this.op(wantRemainder ? Op.UMod : Op.UDiv, a[0], b[0])];
    const zero = this.constant(0);
    const quotient = a.map(() => zero);
    let remainder = a.map(() => zero);
    for (let bit = this.type.bits - 1; bit >= 0; bit--) {
      const place = this.constant(bit % 64);
      const next = this.op(Op.BitwiseAnd, this.op(Op.ShiftRightLogical, a[bit >> 6], place), this.constant(1));
      // The remainder has no more bits than were taken from `a` so far, so doubling it cannot overflow.
      remainder = this.add(remainder, remainder);
      remainder[0] = this.op(Op.BitwiseOr, remainder[0], next);
      const tooSmall = this.less(remainder, b, Op.ULessThan);
      remainder = this.select(tooSmall, remainder, this.subtract(remainder, b));
      const digit = this.op(Op.Select, tooSmall, zero, this.constant(1n << BigInt(bit % 64)));
      quotient[bit >> 6] = this.op(Op.BitwiseOr, quotient[bit >> 6], digit);
    }
    return wantRemainder ? remainder : quotient;
  }

  private divideSigned(a: Limbs, b: Limbs, wantRemainder: boolean): Limbs {
    if (this.count === 1) return [this.op(wantRemainder ? Op.SRem : Op.SDiv, a[0], b[0])];
    const negateIf = (sign: number, limbs: Limbs) => {
      const signs = limbs.map(() => sign);
      return this.subtract(this.binary('xor', limbs, signs), signs);
    };
    const [signA, signB] = [this.signOf(a), this.signOf(b)];
    const magnitude = this.divide(negateIf(signA, a), negateIf(signB, b), wantRemainder);
    return negateIf(wantRemainder ? signA : this.op(Op.BitwiseXor, signA, signB), magnitude);
  }

  /** `topOpcode` compares the top limbs, which alone have a sign. */
  private less(a: Limbs, b: Limbs, topOpcode: number): number {
    const lessAt = (i: number) => this.e.op(i === this.count - 1 ? topOpcode : Op.ULessThan, I1, a[i], b[i]);
    let result = lessAt(0);
    for (let i = 1; i < this.count; i++) {
      result = this.e.op(Op.Select, I1, this.e.op(Op.IEqual, I1, a[i], b[i]), result, lessAt(i));
    }
    return result;
  }

  compare(predicate: string, a: Limbs, b: Limbs): number {
    const not = (condition: number) => this.e.op(Op.LogicalNot, I1, condition);
    if (predicate === 'eq' || predicate === 'ne') {
      const differing = this.binary('xor', a, b).reduce((all, limb) => this.op(Op.BitwiseOr, all, limb));
      return this.e.op(predicate === 'eq' ? Op.IEqual : Op.INotEqual, I1, differing, this.constant(0));
    }
    const signed = predicate[0] === 's';
    const [x, y] = signed ? [this.signExtended(a), this.signExtended(b)] : [a, b];
    const opcode = signed ? Op.SLessThan : Op.ULessThan;
    const relation = predicate.slice(1);
    const less = relation === 'lt' || relation === 'ge' ? this.less(x, y, opcode) : this.less(y, x, opcode);
    return relation[1] === 'e' ? not(less) : less;
  }
}

/** Truncates or extends a scalar integer, when either side is an odd width. */
export function resizeLimbs(e: Emitter, value: Val, to: IntType, signed: boolean): Val {
  const from = value.type as IntType;
  let limbs = value.ids;
  let limbBits = isLegal(from) ? from.bits : limbType(from).bits;
  if (from.bits === 1) {
    limbs = [e.op(Op.Select, I32, limbs[0], e.u32(signed ? -1 : 1), e.u32(0))];
    limbBits = 32;
  } else if (signed && !isLegal(from)) {
    limbs = new LimbInteger(e, from).signExtended(limbs);
  }
  if (to.bits === 1) {
    const limb = intType(limbBits);
    const lowBit = e.op(Op.BitwiseAnd, limb, limbs[0], e.module.constant(limb, 1n));
    return e.value(Op.INotEqual, I1, lowBit, e.module.constant(limb, 0n));
  }

  const parts = partsOf(to) as IntType[];
  if (parts[0].bits !== limbBits) limbs = [e.op(signed ? Op.SConvert : Op.UConvert, parts[0], limbs[0])];
  let fill = e.module.constant(parts[0], 0n);
  if (signed && parts.length > limbs.length)
    fill = e.op(Op.ShiftRightArithmetic, I64, limbs.at(-1)!, e.module.constant(I64, 63n));
  const ids = parts.map((_, i) => limbs[i] ?? fill);
  const isClean = isLegal(to) || (!signed && to.bits > from.bits);
  return { type: to, ids: isClean ? ids : new LimbInteger(e, to).masked(ids) };
}
