/**
 * The machine IR: Intel's instructions on virtual registers, at the kernel's whole SIMD width, in structured control
 * flow. Selection writes each register once, except for phis, which become copies, and registers built in parts.
 */

import type { Condition, Predicate } from '../../hardware/isa/instruction.ts';
import { OPCODES, type Opcode } from '../../hardware/isa/opcodes.ts';
import { type DataType, isFloatType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Message } from '../../hardware/messages/message.ts';
import type { Target } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import { alignUp } from '../../support/align-up.ts';
import type { SourcePosition } from '../../support/errors.ts';

/**
 * - `vector`: a dword per lane and component. Narrower values sit in its low bytes, with junk above.
 * - `scalar`: one dword for the whole thread, anywhere in a GRF.
 * - `block`: whole GRFs for the whole thread, as a message needs them.
 * - `flag`: a bit per lane.
 */
export type RegKind = 'vector' | 'scalar' | 'block' | 'flag';

export interface RegShape {
  readonly kind: RegKind;
  readonly components?: number;
  /** A vector holds every component of this many lanes before the next lanes. In a block, dwords per component. */
  readonly laneGroup?: number;
  /** Pairs of components are interleaved, as the halves of 64-bit numbers. */
  readonly paired?: boolean;
  /** It is addressed by the byte, or written regardless of the execution mask: never merge, split or spill it. */
  readonly pinned?: boolean;
}

export class Reg implements RegShape {
  readonly id: number;
  readonly kind: RegKind;
  readonly components: number;
  readonly laneGroup: number;
  readonly paired: boolean;
  readonly pinned: boolean;
  /** The room that it takes in the general registers. */
  readonly sizeDwords: number;
  /** The hardware decides its address. */
  fixed = false;
  /** Bytes into the register file; for a flag, its number as an instruction gives it. */
  address = -1;

  constructor(id: number, shape: RegShape, { simd, target }: Program) {
    this.id = id;
    this.kind = shape.kind;
    this.components = shape.components ?? 1;
    this.laneGroup = shape.laneGroup ?? (shape.kind === 'vector' ? simd : 1);
    this.paired = shape.paired ?? false;
    this.pinned = shape.pinned ?? false;
    if (this.kind === 'vector') this.sizeDwords = this.components * simd;
    else if (this.kind === 'block') this.sizeDwords = alignUp(this.components * this.laneGroup, target.grfDwords);
    else this.sizeDwords = this.kind === 'scalar' ? 1 : 0;
  }

  /** One value that any register of its kind could hold instead. */
  get isSimple(): boolean {
    return this.components === 1 && !this.pinned && (this.kind === 'vector' || this.kind === 'scalar');
  }
}

/** A view of a register. Without one, a source is an immediate and a destination is discarded. */
export interface Operand {
  readonly reg: Reg | null;
  readonly type: DataType;
  readonly component: number;
  /** How many components a message or a `dpas` reads or writes. A 64-bit type takes two. */
  readonly count: number;
  readonly offsetBytes: number;
  /** Bytes from lane to lane, or -1 to follow the register's layout. */
  readonly strideBytes: number;
  readonly negate: boolean;
  readonly abs: boolean;
  readonly bits: number;
}

export function imm(bits: number, type: DataType = 'ud'): Operand {
  // biome-ignore format: one record
  return { reg: null, type, component: 0, count: 1, offsetBytes: 0, strideBytes: -1, negate: false, abs: false, bits: bits >>> 0 };
}

export const discard = (type: DataType = 'ud'): Operand => imm(0, type);

export function view(operand: Operand, changes: Partial<Operand>): Operand {
  return {
    reg: changes.reg ?? operand.reg,
    type: changes.type ?? operand.type,
    component: changes.component ?? operand.component,
    count: changes.count ?? operand.count,
    offsetBytes: changes.offsetBytes ?? operand.offsetBytes,
    strideBytes: changes.strideBytes ?? operand.strideBytes,
    negate: changes.negate ?? operand.negate,
    abs: changes.abs ?? operand.abs,
    bits: changes.bits ?? operand.bits,
  };
}

const PLAIN = imm(0);

export const part = (reg: Reg, component = 0): Operand => view(PLAIN, { reg, component });
export const whole = (reg: Reg): Operand => view(PLAIN, { reg, count: reg.components });
export const retype = (operand: Operand, type: DataType): Operand =>
  operand.type === type ? operand : view(operand, { type });

const signBit = (type: DataType): number => 1 << (TYPE_BYTES[type] * 8 - 1);

export function negated(operand: Operand): Operand {
  const { reg, type, bits, negate } = operand;
  if (reg) return view(operand, { negate: !negate });
  return imm(isFloatType(type) ? bits ^ signBit(type) : -bits, type);
}

export function absolute(operand: Operand): Operand {
  const { reg, type, bits } = operand;
  if (reg) return view(operand, { abs: true, negate: false });
  return imm(isFloatType(type) ? bits & ~signBit(type) : Math.abs(bits | 0), type);
}

/** The bitwise not, which only a logic instruction may read. */
export const inverted = (operand: Operand): Operand =>
  operand.reg ? negated(operand) : imm(~operand.bits, operand.type);

export function laneStrideBytes({ reg, strideBytes }: Operand): number {
  if (strideBytes >= 0) return strideBytes;
  return reg?.kind !== 'vector' ? 0 : reg.paired ? 8 : 4;
}

export const isUniform = (operand: Operand): boolean => laneStrideBytes(operand) === 0;

/** Bytes from the start of the operand's register to its value for `lane`. */
export function laneOffsetBytes(operand: Operand, lane: number): number {
  const { kind, components, laneGroup, paired } = operand.reg!;
  const { component, offsetBytes } = operand;
  const stride = laneStrideBytes(operand);
  const start = offsetBytes + (paired ? (component & ~1) * laneGroup + (component & 1) : component * laneGroup) * 4;
  if (kind !== 'vector' || operand.strideBytes >= 0) return start + lane * stride;
  const inGroup = lane % laneGroup;
  return start + (lane - inGroup) * components * 4 + inGroup * stride;
}

/**
 * Besides the hardware's own:
 * - `mulLow`, `mulHigh`: a half of a 32 × 32-bit product, by way of the accumulator.
 * - `shuffle`: the first source's value at the offset, in bytes, that the second gives.
 * - `readElement`: among the components of the first source, the dwords at the distance in bytes that the second gives.
 * - `writeElement`: the first source, with the third in the component at that distance, which all lanes share.
 * - `pack`: a dword of two words or four bytes. None may lie higher in its own dword than it will in the result.
 * - `packWords`: the low words of all lanes of the first source, and then those of the second, in one GRF.
 * - `truncate`: a `mov` that rounds toward zero.
 * - `reloc`: a `mov` of the relocation `func`.
 * - `define`: starts a register's life without writing it.
 * - `branch`: ends the block before an if, and holds its predicate.
 */
export type MachineOp =
  | Opcode
  | 'mulLow'
  | 'mulHigh'
  | 'shuffle'
  | 'readElement'
  | 'writeElement'
  | 'pack'
  | 'packWords'
  | 'truncate'
  | 'reloc'
  | 'define'
  | 'branch';

export class Inst {
  readonly op: MachineOp;
  dst: Operand;
  srcs: Operand[];
  /** 0 runs the enabled lanes of the kernel. Otherwise this many channels run, whichever lanes are enabled. */
  readonly width: number;
  readonly position: SourcePosition | null;
  func = 0;
  saturate = false;
  condition: Condition = 'none';
  /** A send has one if it must go out only while a lane is enabled, and needs a flag to find that out. */
  flagOut: Reg | null = null;
  /** The predicate, and the bits that `flagOut` keeps in lanes that do not run. */
  flagIn: Reg | null = null;
  predicate: Predicate = 'none';
  predicateInvert = false;
  message: Message | null = null;
  /** The lanes of each message that a send becomes. */
  messageLanes = 1;
  /** For a load: `constant` may pass any store, and `volatile` may pass nothing. */
  ordering: 'constant' | 'normal' | 'volatile' = 'normal';

  constructor(op: MachineOp, dst: Operand, srcs: Operand[], width: number, position: SourcePosition | null) {
    this.op = op;
    this.dst = dst;
    this.srcs = srcs;
    this.width = width;
    this.position = position;
  }

  get isTernary(): boolean {
    return OPCODES[this.op as Opcode]?.format === 'ternary';
  }

  /** It takes its operands whole, and not lane by lane, so its result must not land on a source by chance. */
  get crossesLanes(): boolean {
    const { op } = this;
    return (
      op === 'send' ||
      op === 'shuffle' ||
      op === 'dpas' ||
      op === 'packWords' ||
      op === 'readElement' ||
      op === 'writeElement'
    );
  }

  /** It must run even if nothing reads its result. */
  get hasEffect(): boolean {
    if (this.message)
      return (this.message.kind !== 'load' && this.message.kind !== 'sample') || this.ordering === 'volatile';
    return !this.dst.reg && !this.flagOut;
  }

  /** It has a 64-bit operand, and so each of its operands must keep its place in a pair. */
  get isWide(): boolean {
    return TYPE_BYTES[this.dst.type] === 8 || this.srcs.some(({ type }) => TYPE_BYTES[type] === 8);
  }

  /** It moves a register's dword, unchanged. */
  get isRawMove(): boolean {
    return this.op === 'mov' && !this.saturate && isRaw(this.dst) && isRaw(this.srcs[0]);
  }

  /** It does nothing if its two registers are one. */
  get isCopy(): boolean {
    if (!this.isRawMove) return false;
    const [dst, src] = [this.dst.reg!, this.srcs[0].reg!];
    return dst.isSimple && src.isSimple && dst.kind === src.kind;
  }

  /** Puts `change` of each register operand in its place. */
  mapOperands(change: (operand: Operand, reg: Reg) => Operand): void {
    const { srcs, dst } = this;
    for (let i = 0; i < srcs.length; i++) if (srcs[i].reg) srcs[i] = change(srcs[i], srcs[i].reg!);
    if (dst.reg) this.dst = change(dst, dst.reg);
  }
}

function isRaw({ reg, type, negate, abs, offsetBytes, strideBytes }: Operand): boolean {
  return reg !== null && type === 'ud' && !negate && !abs && offsetBytes === 0 && strideBytes < 0;
}

/** A stretch of the program: the index of its first block, and of the one after its last. */
export type Span = readonly [first: number, end: number];

export class Block {
  readonly kind = 'block' as const;
  /** Its place in `Program.blocks`. */
  readonly index: number;
  readonly loopDepth: number;
  /** Inside an if or a loop. */
  readonly nested: boolean;
  /** Every lane of the thread runs it, or none does. Lane 0 is then enabled exactly when the thread is really here. */
  readonly convergent: boolean;
  insts: Inst[] = [];
  breaks = false;
  /** Where a lane comes from. */
  readonly preds: Block[] = [];
  /** What the thread may run while lanes wait at the start of this block, and at its end. */
  runsBeforeStart: Span | null = null;
  runsAfterEnd: Span | null = null;

  constructor(index: number, loopDepth: number, nested: boolean, convergent: boolean) {
    this.index = index;
    this.loopDepth = loopDepth;
    this.nested = nested;
    this.convergent = convergent;
  }
}

/** If a branch breaks, it is the first. */
export interface If {
  readonly kind: 'if';
  readonly divergent: boolean;
  readonly thenList: Node[];
  readonly elseList: Node[];
}

export interface Loop {
  readonly kind: 'loop';
  readonly divergent: boolean;
  readonly body: Node[];
}

export type Node = Block | If | Loop;

export class Program {
  readonly target: Target;
  readonly simd: SimdWidth;
  readonly regs: Reg[] = [];
  /** In the order of the code. The first computes the values that belong to the thread. */
  readonly blocks: Block[];
  readonly body: Node[];
  /** `r0`, which the thread keeps until it ends. */
  readonly threadHeader: Reg;
  /** Code on fixed registers, before the place where most threads start. */
  preamble: Program | undefined = undefined;
  /** Private memory, if it is not in scratch. Though pinned, it is only written in enabled lanes. */
  privateArray: Reg | null = null;
  usesMatrixUnit = false;
  scratchBytes = 0;
  spills = 0;
  fills = 0;

  constructor(target: Target, simd: SimdWidth) {
    this.target = target;
    this.simd = simd;
    this.threadHeader = this.fixedGrf(0);
    const prologue = new Block(0, 0, false, true);
    this.blocks = [prologue];
    this.body = [prologue];
  }

  newReg(shape: RegShape): Reg {
    const reg = new Reg(this.regs.length, shape, this);
    this.regs.push(reg);
    return reg;
  }

  fixedGrf(grf: number, count = 1): Reg {
    const reg = this.newReg({ kind: 'block', components: count * this.target.grfDwords, pinned: true });
    reg.fixed = true;
    reg.address = grf * this.target.grfBytes;
    return reg;
  }

  /** The type that holds a bit for each lane. */
  get maskType(): DataType {
    return this.simd === 32 ? 'ud' : 'uw';
  }

  forEachInst(visit: (inst: Inst, block: Block) => void): void {
    for (const block of this.blocks) for (let i = 0; i < block.insts.length; i++) visit(block.insts[i], block);
  }
}
