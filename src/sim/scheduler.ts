/** Runs the work-groups of a launch one after another, and the threads of each by turns. */

import type { Target } from '../hardware/targets.ts';
import type { LineTable } from '../kernel/debug-info.ts';
import { itemCount } from '../launch/geometry.ts';
import { type ResolvedRunOptions, type RunOptions, resolveRunOptions } from '../launch/run-options.ts';
import type { GpuMemory, Walker } from '../launch/walker.ts';
import { positionAt } from './debug-info.ts';
import { type FaultKind, formatPlace, SimulationError } from './errors.ts';
import { lowBits } from './flags.ts';
import type { GeneratedRun } from './generate/generated-run.ts';
import { GlobalMemory, Region } from './memory.ts';
import { lowestLane } from './messages/performer.ts';
import { Surfaces } from './messages/surfaces.ts';
import type { Profiler } from './profiler.ts';
import { type LoadedProgram, loadProgram } from './program.ts';
import { junkBytes, seededRandom } from './random.ts';
import type { RegisterCopy } from './register-copy.ts';
import { type Group, Thread } from './thread.ts';
import { barrierDwordOf, initialRegisters, scratchOf, setGroupId } from './thread-start.ts';
import { Watch } from './watch.ts';

export interface Counts {
  threads: number;
  instructions: number;
  sends: number;
  /** Two models of cost, which docs/simulator.md defines: with all latency hidden, and with none. */
  slots: number;
  cycles: number;
}

/** What a kernel that was compiled with `debug` adds to a run. */
export interface Instruments {
  readonly lines?: LineTable | undefined;
  readonly profiler?: Profiler | undefined;
  /** The global id of a lane of the running group. */
  workItemAt?(thread: number, lane: number): number[] | undefined;
}

/** Long enough that switching costs nothing, and finite, so that a thread may spin on another. */
const TURN_INSTRUCTIONS = 20_000;
/** Work-groups are shuffled among this many neighbours. */
const SHUFFLED_GROUPS = 65_536;

/** Generated code only pays once V8 has optimised it. */
const HOT_RUNS = { always: 0, hot: 300, never: Infinity };

const groupCountsOf = ({ firstGroup, endGroup }: Walker): number[] =>
  endGroup.map((end, axis) => Math.max(end - firstGroup[axis], 0));

/** Does what a GPU does with walkers. This is the whole simulator for whoever plays the driver's part. */
export function runWalkers(
  target: Target,
  walkers: readonly Walker[],
  memory: GpuMemory,
  given: RunOptions = {},
  instruments: Instruments = {},
): Counts {
  const options = resolveRunOptions(given);
  const watch = new Watch(
    options,
    walkers.reduce((sum, walker) => sum + itemCount(groupCountsOf(walker)), 0),
  );
  const total: Counts = { threads: 0, instructions: 0, sends: 0, slots: 0, cycles: 0 };
  for (const walker of walkers) {
    const counts = new Scheduler(target, walker, memory, options, watch, instruments).run();
    for (const key of Object.keys(total) as (keyof Counts)[]) total[key] += counts[key];
  }
  return total;
}

class Scheduler {
  private readonly program: LoadedProgram;
  private readonly walker: Walker;
  private readonly maxInstructions: number;
  private readonly hotRuns: number;
  private readonly watch: Watch;
  private readonly instruments: Instruments;
  /** The count of instructions at which to look at the watch. */
  private nextLook = 0;
  private readonly group: Group;
  private readonly threads: Thread[];
  /** What each thread starts with, apart from its group's id. */
  private readonly initialRegisters: RegisterCopy[];
  private readonly sharedJunk: Uint8Array;
  private readonly scratchJunk: Uint8Array;
  private readonly groupId = [0, 0, 0];
  /** The thread whose registers are live. */
  private current: Thread | undefined = undefined;

  constructor(
    target: Target,
    walker: Walker,
    memory: GpuMemory,
    options: ResolvedRunOptions,
    watch: Watch,
    instruments: Instruments,
  ) {
    const { simd, threadsPerGroup: threadCount, indirectData } = walker;
    const global = new GlobalMemory(memory);
    this.program = loadProgram(walker.code, walker.entry, target);
    this.walker = walker;
    this.maxInstructions = options.maxInstructions;
    this.hotRuns = HOT_RUNS[options.generateCode];
    this.watch = watch;
    this.instruments = instruments;
    this.sharedJunk = junkBytes(walker.sharedBytes);
    this.scratchJunk = junkBytes(walker.scratch.bytesPerThread);
    this.group = {
      target,
      simd,
      threadCount,
      global,
      surfaces: new Surfaces(global, walker.heaps),
      shared: new Region('shared memory', new Uint8Array(walker.sharedBytes)),
      state: new Region('the push data', indirectData.bytes, indirectData.offset, false),
      random: options.seed === undefined ? undefined : seededRandom(options.seed),
      takesShortCuts: options.generateCode !== 'never' && !instruments.profiler,
      profiler: instruments.profiler,
      inexactMath: options.inexactMath,
      strictBounds: options.strictBounds,
      barrierDword: barrierDwordOf(walker, target),
      barrierSignals: 0,
      instructions: 0,
    };
    this.threads = Array.from({ length: threadCount }, (_, index) => {
      const mask = lowBits(simd) & (index === threadCount - 1 ? walker.lastThreadMask : -1);
      return new Thread(this.group, index, mask, scratchOf(walker, index, target), this.program.scoreboardStates);
    });
    this.initialRegisters = this.threads.map((thread) => initialRegisters(walker, thread));
  }

  run(): Counts {
    const { firstGroup } = this.walker;
    const [countX, countY, countZ] = groupCountsOf(this.walker);
    const total = countX * countY * countZ;
    let order: Uint32Array | undefined;
    for (let i = 0; i < total; i++) {
      const within = i % SHUFFLED_GROUPS;
      if (within === 0 && this.group.random) order = this.shuffled(Math.min(total - i, SHUFFLED_GROUPS));
      const linearId = order ? i - within + order[within] : i;
      this.groupId[0] = firstGroup[0] + (linearId % countX);
      this.groupId[1] = firstGroup[1] + (Math.floor(linearId / countX) % countY);
      this.groupId[2] = firstGroup[2] + Math.floor(linearId / countX / countY);
      this.runGroup();
      this.watch.finishedGroups++;
    }
    const { threadCount, instructions } = this.group;
    const sum = (count: 'sends' | 'slots' | 'cycles') =>
      this.threads.reduce((all, { scoreboard }) => all + scoreboard[count], 0);
    return {
      threads: total * threadCount,
      instructions,
      sends: sum('sends'),
      slots: sum('slots'),
      cycles: sum('cycles'),
    };
  }

  private shuffled(length: number): Uint32Array {
    const order = new Uint32Array(length);
    for (let i = 0; i < length; i++) {
      const other = this.group.random!(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }

  private startThread(thread: Thread): void {
    this.initialRegisters[thread.index].restore();
    setGroupId(this.groupId);
    if (this.scratchJunk.length > 0) thread.scratch.bytes.set(this.scratchJunk);
    thread.start();
  }

  private saveRegisters(): void {
    const { current } = this;
    if (current && current.status !== 'ended' && current.status !== 'new') current.savedRegisters.save();
    this.current = undefined;
  }

  /** The registers are saved first, since the caller's function may start a launch of its own. */
  private lookAtWatch(thread: Thread): void {
    this.saveRegisters();
    this.nextLook = this.group.instructions + TURN_INSTRUCTIONS;
    const reason = this.watch.look();
    if (reason) throw this.fault(reason, 'timeout', thread, thread.next);
  }

  private switchTo(thread: Thread): void {
    if (this.current === thread && thread.status !== 'new') return;
    this.saveRegisters();
    if (thread.status === 'new') this.startThread(thread);
    else thread.savedRegisters.restore();
    this.current = thread;
  }

  private canRun(thread: Thread): boolean {
    if (thread.status !== 'atBarrier') return thread.status !== 'ended';
    const needed = thread.barriersSignalled * this.group.threadCount;
    return needed > 0 && this.group.barrierSignals >= needed;
  }

  private runGroup(): void {
    const { group, threads } = this;
    const { random } = group;
    const limit = group.instructions + this.maxInstructions;
    group.barrierSignals = 0;
    if (this.sharedJunk.length > 0) group.shared.bytes.set(this.sharedJunk);
    for (const thread of threads) thread.status = 'new';
    for (let live = threads.length, at = 0, idle = 0; live > 0; at = (at + 1) % threads.length) {
      const thread = threads[at];
      if (!this.canRun(thread)) {
        if (++idle > threads.length) throw this.stuckAtBarrier(live);
        continue;
      }
      idle = 0;
      if (random?.(2)) continue;
      this.runTurn(thread, random ? 1 + random(1 << random(10)) : TURN_INSTRUCTIONS);
      if (group.instructions >= this.nextLook) this.lookAtWatch(thread);
      if (thread.status === 'ended') live--;
      else if (group.instructions > limit) {
        const reason = `runaway loop: the work-group has run ${this.maxInstructions} instructions (maxInstructions)`;
        throw this.fault(reason, 'runaway', thread, thread.next);
      }
    }
  }

  private runTurn(thread: Thread, budget: number): void {
    const { program, group, hotRuns } = this;
    const { steps, runs, heat } = program;
    const { profiler } = group;
    this.switchTo(thread);
    thread.status = 'running';
    let index = thread.next;
    let run: GeneratedRun | undefined;
    let executed = 0;
    try {
      while (executed < budget && thread.status === 'running') {
        index = thread.next++;
        if (index === thread.rejoinAt) thread.rejoin();
        if (heat[index] >= 0 && heat[index]++ >= hotRuns) program.generate(index);
        run = group.takesShortCuts && runs[index]?.suits(thread) ? runs[index] : undefined;
        if (profiler) profiler.run(steps[index] ?? program.prepare(index), thread);
        else if (!run) (steps[index] ?? program.prepare(index)).run(thread);
        executed += run ? run.run(thread) : 1;
      }
    } catch (error) {
      if (!(error instanceof SimulationError) || error.places.length > 0) throw error;
      throw this.fault(error.message, error.kind, thread, run ? thread.next - 1 : index);
    }
    group.instructions += executed;
  }

  private stuckAtBarrier(waiting: number): SimulationError {
    const thread = this.threads.find(({ status }) => status === 'atBarrier')!;
    const reason = `the barrier cannot complete: ${waiting} of ${this.threads.length} threads wait for signals that none can send`;
    return this.fault(reason, 'barrier-divergence', thread, thread.next - 1);
  }

  private fault(reason: string, kind: FaultKind, thread: Thread, index: number): SimulationError {
    const { lines, workItemAt } = this.instruments;
    const position = lines && positionAt(lines, this.program.offsetOf(index));
    const workItem = workItemAt?.(thread.index, lowestLane(thread.activeLanes));
    const places = position ? [{ ...position, action: 'stopped', ...(workItem && { workItem }), callers: [] }] : [];
    const inCode = `\n  at ${this.program.describe(index)}\n  in thread ${thread.index} of work-group (${this.groupId.join(', ')})`;
    return new SimulationError(reason + places.map(formatPlace).join('') + inCode, kind, places);
  }
}
