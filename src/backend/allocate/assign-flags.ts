/**
 * Gives flags their registers, block by block, evicting the one that is needed last (Belady). An evicted flag, and one
 * that a later block needs, is saved in a scalar, which is then allocated like any other.
 */

import { Cursor } from '../ir/builder.ts';
import { type Block, type Inst, type Operand, type Program, part, type Reg, retype, view } from '../ir/ir.ts';

function forEachFlagRead({ flagIn, srcs }: Inst, visit: (flag: Reg) => void): void {
  if (flagIn) visit(flagIn);
  for (const { reg } of srcs) if (reg?.kind === 'flag') visit(reg);
}

const flagWritten = ({ flagOut, dst }: Inst): Reg | null => (dst.reg?.kind === 'flag' ? dst.reg : flagOut);

class FlagAllocator extends Cursor {
  private readonly physical: Reg[] = [];
  private readonly held: (Reg | null)[] = [];
  private readonly saved = new Map<Reg, Operand>();
  private readonly outlivesBlock = new Set<Reg>();
  /** The instructions of this block that have yet to read each flag, last first. */
  private readonly reads = new Map<Reg, number[]>();
  private lastSlot = -1;

  constructor(program: Program) {
    super(program, []);
    // SIMD32 needs two words in a row.
    for (let word = 0; word < program.target.flagWords; word += program.simd === 32 ? 2 : 1) {
      this.physical.push(Object.assign(program.newReg({ kind: 'flag' }), { address: word }));
      this.held.push(null);
    }
    const homes: Block[] = new Array(program.regs.length);
    program.forEachInst((inst, block) => {
      forEachFlagRead(inst, (flag) => homes[flag.id] !== block && this.outlivesBlock.add(flag));
      const written = flagWritten(inst);
      if (written) homes[written.id] = block;
    });
  }

  private bits(slot: number): Operand {
    return retype(part(this.physical[slot]), this.program.maskType);
  }

  private nextRead(flag: Reg | null): number {
    return (flag && this.reads.get(flag)?.at(-1)) ?? Number.POSITIVE_INFINITY;
  }

  private save(flag: Reg): Operand {
    if (!this.saved.has(flag)) {
      this.saved.set(flag, this.scalar.copy(this.bits(this.held.indexOf(flag)), this.program.maskType));
    }
    return this.saved.get(flag)!;
  }

  /** Among equals it goes round, since overwriting a flag may have to wait for its last reader. */
  private farthestSlot(): number {
    const distances = this.held.map((flag) => this.nextRead(flag));
    const farthest = Math.max(...distances);
    const ahead = distances.indexOf(farthest, this.lastSlot + 1);
    this.lastSlot = ahead >= 0 ? ahead : distances.indexOf(farthest);
    return this.lastSlot;
  }

  private occupy(slot: number, flag: Reg): Reg {
    const evicted = this.held[slot];
    if (Number.isFinite(this.nextRead(evicted))) this.save(evicted!);
    this.held[slot] = flag;
    return this.physical[slot];
  }

  private restore(flag: Reg): number {
    if (!this.held.includes(flag)) {
      const slot = this.farthestSlot();
      this.occupy(slot, flag);
      this.scalar.mov(this.bits(slot), this.saved.get(flag)!);
    }
    return this.held.indexOf(flag);
  }

  private assign(inst: Inst): void {
    const written = flagWritten(inst);
    const tiedSlot = inst.flagIn ? this.restore(inst.flagIn) : -1;
    const read: Reg[] = [];
    forEachFlagRead(inst, (flag) => read.push(flag));
    inst.srcs = inst.srcs.map((src, i) => {
      if (src.reg?.kind !== 'flag') return src;
      // Only the first source can name an architecture register.
      const slot = i === 0 ? this.held.indexOf(src.reg) : -1;
      return view(src, { reg: slot >= 0 ? this.physical[slot] : this.save(src.reg).reg });
    });
    for (const flag of read) this.reads.get(flag)!.pop();

    if (inst.flagIn) inst.flagIn = this.physical[tiedSlot];
    if (written) {
      const reg = this.occupy(tiedSlot >= 0 ? tiedSlot : this.farthestSlot(), written);
      if (inst.flagOut) inst.flagOut = reg;
      else inst.dst = view(inst.dst, { reg });
    }
    this.insts.push(inst);
    if (written && this.outlivesBlock.has(written)) this.save(written);
  }

  run(block: Block): void {
    const { insts } = block;
    this.held.fill(null);
    this.reads.clear();
    for (let i = insts.length - 1; i >= 0; i--) {
      forEachFlagRead(insts[i], (flag) => this.reads.get(flag)?.push(i) ?? this.reads.set(flag, [i]));
    }
    this.insts = block.insts = [];
    for (const inst of insts) {
      this.position = inst.position;
      if (inst.flagIn || flagWritten(inst) || inst.srcs.some(({ reg }) => reg?.kind === 'flag')) this.assign(inst);
      else this.insts.push(inst);
    }
  }
}

export function assignFlags(program: Program): void {
  const allocator = new FlagAllocator(program);
  for (const block of program.blocks) allocator.run(block);
}
