/** Runs the work-groups of a launch one after another, and the threads of each by turns. */

import { GRF_BYTES } from '../hardware/isa/operand.ts';
import type { ProgData } from '../kernel/kernel.ts';
import type { Geometry } from '../launch/geometry.ts';
import { alignUp } from '../support/align-up.ts';
import { SimulationError } from './errors.ts';
import { lowBits } from './flags.ts';
import { type AddressMap, Region } from './memory.ts';
import type { LoadedProgram } from './program.ts';
import type { PushData } from './push-data.ts';
import { junkBytes, seededRandom } from './random.ts';
import { CR0_DWORD, I32, PLACE, U8 } from './registers.ts';
import type { ResolvedRunOptions } from './run-options.ts';
import { type Group, Thread } from './thread.ts';

export interface Statistics {
  /** The width of the program that ran. */
  simd: number;
  threads: number;
  instructions: number;
  sends: number;
  /** A model of cost; docs/simulator.md defines it. */
  slots: number;
}

/** Long enough that switching costs nothing, and finite, so that a thread may spin on another. */
const TURN_INSTRUCTIONS = 20_000;
/** Work-groups are shuffled among this many neighbours. */
const SHUFFLED_GROUPS = 65_536;
const PUSH_ADDRESS = 0x1234_5640;
const BARRIER_ID = 0x15;
const SCRATCH_BASE = 0x4000_0000;

export class Scheduler {
  private readonly program: LoadedProgram;
  private readonly progData: ProgData;
  private readonly geometry: Geometry;
  private readonly maxInstructions: number;
  private readonly group: Group;
  private readonly threads: Thread[];
  /** What every thread starts with, apart from its ids. */
  private readonly initialRegisters: Uint8Array;
  private readonly sharedJunk: Uint8Array;
  private readonly scratchJunk: Uint8Array;
  private readonly groupId = [0, 0, 0];
  /** The thread whose registers are live. */
  private current: Thread | undefined = undefined;

  constructor(
    program: LoadedProgram,
    progData: ProgData,
    geometry: Geometry,
    push: PushData,
    global: AddressMap,
    options: ResolvedRunOptions,
  ) {
    const { target } = program;
    const { simd, groupSize } = geometry;
    const threadCount = Math.ceil(groupSize / simd);
    // Indirect data is allocated in 64-byte units.
    const state = new Uint8Array(alignUp(push.bytes.length, 64));
    state.set(push.bytes);
    this.program = program;
    this.progData = progData;
    this.geometry = geometry;
    this.maxInstructions = options.maxInstructions;
    this.sharedJunk = junkBytes(push.sharedBytes);
    this.scratchJunk = junkBytes(progData.totalScratch);
    this.group = {
      target,
      simd,
      threadCount,
      global,
      shared: new Region('shared memory', new Uint8Array(push.sharedBytes)),
      state: new Region('the push data', state, PUSH_ADDRESS, false),
      random: options.seed === undefined ? undefined : seededRandom(options.seed),
      inexactMath: options.inexactMath,
      strictBounds: options.strictBounds,
      barrierDword: target.countsBarrierThreads ? threadCount * 0x0101_0000 : BARRIER_ID << 24,
      barrierSignals: 0,
      instructions: 0,
      sends: 0,
      slots: 0,
    };
    this.threads = Array.from({ length: threadCount }, (_, index) => {
      const scratch = new Region('scratch', new Uint8Array(progData.totalScratch), SCRATCH_BASE + (index << 21));
      return new Thread(this.group, index, lowBits(Math.min(groupSize - index * simd, simd)), scratch);
    });
    this.initialRegisters = this.buildInitialRegisters(state);
  }

  run(): Statistics {
    const [countX, countY, countZ] = this.geometry.groupCounts;
    const total = countX * countY * countZ;
    let order: Uint32Array | undefined;
    for (let i = 0; i < total; i++) {
      const within = i % SHUFFLED_GROUPS;
      if (within === 0 && this.group.random) order = this.shuffled(Math.min(total - i, SHUFFLED_GROUPS));
      const linearId = order ? i - within + order[within] : i;
      this.groupId[0] = linearId % countX;
      this.groupId[1] = Math.floor(linearId / countX) % countY;
      this.groupId[2] = Math.floor(linearId / countX / countY);
      this.runGroup();
    }
    const { simd, threadCount, instructions, sends, slots } = this.group;
    return { simd, threads: total * threadCount, instructions, sends, slots };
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

  private buildInitialRegisters(push: Uint8Array): Uint8Array {
    const { target, threadCount } = this.group;
    const { totalScratch, push: blocks } = this.progData;
    const bytes = junkBytes(PLACE.null);
    const dwords = new Int32Array(bytes.buffer);
    dwords[CR0_DWORD] = 0;
    dwords[3] = (dwords[3] & ~15) | Math.max(Math.ceil(Math.log2(totalScratch / 1024)), 0);
    if (target.pushesRegisters) {
      dwords[2] = (dwords[2] & ~0x7f00_0000) | (BARRIER_ID << 24);
      bytes.set(push.subarray(0, (blocks.crossThread.regs + blocks.perThread.regs) * GRF_BYTES), GRF_BYTES);
    } else {
      dwords[0] = (dwords[0] & 63) | PUSH_ADDRESS;
      dwords[2] = (dwords[2] & 0x00ff_ff00) | (threadCount << 24);
    }
    return bytes;
  }

  private startThread(thread: Thread): void {
    const { groupId, progData } = this;
    U8.set(this.initialRegisters);
    I32[1] = groupId[0];
    I32[6] = groupId[1];
    I32[7] = groupId[2];
    I32[5] = (I32[5] & 0x3ff) | thread.scratch.start;
    if (!this.group.target.pushesRegisters) I32[2] |= thread.index;
    else if (progData.push.perThread.regs > 0) I32[GRF_BYTES / 4 + progData.nrParams - 1] = thread.index;
    I32[PLACE.state / 4 + 2] = I32[PLACE.state / 4 + 3] = thread.dispatchMask;
    if (progData.totalScratch > 0) thread.scratch.bytes.set(this.scratchJunk);
    thread.start();
  }

  private switchTo(thread: Thread): void {
    const { current } = this;
    if (current === thread && thread.status !== 'new') return;
    if (current && current.status !== 'ended' && current.status !== 'new') {
      current.savedRegisters.set(U8.subarray(0, PLACE.null));
    }
    if (thread.status === 'new') this.startThread(thread);
    else U8.set(thread.savedRegisters);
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
      if (thread.status === 'ended') live--;
      else if (group.instructions > limit) {
        const reason = `runaway loop: the work-group has run ${this.maxInstructions} instructions (maxInstructions)`;
        throw this.fault(reason, thread, thread.next);
      }
    }
  }

  private runTurn(thread: Thread, budget: number): void {
    const { program, group } = this;
    const { steps } = program;
    this.switchTo(thread);
    thread.status = 'running';
    let index = thread.next;
    let executed = 0;
    let slots = 0;
    try {
      for (; executed < budget && thread.status === 'running'; executed++) {
        index = thread.next++;
        if (index === thread.rejoinAt) thread.rejoin();
        const step = steps[index] ?? program.prepare(index);
        step.run(thread);
        slots += step.slots;
      }
    } catch (error) {
      throw error instanceof SimulationError ? this.fault(error.message, thread, index) : error;
    }
    group.instructions += executed;
    group.slots += slots;
  }

  private stuckAtBarrier(waiting: number): SimulationError {
    const thread = this.threads.find(({ status }) => status === 'atBarrier')!;
    const reason = `the barrier cannot complete: ${waiting} of ${this.threads.length} threads wait for signals that none can send`;
    return this.fault(reason, thread, thread.next - 1);
  }

  private fault(reason: string, thread: Thread, index: number): SimulationError {
    return new SimulationError(
      `${reason}\n  at ${this.program.describe(index)}\n  in thread ${thread.index} of work-group (${this.groupId.join(', ')})`,
    );
  }
}
