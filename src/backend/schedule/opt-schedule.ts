/**
 * List scheduling within blocks. An instruction may overtake others, from a window behind the oldest one that has not
 * been placed, if the rest could then still follow in their order without passing the budget of registers. So no order
 * is worse for allocation than the budget or the original, and the time is linear.
 */

import { type Liveness, measurePressure, peakPressure } from '../analyze/analyze-liveness.ts';
import type { Inst, Program } from '../ir/ir.ts';
import { tightDwords } from './costs.ts';
import { type Task, TaskMaker } from './tasks.ts';

const WINDOW = 128;
/** What a careful order leaves free, beyond what a bold one does. */
const CAREFUL_GRFS = 18;
/** With this many times the pressure that the registers hold, no order is going to fit. */
const HOPELESS_FACTOR = 1.5;

class Scheduler {
  private readonly tasks: Task[];
  /** By task: the dwords in use there, if the tasks that are left keep their order. */
  private readonly pressure: Int32Array;
  private readonly budgetDwords: number;
  private oldest = 0;
  private now = 0;
  reached = 0;

  constructor(tasks: Task[], pressure: Int32Array, budgetDwords: number) {
    this.tasks = tasks;
    this.pressure = Int32Array.from(tasks, (_, i) => Math.max(pressure[2 * i], pressure[2 * i + 1]));
    this.budgetDwords = budgetDwords;
  }

  /** One that frees registers if they will run short. Otherwise, of those that can start soonest, the most urgent. */
  private choose(): Task {
    const { tasks, pressure, oldest, now } = this;
    let best = tasks[oldest];
    let peak = pressure[oldest];
    for (let i = oldest + 1, end = Math.min(tasks.length, oldest + WINDOW); i < end; i++) {
      const task = tasks[i];
      if (task.placed) continue;
      if (task.blockers === 0) {
        if (peak > this.budgetDwords && task.relief > task.growth) return task;
        const lead = Math.max(best.readyAt, now) - Math.max(task.readyAt, now);
        const isBetter = lead > 0 || (lead === 0 && task.urgency > best.urgency);
        if (isBetter && task.growth - task.relief <= Math.max(0, this.budgetDwords - peak)) best = task;
      }
      if (pressure[i] > peak) peak = pressure[i];
    }
    return best;
  }

  private addPressure(first: number, end: number, dwords: number): void {
    for (let i = first; i < end; i++) this.pressure[i] += dwords;
  }

  private place(task: Task): void {
    const grows = task.growth > task.relief;
    task.placed = true;
    this.addPressure(this.oldest, task.index, task.growth);
    for (const { readers, sizeDwords } of task.lastUses) {
      const at = readers.indexOf(task);
      readers.splice(at, 1);
      if (at === readers.length)
        this.addPressure(at ? readers[at - 1].index + 1 : this.oldest, task.index, -sizeDwords);
    }
    if (grows) for (let i = this.oldest; i < task.index; i++) this.reached = Math.max(this.reached, this.pressure[i]);
    this.now = Math.max(this.now, task.readyAt) + task.issue;
    for (const reader of task.readers) {
      reader.blockers--;
      reader.readyAt = Math.max(reader.readyAt, this.now + task.latency);
    }
    for (const follower of task.followers) follower.blockers--;
    while (this.tasks[this.oldest]?.placed) this.oldest++;
  }

  order(): Inst[] {
    return this.tasks.map(() => {
      const task = this.choose();
      this.place(task);
      return task.inst;
    });
  }
}

/** Returns the most dwords that are in use where an instruction has overtaken others and added to them. */
function scheduleBlocks(program: Program, liveness: Liveness, budgetDwords: number): number {
  const pressure = measurePressure(program, liveness);
  const maker = new TaskMaker(program, liveness);
  let reached = 0;
  // The first block stays as it is: its `define`s stand for what the hardware wrote before any instruction ran.
  for (const block of program.blocks.slice(1)) {
    const { insts } = block;
    if (insts.length < 3) continue;
    const start = 2 * liveness.blockStarts[block.index];
    const tasks = maker.tasksOf(block);
    const scheduler = new Scheduler(tasks, pressure.subarray(start), budgetDwords);
    block.insts = scheduler.order().concat(insts.slice(tasks.length));
    reached = Math.max(reached, scheduler.reached);
  }
  return reached;
}

/** `fits` tries to assign registers. If a bold order does not pass that, a careful one takes its place. */
export function optSchedule(program: Program, liveness: Liveness, fits: (program: Program) => boolean): void {
  const { blocks, target } = program;
  const bold = tightDwords(program);
  const careful = bold - CAREFUL_GRFS * target.grfDwords;
  const original = blocks.map(({ insts }) => insts);
  if (peakPressure(program, liveness) <= HOPELESS_FACTOR * bold) {
    if (scheduleBlocks(program, liveness, bold) <= careful || fits(program)) return;
    for (const block of blocks) block.insts = original[block.index];
  }
  scheduleBlocks(program, liveness, careful);
}
