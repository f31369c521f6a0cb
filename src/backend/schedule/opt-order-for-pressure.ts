/**
 * Reorders the blocks that need more registers than there are. Whatever adds nothing to the pressure goes as soon as it
 * can, and what only adds to it, such as a load, waits until something needs it. A tile of a matrix product is then
 * used up before the next one is loaded. A block keeps its order unless the new one is better.
 */

import { type Liveness, measurePressure } from '../analyze/analyze-liveness.ts';
import type { Inst, Program } from '../ir/ir.ts';
import { tightDwords } from './costs.ts';
import { type Task, TaskMaker } from './tasks.ts';

const onlyAdds = ({ growth, lastUses, readers }: Task): boolean =>
  readers.length > 0 && growth > lastUses.reduce((dwords, { sizeDwords }) => dwords + sizeDwords, 0);

class ThriftyOrder {
  readonly insts: Inst[] = [];
  /** In dwords, above the pressure at the start of the block. */
  peak = 0;
  private dwords = 0;
  private readonly blockersOf: Task[][];

  constructor(tasks: Task[]) {
    this.blockersOf = tasks.map(() => []);
    for (const task of tasks.toReversed()) {
      for (const later of [...task.readers, ...task.followers]) this.blockersOf[later.index].push(task);
    }
    for (const task of tasks) if (!onlyAdds(task)) this.demand(task);
  }

  private demand(wanted: Task): void {
    for (const stack = [wanted]; stack.length > 0; ) {
      const task = stack[stack.length - 1];
      if (!task.placed && task.blockers > 0) stack.push(this.blockersOf[task.index].pop()!);
      else this.placeWithFreeOnes(stack.pop()!);
    }
  }

  private placeWithFreeOnes(first: Task): void {
    const candidates = [first];
    for (const task of candidates) {
      const { growth, relief } = task;
      if (task.placed || task.blockers > 0 || (task !== first && growth > relief)) continue;
      task.placed = true;
      this.insts.push(task.inst);
      this.dwords += growth - relief;
      this.peak = Math.max(this.peak, this.dwords);
      for (const { readers } of task.lastUses) {
        readers.splice(readers.indexOf(task), 1);
        if (readers.length === 1) candidates.push(readers[0]);
      }
      for (const later of [...task.readers, ...task.followers]) if (--later.blockers === 0) candidates.push(later);
    }
  }
}

export function optOrderForPressure(program: Program, liveness: Liveness): boolean {
  const pressure = measurePressure(program, liveness);
  const maker = new TaskMaker(program, liveness);
  let changed = false;
  for (const block of program.blocks.slice(1)) {
    const [start, end] = [0, 1].map((next) => 2 * liveness.blockStarts[block.index + next]);
    const peak = pressure.subarray(start, end).reduce((most, dwords) => Math.max(most, dwords), 0);
    if (peak <= tightDwords(program)) continue;
    const tasks = maker.tasksOf(block);
    const order = new ThriftyOrder(tasks);
    if (pressure[start] + order.peak >= peak) continue;
    block.insts = order.insts.concat(block.insts.slice(tasks.length));
    changed = true;
  }
  return changed;
}
