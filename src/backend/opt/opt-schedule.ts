/**
 * List scheduling within blocks. An instruction may overtake others, from a window behind the oldest one that has not
 * been placed, while the results of those that did so fit in the registers that the original order leaves free. The
 * order is never worse for allocation than that bound, and the time is linear.
 */

import { analyzeLiveness, measurePressure } from '../analyze/analyze-liveness.ts';
import type { Inst, Program, Reg } from '../ir/ir.ts';

const WINDOW = 64;
/** Leaves room for the gaps between registers of different sizes. */
const SPARE_GRFS = 24;
/** Rough cycles from an instruction to its result. */
const LATENCY = { alu: 10, math: 22, shared: 50, memory: 250 };
const ISSUE_CYCLES = 2;

function latencyOf({ op, message }: Inst): number {
  if (!message) return op === 'math' ? LATENCY.math : LATENCY.alu;
  if (message.kind === 'store') return LATENCY.alu;
  return 'space' in message && message.space === 'shared' ? LATENCY.shared : LATENCY.memory;
}

class Task {
  readonly inst: Inst;
  readonly latency: number;
  /** Those that read its result, and those that only have to come later. */
  readonly readers: Task[] = [];
  readonly followers: Task[] = [];
  blockers = 0;
  readyAt = 0;
  /** Cycles along the longest chain of results that starts here. */
  urgency = 0;
  placed = false;

  constructor(inst: Inst) {
    this.inst = inst;
    this.latency = latencyOf(inst);
  }

  precedes(later: Task, list: Task[] = this.followers): void {
    if (later === this) return;
    list.push(later);
    later.blockers++;
  }
}

/** Something that writes must wait their turn for: a register, a memory space, or the flag registers as a whole. */
class Resource {
  private writer: Task | null = null;
  private readers: Task[] = [];

  read(task: Task, usesResult = false): void {
    this.writer?.precedes(task, usesResult ? this.writer.readers : this.writer.followers);
    this.readers.push(task);
  }

  write(task: Task): void {
    this.writer?.precedes(task);
    for (const reader of this.readers) reader.precedes(task);
    this.writer = task;
    this.readers = [];
  }
}

function linkTasks(tasks: Task[], isFlagRead: Uint8Array): void {
  const registers = new Map<Reg, Resource>();
  const resourceOf = (reg: Reg): Resource => registers.get(reg) ?? registers.set(reg, new Resource()).get(reg)!;
  const spaces = { global: new Resource(), shared: new Resource(), scratch: new Resource() };
  // Flags keep their order, because there are so few that any overlap would spill one.
  const flags = new Resource();

  for (const task of tasks) {
    const { inst } = task;
    const read = (reg: Reg | null): void => {
      if (reg) resourceOf(reg).read(task, true);
      if (reg?.kind === 'flag') flags.read(task);
    };
    const write = (reg: Reg | null): void => {
      if (reg) resourceOf(reg).write(task);
      if (reg?.kind === 'flag' && isFlagRead[reg.id]) flags.write(task);
    };
    read(inst.flagIn);
    for (const { reg } of inst.srcs) read(reg);
    write(inst.dst.reg);
    write(inst.flagOut);

    const { message, ordering } = inst;
    if ((message?.kind === 'load' || message?.kind === 'store') && ordering !== 'volatile') {
      if (message.space === 'state' || ordering === 'constant') continue;
      spaces[message.space === 'surface' ? 'global' : message.space][message.kind === 'load' ? 'read' : 'write'](task);
    } else if (inst.hasEffect) for (const space of Object.values(spaces)) space.write(task);
  }
  for (let i = tasks.length - 1; i >= 0; i--) {
    const task = tasks[i];
    for (const { urgency } of task.readers) task.urgency = Math.max(task.urgency, urgency + task.latency);
    for (const { urgency } of task.followers) task.urgency = Math.max(task.urgency, urgency);
  }
}

/** `pressure` is that of the original order, from the first task on. */
function order(tasks: Task[], pressure: Int32Array, budgetDwords: number): Inst[] {
  const sizeOf = ({ inst: { dst } }: Task): number => (dst.reg ? dst.reg.sizeDwords : 0);
  const ordered: Inst[] = [];
  let now = 0;
  let borrowed = 0;
  for (let oldest = 0; oldest < tasks.length; ) {
    let best = tasks[oldest];
    let peak = 0;
    for (let i = oldest + 1, end = Math.min(tasks.length, oldest + WINDOW); i < end; i++) {
      const task = tasks[i];
      peak = Math.max(peak, pressure[2 * i - 2], pressure[2 * i - 1]);
      if (task.placed || task.blockers > 0) continue;
      if (peak + borrowed + sizeOf(task) > budgetDwords) break;
      const lead = Math.max(best.readyAt, now) - Math.max(task.readyAt, now);
      if (lead > 0 || (lead === 0 && task.urgency > best.urgency)) best = task;
    }

    best.placed = true;
    ordered.push(best.inst);
    now = Math.max(now, best.readyAt) + ISSUE_CYCLES;
    for (const reader of best.readers) {
      reader.blockers--;
      reader.readyAt = Math.max(reader.readyAt, now + best.latency);
    }
    for (const follower of best.followers) follower.blockers--;
    borrowed += sizeOf(best);
    while (tasks[oldest]?.placed) borrowed -= sizeOf(tasks[oldest++]);
  }
  return ordered;
}

const staysLast = ({ op, message }: Inst): boolean => op === 'branch' || message?.kind === 'end';

export function optSchedule(program: Program): void {
  const liveness = analyzeLiveness(program);
  const pressure = measurePressure(program, liveness);
  const budgetDwords = (program.target.grfCount - SPARE_GRFS) * program.target.grfDwords;
  const isFlagRead = new Uint8Array(program.regs.length);
  program.forEachInst(({ flagIn, srcs }) => {
    if (flagIn) isFlagRead[flagIn.id] = 1;
    for (const { reg } of srcs) if (reg?.kind === 'flag') isFlagRead[reg.id] = 1;
  });

  // The first block stays as it is: its `define`s stand for what the hardware wrote before any instruction ran.
  for (const block of program.blocks.slice(1)) {
    if (block.insts.length < 3) continue;
    const last = staysLast(block.insts.at(-1)!) ? block.insts.splice(-1) : [];
    const tasks = block.insts.map((inst) => new Task(inst));
    linkTasks(tasks, isFlagRead);
    block.insts = order(tasks, pressure.subarray(2 * liveness.blockStarts[block.index]), budgetDwords).concat(last);
  }
}
