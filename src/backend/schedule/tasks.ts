/** The instructions of a block, with what each must wait for and what it does to register pressure. */

import type { Liveness } from '../analyze/analyze-liveness.ts';
import { covers, type LiveRange } from '../analyze/live-range.ts';
import type { Block, Inst, Program, Reg } from '../ir/ir.ts';
import { issueCycles, resultCycles } from './costs.ts';

/** What a register holds from one write to the next, if it is dead after its last reader in the block. */
export interface Value {
  readonly sizeDwords: number;
  /** Those that have not been placed, in order. */
  readonly readers: Task[];
}

export class Task {
  readonly inst: Inst;
  /** Its place in the block's present order. */
  readonly index: number;
  readonly issue: number;
  readonly latency: number;
  /** Those that read its result, and those that only have to come later. */
  readonly readers: Task[] = [];
  readonly followers: Task[] = [];
  readonly lastUses: Value[] = [];
  /** The dwords that it brings to life. */
  growth = 0;
  blockers = 0;
  readyAt = 0;
  /** Cycles along the longest chain of results that starts here. */
  urgency = 0;
  placed = false;

  constructor(inst: Inst, index: number, program: Program) {
    this.inst = inst;
    this.index = index;
    this.issue = issueCycles(inst, program);
    this.latency = resultCycles(inst, program);
  }

  precedes(later: Task, list: Task[] = this.followers): void {
    if (later === this) return;
    list.push(later);
    later.blockers++;
  }

  /** The dwords that would die if it were placed now. */
  get relief(): number {
    let dwords = 0;
    for (const { readers, sizeDwords } of this.lastUses) if (readers.length === 1) dwords += sizeDwords;
    return dwords;
  }
}

/** Something that writes must wait their turn for: a register, a memory space, or a place for a flag. */
class Resource {
  writer: Task | null = null;
  readers: Task[] = [];

  read(task: Task, usesResult = false): void {
    if (this.readers.at(-1) === task) return;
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

/** `start` is the position of the first task in `ranges`. `resources` is by register id, and is left empty again. */
function linkRegisters(tasks: Task[], ranges: LiveRange[], start: number, resources: (Resource | null)[]): void {
  const seen: Reg[] = [];
  const resourceOf = (reg: Reg): Resource => {
    if (!resources[reg.id]) seen.push(reg);
    resources[reg.id] ??= new Resource();
    return resources[reg.id]!;
  };
  const endValue = ({ readers }: Resource, { id, sizeDwords }: Reg): void => {
    const after = readers.length && start + 2 * readers[readers.length - 1].index + 2;
    if (!after || !sizeDwords || covers(ranges[id], after)) return;
    // The resource is about to be written, or forgotten, and so gives up its list.
    const value = { sizeDwords, readers };
    for (const reader of readers) reader.lastUses.push(value);
  };
  const write = (task: Task, reg: Reg): void => {
    const isNew = !resources[reg.id];
    const resource = resourceOf(reg);
    if (resource.readers.at(-1) !== task && (isNew || reg.isSimple)) task.growth += reg.sizeDwords;
    endValue(resource, reg);
    resource.write(task);
  };
  for (const task of tasks) {
    const { flagIn, srcs, dst, flagOut } = task.inst;
    if (flagIn) resourceOf(flagIn).read(task, true);
    for (const { reg } of srcs) if (reg) resourceOf(reg).read(task, true);
    if (dst.reg) write(task, dst.reg);
    if (flagOut) write(task, flagOut);
  }
  for (const reg of seen) {
    endValue(resources[reg.id]!, reg);
    resources[reg.id] = null;
  }
}

/** Lets only as many flags overlap as the hardware has, since one more would be saved and restored. */
function linkFlags(tasks: Task[], { simd, target }: Program, isFlagRead: Uint8Array): void {
  // A comparison sets a flag even if nothing reads it.
  const needsSpare = tasks.some(({ inst: { flagOut } }) => flagOut && !isFlagRead[flagOut.id]);
  const count = target.flagWords / (simd === 32 ? 2 : 1) - Number(needsSpare);
  const places = Array.from({ length: count }, () => new Resource());
  const placeOf = new Map<Reg, Resource>();
  let turn = 0;
  const take = (flag: Reg): Resource => placeOf.get(flag) ?? placeOf.set(flag, places[turn++ % count]).get(flag)!;
  for (const task of tasks) {
    const { flagIn, srcs, dst, flagOut } = task.inst;
    if (flagIn) take(flagIn).read(task);
    for (const { reg } of srcs) if (reg?.kind === 'flag') take(reg).read(task);
    const written = dst.reg?.kind === 'flag' ? dst.reg : flagOut;
    if (!written || !isFlagRead[written.id]) continue;
    if (flagIn) placeOf.set(written, take(flagIn));
    take(written).write(task);
  }
}

function linkMemory(tasks: Task[]): void {
  const spaces = { global: new Resource(), shared: new Resource(), scratch: new Resource() };
  for (const task of tasks) {
    const { message, ordering, hasEffect } = task.inst;
    if ((message?.kind === 'load' || message?.kind === 'store') && ordering !== 'volatile') {
      if (message.space === 'state' || ordering === 'constant') continue;
      spaces[message.space === 'surface' ? 'global' : message.space][message.kind === 'load' ? 'read' : 'write'](task);
    } else if (hasEffect) for (const space of Object.values(spaces)) space.write(task);
  }
}

const staysLast = ({ op, message }: Inst): boolean => op === 'branch' || message?.kind === 'end';

export class TaskMaker {
  private readonly program: Program;
  private readonly liveness: Liveness;
  private readonly isFlagRead: Uint8Array;
  private readonly resources: (Resource | null)[];

  constructor(program: Program, liveness: Liveness) {
    this.program = program;
    this.liveness = liveness;
    this.resources = new Array(program.regs.length).fill(null);
    this.isFlagRead = new Uint8Array(program.regs.length);
    program.forEachInst(({ flagIn, srcs }) => {
      if (flagIn) this.isFlagRead[flagIn.id] = 1;
      for (const { reg } of srcs) if (reg?.kind === 'flag') this.isFlagRead[reg.id] = 1;
    });
  }

  /** Leaves out an instruction that must stay last. */
  tasksOf({ insts, index }: Block): Task[] {
    const movable = staysLast(insts[insts.length - 1]) ? insts.slice(0, -1) : insts;
    const tasks = movable.map((inst, i) => new Task(inst, i, this.program));
    linkRegisters(tasks, this.liveness.ranges, 2 * this.liveness.blockStarts[index], this.resources);
    linkFlags(tasks, this.program, this.isFlagRead);
    linkMemory(tasks);
    for (let i = tasks.length - 1; i >= 0; i--) {
      const task = tasks[i];
      let rest = task.latency;
      for (const { urgency } of task.readers) rest = Math.max(rest, urgency + task.latency);
      for (const { urgency } of task.followers) rest = Math.max(rest, urgency);
      task.urgency = rest + task.issue;
    }
    return tasks;
  }
}
