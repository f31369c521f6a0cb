import { InternalError, type SourcePosition } from '../support/errors.ts';
import { ALU_OPS, type AluOp, conversionOp } from './alu-ops.ts';
import { evaluate, floatToBits } from './evaluate.ts';
import { type Attrs, type Instr, NO_ATTRS, type Op, type Variable } from './instr.ts';
import type { IntrinsicOp } from './intrinsics.ts';
import { Block, type CfList, If, Loop, lastBlock, type NirFunction } from './shader.ts';

/** A number stands for a constant of the width that its place needs; in a float operand, for that float. */
export type Operand = Instr | number | bigint;

/** Leaves the loop where `condition` holds. `results` become the loop's results on that path. */
export type BreakIf = (condition: Instr, results?: Instr[]) => void;

/** Appends instructions and control flow to the end of a list. ALU operations on constants are folded at once. */
export class Builder {
  readonly fn: NirFunction;
  list: CfList;
  /** Given to each new instruction. */
  position: SourcePosition | null = null;
  /** Given to each new ALU instruction. */
  flags = 0;

  constructor(fn: NirFunction, list: CfList = fn.body) {
    this.fn = fn;
    this.list = list;
  }

  get block(): Block {
    return lastBlock(this.list);
  }

  /** Appends exactly this instruction. */
  emit(op: Op, srcs: Instr[], bitSize: number, components = 1, attrs: Attrs = NO_ATTRS): Instr {
    const instr = this.fn.create(op, srcs, bitSize, components, attrs);
    instr.position = this.position;
    (op === 'phi' ? this.block.phis : this.block.instrs).push(instr);
    return instr;
  }

  int(value: number | bigint, bitSize = 32): Instr {
    return this.fn.constant(value, bitSize);
  }

  float(value: number, bitSize = 32): Instr {
    return this.fn.constant(floatToBits(value, bitSize), bitSize);
  }

  bool(value: boolean): Instr {
    return this.fn.constant(value ? 1 : 0, 1);
  }

  undef(bitSize: number, components = 1): Instr {
    return this.vec(new Array(components).fill(this.fn.undef(bitSize)));
  }

  /** A scalar ALU operation. */
  alu(op: AluOp, ...operands: Operand[]): Instr {
    const info = ALU_OPS.get(op);
    if (info?.srcs.length !== operands.length) throw new InternalError(`no ${op} takes ${operands.length} sources`);
    let width = 32;
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      if (typeof operand === 'object' && info.srcs[i].bitSize === 0) width = operand.bitSize;
    }
    let allConst = true;
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      const { base, bitSize } = info.srcs[i];
      if (typeof operand === 'object') allConst &&= operand.isConst;
      else if (base === 'float') operands[i] = this.float(Number(operand), bitSize || width);
      else operands[i] = this.int(operand, bitSize || width);
    }
    const srcs = operands as Instr[];
    const bitSize = info.result.bitSize || width;
    if (allConst) {
      const value = evaluate(op, width, srcs);
      if (value !== null) return this.int(value, bitSize);
    }
    return this.emitAlu(op, srcs, bitSize);
  }

  protected emitAlu(op: AluOp, srcs: Instr[], bitSize: number): Instr {
    const instr = this.emit(op, srcs, bitSize);
    instr.flags = this.flags;
    return instr;
  }

  /** Zero-extends or truncates. */
  u2u(value: Instr, bitSize: number): Instr {
    return value.bitSize === bitSize ? value : this.alu(conversionOp('uint', 'uint', bitSize), value);
  }

  /** Sign-extends or truncates. */
  i2i(value: Instr, bitSize: number): Instr {
    return value.bitSize >= bitSize ? this.u2u(value, bitSize) : this.alu(conversionOp('int', 'int', bitSize), value);
  }

  addOffset(address: Instr, bytes: number): Instr {
    return bytes === 0 ? address : this.alu('iadd', address, bytes);
  }

  /** A vector of 2, 3, 4, 8 or 16 scalars; one scalar is itself. */
  vec(scalars: Instr[]): Instr {
    return scalars.length === 1 ? scalars[0] : this.emit('vec', [...scalars], scalars[0].bitSize, scalars.length);
  }

  channel(vector: Instr, component: number): Instr {
    if (vector.components === 1) return vector;
    if (vector.op === 'vec') return vector.srcs[component];
    return this.emit('mov', [vector], vector.bitSize, 1, { component });
  }

  channels(vector: Instr): Instr[] {
    return Array.from({ length: vector.components }, (_, component) => this.channel(vector, component));
  }

  /** The same bits, little endian, cut into scalars of another width. A last, partial one is padded with zeros. */
  repack(scalars: Instr[], bitSize: number): Instr[] {
    const from = scalars[0].bitSize;
    if (from === bitSize) return scalars;
    const next: Instr[] = [];
    if (from > bitSize) {
      for (const whole of scalars) next.push(...this.cut(whole, Math.max(bitSize, from === 64 ? 32 : 0)));
      return this.repack(next, bitSize);
    }
    const wide = from === 32 ? 64 : Math.min(bitSize, 32);
    for (let at = 0; at < scalars.length; at += wide / from)
      next.push(this.join(scalars.slice(at, at + wide / from), wide));
    return this.repack(next, bitSize);
  }

  private cut(whole: Instr, bitSize: number): Instr[] {
    if (whole.bitSize === 64) {
      return [this.alu('unpack_64_2x32_split_x', whole), this.alu('unpack_64_2x32_split_y', whole)];
    }
    return Array.from({ length: whole.bitSize / bitSize }, (_, i) =>
      this.u2u(i ? this.alu('ushr', whole, i * bitSize) : whole, bitSize),
    );
  }

  private join(parts: Instr[], bitSize: number): Instr {
    if (bitSize === 64) return this.alu('pack_64_2x32_split', parts[0], parts[1] ?? 0);
    return parts
      .map((part, i) => (i ? this.alu('ishl', this.u2u(part, bitSize), i * part.bitSize) : this.u2u(part, bitSize)))
      .reduce((joined, part) => this.alu('ior', joined, part));
  }

  /** An intrinsic; leave out `bitSize` for one without a result. */
  intrinsic(op: IntrinsicOp, srcs: Instr[], attrs: Attrs = NO_ATTRS, bitSize = 0, components = 1): Instr {
    return this.emit(op, srcs, bitSize, components, attrs);
  }

  addressOf(variable: Variable): Instr {
    return this.emit('deref_var', [], 64, 1, { variable });
  }

  /** A new private variable of the function. */
  local(name: string, sizeBytes: number, alignBytes: number): Variable {
    const variable: Variable = { name, mode: 'function_temp', sizeBytes, alignBytes };
    this.fn.locals.push(variable);
    return variable;
  }

  call(callee: string, args: Instr[]): Instr {
    return this.emit('call', args, 0, 1, { callee });
  }

  /** Calls a function that returns a scalar or vector of at least 8 bits, and loads what it returned. */
  callForValue(callee: string, args: Instr[], bitSize: number, components = 1): Instr {
    const bytes = (bitSize / 8) * (components === 3 ? 4 : components);
    const address = this.addressOf(this.local('return_tmp', bytes, bytes));
    this.call(callee, [address, ...args]);
    return this.intrinsic('load_deref', [address], { mode: 'function_temp', alignMul: bytes }, bitSize, components);
  }

  /** Adds a phi to the current block; see shader.ts for the order of its sources. */
  phi(srcs: Instr[]): Instr {
    return this.emit('phi', srcs, srcs[0].bitSize);
  }

  /** Appends an if or a loop, and the block after it. */
  append<Node extends If | Loop>(node: Node): Node {
    this.list.push(node, new Block());
    return node;
  }

  /** Builds at the end of another list, then comes back. */
  inside<Result>(list: CfList, build: () => Result): Result {
    const outer = this.list;
    this.list = list;
    const result = build();
    this.list = outer;
    return result;
  }

  when(condition: Instr, build: () => void): void {
    this.inside(this.append(new If(condition)).thenList, build);
  }

  /** An if whose branches each give as many scalars; returns their phis. */
  ifElse(condition: Instr, buildThen: () => Instr[], buildElse: () => Instr[]): Instr[] {
    const node = this.append(new If(condition));
    const thenValues = this.inside(node.thenList, buildThen);
    const elseValues = this.inside(node.elseList, buildElse);
    return thenValues.map((value, i) => this.phi([value, elseValues[i]]));
  }

  /**
   * A loop that carries scalars. `build` gets their current values, calls `breakIf` at least once, and returns their
   * next values. Returns the results that were passed to `breakIf`.
   */
  loop(initial: Instr[], build: (current: Instr[], breakIf: BreakIf) => Instr[]): Instr[] {
    const exits: Instr[][] = [];
    const breakIf: BreakIf = (condition, results = []) => {
      lastBlock(this.append(new If(condition)).thenList).breaks = true;
      exits.push(results);
    };
    this.inside(this.append(new Loop()).body, () => {
      const phis = initial.map((value) => this.phi([value, value]));
      for (const [i, next] of build(phis, breakIf).entries()) phis[i].srcs[1] = next;
    });
    return exits[0].map((_, i) => this.phi(exits.map((results) => results[i])));
  }
}
