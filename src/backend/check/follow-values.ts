/**
 * Runs allocated instructions on names in place of numbers. An original instruction must find the names of its sources
 * where it now reads, and leaves the name of its result. What the allocator added only moves names about.
 */

import { InternalError } from '../../support/errors.ts';
import { isMasked } from '../emit/expand.ts';
import { type Block, type Inst, laneOffsetBytes, type Operand, type Program, part, type Reg, view } from '../ir/ir.ts';
import { printInst } from '../ir/print.ts';
import { type Name, Names, NO_LANE, type Operands, type Original } from './original.ts';

/** What is in each cell: the dwords of the GRFs, then the flags, then the dwords of spill slots. */
export type Contents = (Name | null)[];

/** Hears of each write: by a lane that must be enabled for it, or by `NO_LANE`. */
export type OnWrite = (cell: number, lane: number) => void;

/** An operand as it was and as it is, for each dword of a channel. */
function componentsOf(before: Operand, now: Operand): Operand[][] {
  if (before.count === 1) return [[before, now]];
  return [0, 1].map((half) => [before, now].map((operand) => view(operand, { component: operand.component + half })));
}

export class Follower {
  readonly cellCount: number;
  private readonly firstFlag: number;
  private readonly firstSlot: number;
  private readonly program: Program;
  private readonly original: Original;
  private readonly names: Names;
  private contents: Contents = [];
  private onWrite!: OnWrite;
  private inst!: Inst;
  private masked = false;

  constructor(program: Program, original: Original) {
    const { grfCount, grfDwords, flagWords } = program.target;
    this.firstFlag = grfCount * grfDwords;
    this.firstSlot = this.firstFlag + flagWords;
    this.program = program;
    this.original = original;
    this.names = new Names(program, original);
    this.cellCount = this.firstSlot + (program.scratchBytes - original.scratchBytes) / 4;
  }

  run(block: Block, contents: Contents, onWrite: OnWrite): void {
    this.contents = contents;
    this.onWrite = onWrite;
    for (const inst of block.insts) {
      this.inst = inst;
      this.masked = isMasked(this.program, inst, block);
      // Pinned registers are never replaced, so the instructions that spilling adds for them name themselves.
      const before = this.original.operands.get(inst) ?? (inst.dst.reg?.pinned ? inst : null);
      if (before) this.compute(before);
      else if (inst.op === 'send') this.accessSlot();
      else this.move();
    }
  }

  private fail(reason: string): never {
    throw new InternalError(`wrong register allocation: \`${printInst(this.inst)}\` ${reason}`);
  }

  private cellOf(operand: Operand, channel: number): number {
    const { kind, address } = operand.reg!;
    if (kind === 'flag') return this.firstFlag + (this.program.simd === 32 ? address & ~1 : address);
    const cell = (address + laneOffsetBytes(operand, channel)) >> 2;
    return address >= 0 && cell < this.firstFlag ? cell : this.fail('has an operand outside the register file');
  }

  private write(cell: number, channel: number, name: Name | null): void {
    this.contents[cell] = name;
    name?.cells?.add(cell);
    this.onWrite(cell, this.masked ? channel : NO_LANE);
  }

  private expect(before: Operand, now: Operand, channel: number): void {
    if (this.contents[this.cellOf(now, channel)] === this.names.of(before, channel)) return;
    this.fail(`does not find ${before.reg!.kind[0]}${before.reg!.id} in channel ${channel}`);
  }

  private define(before: Operand, now: Operand, channel: number): void {
    const name = this.names.of(before, channel);
    if (name.cells) for (const cell of name.cells) if (this.contents[cell] === name) this.contents[cell] = null;
    this.write(this.cellOf(now, channel), channel, name);
  }

  /** Visits all of an operand that is not taken channel by channel: a payload, a response, or a shuffled vector. */
  private forAll(before: Operand, now: Operand, visit: (before: Operand, now: Operand, channel: number) => void): void {
    const { kind, pinned, components } = before.reg!;
    const readsOneDword = this.inst.op === 'shuffle' || this.inst.op === 'writeElement';
    const count = pinned && kind === 'block' && !readsOneDword ? components : before.count;
    for (let i = 0; i < count; i++) {
      const [a, b] = [before, now].map((operand) => view(operand, { component: operand.component + i }));
      for (let channel = 0; channel < (kind === 'vector' ? this.program.simd : 1); channel++) visit(a, b, channel);
    }
  }

  /** A response fills whole GRFs, however little of them has a meaning. */
  private clobber(reg: Reg | null): void {
    if (reg?.kind !== 'block') return;
    const first = this.cellOf(part(reg), 0);
    for (let i = reg.sizeDwords - 1; i >= 0; i--) this.write(first + i, 0, null);
  }

  private compute(before: Operands): void {
    const { op, dst, srcs, flagIn, flagOut, width } = this.inst;
    if (flagIn) this.expect(part(before.flagIn!), part(flagIn), 0);
    const expectAll = (): void =>
      srcs.forEach((src, i) => {
        if (src.reg) this.forAll(before.srcs[i], src, (a, b, channel) => this.expect(a, b, channel));
      });
    if (this.inst.crossesLanes || op === 'define') {
      // A product may replace its addend, and an array itself. The hardware's rules catch any other overlap of a product.
      if (op === 'dpas' || op === 'writeElement') expectAll();
      // The result may arrive before the sources are all read.
      this.clobber(dst.reg);
      if (dst.reg) this.forAll(before.dst, dst, (a, b, channel) => this.define(a, b, channel));
      if (op !== 'dpas') expectAll();
    } else {
      // An instruction runs in parts, so each channel may be written before the next is read.
      for (let channel = 0; channel < (width || this.program.simd); channel++) {
        for (let i = 0; i < srcs.length; i++)
          if (before.srcs[i].reg)
            for (const [a, b] of componentsOf(before.srcs[i], srcs[i])) this.expect(a, b, channel);
        if (dst.reg) for (const [a, b] of componentsOf(before.dst, dst)) this.define(a, b, channel);
      }
    }
    // An instruction has one field for both flags.
    if (flagOut) this.define(part(before.flagOut!), part(flagIn ?? flagOut), 0);
  }

  /** A copy, a constant, or the address of a slot: its row, added to each lane's place in a row. */
  private move(): void {
    const { op, dst, srcs, width } = this.inst;
    const src = srcs[srcs.length - 1];
    if (op !== 'mov' && (op !== 'add' || src.reg)) this.fail('was not in the program');
    for (let channel = 0; channel < (width || this.program.simd); channel++) {
      if (op === 'add') this.expect(srcs[0], srcs[0], channel);
      const lane = width ? NO_LANE : channel;
      const name = src.reg ? this.contents[this.cellOf(src, channel)] : this.names.constant(src.bits, lane);
      this.write(this.cellOf(dst, channel), channel, name);
    }
  }

  private accessSlot(): void {
    const { dst, srcs, width } = this.inst;
    const { hasScratchSurface } = this.program.target.port;
    const [base, address] = hasScratchSurface ? [srcs[2], srcs[0]] : srcs;
    const data = hasScratchSurface ? srcs[1] : view(address, { component: address.component + 1 });
    this.clobber(dst.reg);
    this.forAll(base, base, (a, b, channel) => this.expect(a, b, channel));
    for (let channel = 0; channel < (width || this.program.simd); channel++) {
      const row = this.contents[this.cellOf(address, channel)]?.constant ?? this.fail('has lost its address');
      const slot = this.firstSlot + (hasScratchSurface ? row / 4 : row) - this.original.scratchBytes / 4 + channel;
      if (!(slot >= this.firstSlot && slot < this.cellCount)) this.fail('reaches outside the spill slots');
      if (dst.reg) this.write(this.cellOf(dst, channel), channel, this.contents[slot]);
      else this.write(slot, channel, this.contents[this.cellOf(data, channel)]);
    }
  }
}
