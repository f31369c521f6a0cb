/**
 * Lowers register pressure to a limit, before registers are assigned. A sweep picks the values that will live in
 * scratch: those that are idle longest for the least traffic. Each is stored whenever it is written, and stays in a
 * register from one use to the next within a block where there is room. Constants are set up again instead.
 */
import { type Liveness, measurePressure } from '../analyze-liveness.ts';
import { type Builder, Cursor } from '../builder.ts';
import { type Block, type Inst, imm, type Operand, type Program, part, type Reg, sizeDwords, view } from '../ir.ts';
import { addRange, type LiveRange, overlaps } from '../live-range.ts';
import { accessScratch, scratchCountsDwords, scratchLaneOffsets } from '../messages.ts';
import { ThreadValues } from '../thread-values.ts';

const LOOP_WEIGHT = 8;
const MAX_WEIGHTED_DEPTH = 4;
const CONSTANT_WEIGHT = 1 / 8;
const MAX_KEPT_POSITIONS = 256;
const SLOTS_TRIED = 16;

interface Usage {
  /** The positions where it is read or written, last first. */
  readonly positions: number[];
  weight: number;
  writes: number;
  /** The immediate that its only write moves. */
  constant: Operand | null;
}

function analyzeUsage(program: Program): Usage[] {
  const usage: Usage[] = program.regs.map(() => ({ positions: [], weight: 0, writes: 0, constant: null }));
  let position = 0;
  program.forEachInst(({ op, dst, srcs, saturate }, { loopDepth }) => {
    for (const { reg } of [...srcs, dst]) {
      if (!reg) continue;
      usage[reg.id].positions.push(position + 1);
      usage[reg.id].weight += LOOP_WEIGHT ** Math.min(loopDepth, MAX_WEIGHTED_DEPTH);
    }
    if (dst.reg) {
      const isConstant = op === 'mov' && !saturate && !srcs[0].reg && dst.type === 'ud' && srcs[0].type === 'ud';
      usage[dst.reg.id].constant = usage[dst.reg.id].writes++ === 0 && isConstant ? srcs[0] : null;
    }
    position += 2;
  });
  for (const { positions } of usage) positions.reverse();
  return usage;
}

function chooseVictims(program: Program, { ranges }: Liveness, usage: Usage[], limitDwords: number): Set<Reg> {
  const { regs, simd } = program;
  // Ends come before starts at the same position.
  const events: number[] = [];
  ranges.forEach((range, id) => {
    for (let i = 0; i < range.length; i++) events.push((range[i] * 2 + (1 - (i % 2))) * regs.length + id);
  });

  const victims = new Set<Reg>();
  const candidates = new Set<Reg>();
  const merit = (reg: Reg, position: number): number => {
    const { positions, weight, constant } = usage[reg.id];
    while (positions.length > 0 && positions.at(-1)! < position) positions.pop();
    const idle = (positions.at(-1) ?? ranges[reg.id].at(-1)!) - position + 1;
    return (sizeDwords(reg, simd) * idle) / (constant ? weight * CONSTANT_WEIGHT : weight);
  };
  let pressure = 0;
  for (const event of Float64Array.from(events).sort()) {
    const reg = regs[event % regs.length];
    const time = Math.floor(event / regs.length);
    if (victims.has(reg)) continue;
    if (time % 2 === 0) {
      pressure -= sizeDwords(reg, simd);
      candidates.delete(reg);
      continue;
    }
    pressure += sizeDwords(reg, simd);
    if (reg.isSimple) candidates.add(reg);
    while (pressure > limitDwords && candidates.size > 0) {
      let [best, bestMerit] = [reg, -Infinity];
      for (const candidate of candidates) {
        const value = merit(candidate, time >> 1);
        if (value > bestMerit) [best, bestMerit] = [candidate, value];
      }
      candidates.delete(best);
      victims.add(best);
      pressure -= sizeDwords(best, simd);
    }
  }
  return victims;
}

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

  private fill(victim: Reg, position: number): Reg {
    const kept = this.kept.get(victim);
    const b = this.builderFor(victim);
    let holder = kept?.holder;
    if (!kept || !this.reserve(sizeDwords(victim, this.program.simd), kept.since, position)) {
      const { constant } = this.usage[victim.id];
      const value = constant ?? this.access(victim, null);
      holder = (value.reg?.isSimple ? value : b.copy(value)).reg!;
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
    const { insts } = block;
    this.kept.clear();
    this.insts = block.insts = [];
    insts.forEach((inst, i) => {
      this.position = inst.position;
      this.rewrite(inst, 2 * (firstInst + i));
    });
  }
}

/** Leaves the registers that spill code itself needs to the caller's margin. */
export function spill(program: Program, liveness: Liveness, limitDwords: number): void {
  const spiller = new Spiller(program, liveness, limitDwords);
  for (const block of program.blocks) spiller.run(block, liveness.blockStarts[block.index]);
}
