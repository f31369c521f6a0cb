/**
 * Lowers register pressure to a limit, before registers are assigned. A victim is stored whenever it is written. Where
 * there is room, it stays in a register from one use to the next within a block, or else is loaded well ahead of its
 * use. Constants are set up again instead.
 */

import { type Liveness, measurePressure } from '../analyze/analyze-liveness.ts';
import { addRange, type LiveRange, overlaps } from '../analyze/live-range.ts';
import { type Builder, Cursor } from '../ir/builder.ts';
import { type Block, type Inst, imm, type Operand, type Program, part, type Reg, view } from '../ir/ir.ts';
import { accessScratch, scratchCountsDwords, scratchLaneOffsets } from '../ir/messages.ts';
import { ThreadValues } from '../ir/thread-values.ts';
import { analyzeUsage, chooseVictims, type Usage } from './choose-victims.ts';

const MAX_KEPT_POSITIONS = 256;
/** How many instructions before its use a fill may start. */
const MAX_FILL_LEAD = 12;
const SLOTS_TRIED = 16;

/** Byte offsets in scratch. A slot is a row with a dword for each lane, and is reused when its last owner is dead. */
function assignSlots(program: Program, ranges: LiveRange[], victims: Reg[]): Map<Reg, number> {
  const offsets = new Map<Reg, number>();
  const slots: { offset: number; taken: LiveRange }[] = [];
  let next = 0;
  for (const reg of victims.sort((a, b) => ranges[a.id][0] - ranges[b.id][0])) {
    let slot: (typeof slots)[number] | undefined;
    for (let tries = Math.min(SLOTS_TRIED, slots.length); tries > 0 && !slot; tries--) {
      next = (next + 1) % slots.length;
      if (!overlaps(slots[next].taken, ranges[reg.id])) slot = slots[next];
    }
    if (!slot) {
      slot = { offset: program.scratchBytes, taken: [] };
      slots.push(slot);
      program.scratchBytes += program.simd * 4;
    }
    addRange(slot.taken, ranges[reg.id]);
    offsets.set(reg, slot.offset);
  }
  return offsets;
}

class Spiller extends Cursor {
  private readonly thread: ThreadValues;
  private readonly usage: Usage[];
  private readonly victims: Set<Reg>;
  private readonly offsets: Map<Reg, number>;
  private readonly pressure: Int32Array;
  private readonly limitDwords: number;
  /** The register that last held each victim in this block, and the position of that use. */
  private readonly kept = new Map<Reg, { holder: Reg; since: number }>();
  /** The code that comes before each instruction of this block, and the position of the first. */
  private rewritten: Inst[][] = [];
  private blockStart = 0;

  constructor(program: Program, liveness: Liveness, limitDwords: number) {
    super(program, []);
    this.thread = new ThreadValues(program);
    this.usage = analyzeUsage(program);
    this.limitDwords = limitDwords;
    // A little of the limit is set aside for keeping victims between nearby uses.
    this.victims = chooseVictims(program, liveness, this.usage, limitDwords - 2 * program.simd);
    const stored = [...this.victims].filter(({ id }) => !this.usage[id].constant);
    this.offsets = assignSlots(program, liveness.ranges, stored);
    this.pressure = measurePressure(program, liveness, (reg) => !this.victims.has(reg));
  }

  private builderFor({ kind }: Reg): Builder {
    return kind === 'vector' ? this.lanes : this.scalar;
  }

  private access(victim: Reg, data: Operand | null): Operand {
    const b = this.builderFor(victim);
    const row = imm(this.offsets.get(victim)! / (scratchCountsDwords(b, 4) ? 4 : 1));
    const address = b.isScalar ? row : b.binary('add', 'ud', scratchLaneOffsets(b, this.thread, 4), row);
    this.program[data ? 'spills' : 'fills']++;
    return accessScratch(b, this.thread, 4, address, data);
  }

  /** Keeps a register's worth of room from `since` until `position`, if there is that much. */
  private reserve(size: number, since: number, position: number): boolean {
    if (position - since > MAX_KEPT_POSITIONS) return false;
    for (let at = since; at < position; at++) if (this.pressure[at] + size > this.limitDwords) return false;
    for (let at = since; at < position; at++) this.pressure[at] += size;
    return true;
  }

  /** Keeps a register's worth of room before `position` for as long as there is any, and returns where that starts. */
  private reserveBefore(size: number, earliest: number, position: number): number {
    let start = position;
    while (start - 2 >= earliest && this.reserve(size, start - 2, start)) start -= 2;
    return start;
  }

  private fill(victim: Reg, position: number): Reg {
    const kept = this.kept.get(victim);
    const size = victim.sizeDwords;
    let holder = kept?.holder;
    if (!kept || !this.reserve(size, kept.since, position)) {
      const { constant } = this.usage[victim.id];
      const earliest = Math.max(this.blockStart, position - 2 * MAX_FILL_LEAD, kept ? kept.since + 1 : 0);
      const start = constant || victim.kind === 'scalar' ? position : this.reserveBefore(size, earliest, position);
      const here = this.insts;
      if (start < position) this.insts = this.rewritten[(start - this.blockStart) / 2];
      const value = constant ?? this.access(victim, null);
      holder = (value.reg?.isSimple ? value : this.builderFor(victim).copy(value)).reg!;
      this.insts = here;
    }
    this.kept.set(victim, { holder: holder!, since: position });
    return holder!;
  }

  private rewrite(inst: Inst, position: number): void {
    const { victims } = this;
    const written = inst.dst.reg;
    const isVictim = written !== null && victims.has(written);
    if (isVictim && this.usage[written.id].constant) return;
    inst.srcs = inst.srcs.map((src) =>
      src.reg && victims.has(src.reg) ? view(src, { reg: this.fill(src.reg, position) }) : src,
    );
    this.insts.push(inst);
    if (!isVictim) return;
    const holder = this.program.newReg(written);
    inst.dst = view(inst.dst, { reg: holder });
    this.access(written, part(holder));
    this.kept.set(written, { holder, since: position + 1 });
  }

  run(block: Block, firstInst: number): void {
    this.kept.clear();
    this.blockStart = 2 * firstInst;
    this.rewritten = [[]];
    block.insts.forEach((inst, i) => {
      this.position = inst.position;
      // The thread's values are added to the first block's list, and must come before what asks for them.
      this.insts = block.insts = this.rewritten[i + 1] = [];
      this.rewrite(inst, this.blockStart + 2 * i);
    });
    block.insts = this.rewritten.flat();
  }
}

/** Leaves the registers that spill code itself needs to the caller's margin. */
export function spill(program: Program, liveness: Liveness, limitDwords: number): void {
  const spiller = new Spiller(program, liveness, limitDwords);
  for (const block of program.blocks) spiller.run(block, liveness.blockStarts[block.index]);
}
