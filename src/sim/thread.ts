import { type Footprints, footprintsOf } from '../hardware/isa/footprint.ts';
import type { Instruction } from '../hardware/isa/instruction.ts';
import type { Target } from '../hardware/targets.ts';
import { SimulationError } from './errors.ts';
import { lowBits, predicateMask } from './flags.ts';
import type { GlobalMemory, Region } from './memory.ts';
import type { Surfaces } from './messages/surfaces.ts';
import type { Profiler } from './profiler.ts';
import type { Random } from './random.ts';
import { RegisterCopy } from './register-copy.ts';
import { RegisterAccess } from './scoreboard/register-access.ts';
import { JUMP, Scoreboard, type ScoreboardStates } from './scoreboard/scoreboard.ts';
import { type Timing, timingOf } from './scoreboard/timing.ts';

/** What the threads of the running work-group share. */
export interface Group {
  readonly target: Target;
  readonly simd: number;
  readonly threadCount: number;
  readonly global: GlobalMemory;
  readonly surfaces: Surfaces;
  readonly shared: Region;
  readonly state: Region;
  /** Present when the launch has a seed, and so wants the orders that hardware may choose. */
  readonly random: Random | undefined;
  /** Otherwise only the interpreter runs. */
  readonly takesShortCuts: boolean;
  readonly profiler: Profiler | undefined;
  readonly inexactMath: boolean;
  readonly strictBounds: boolean;
  /** The dword that a barrier message must carry, if the group was given a barrier. */
  readonly barrierDword: number | undefined;
  /** How many barrier messages the threads have sent in all. */
  barrierSignals: number;
  instructions: number;
}

/** A memory message that has been sent and not yet performed. */
export interface DelayedMessage {
  readonly sharedMemory: boolean;
  /** The token that waits for its response; 0 when it has none, as waiting then tells nothing. */
  readonly tokenBit: number;
  readonly perform: () => void;
}

const MAX_CALL_DEPTH = 256;

export class Thread {
  readonly group: Group;
  readonly index: number;
  readonly dispatchMask: number;
  readonly scratch: Region;
  readonly scoreboard: Scoreboard;
  readonly savedRegisters: RegisterCopy;
  /** The index of the next instruction. */
  next = 0;
  status: 'new' | 'running' | 'atBarrier' | 'ended' = 'new';
  activeLanes = 0;
  /** The nearest instruction at which disabled lanes wait, or -1. */
  rejoinAt = -1;
  barriersSignalled = 0;
  delayed: DelayedMessage[] = [];
  /** Pairs of an instruction's index and the lanes that wait there, farthest first. */
  private parked: number[] = [];
  /** What each `call` that has not returned put aside. */
  private readonly callers: { next: number; activeLanes: number; parked: number[] }[] = [];

  constructor(group: Group, index: number, dispatchMask: number, scratch: Region, states: ScoreboardStates) {
    this.group = group;
    this.index = index;
    this.dispatchMask = dispatchMask;
    this.scratch = scratch;
    this.savedRegisters = new RegisterCopy(group.target);
    this.scoreboard = new Scoreboard(states, this, group.random && ((tokens) => this.performDelayed(tokens)));
  }

  start(): void {
    this.next = 0;
    this.status = 'running';
    this.activeLanes = this.dispatchMask;
    this.barriersSignalled = 0;
    while (this.callers.length > 0) this.callers.pop();
    this.scoreboard.reset();
  }

  /** `ce0`, which ignores the dispatch mask until a branch has narrowed it. */
  channelEnables(): number {
    return this.rejoinAt < 0 && this.callers.length === 0 ? -1 : this.activeLanes;
  }

  /** Disables `lanes` until the thread reaches instruction `index`. */
  park(lanes: number, index: number): void {
    if (lanes === 0) return;
    if (index < this.next) throw new SimulationError('lanes would wait at an earlier instruction');
    const { parked } = this;
    let at = parked.length;
    while (at > 0 && parked[at - 2] < index) at -= 2;
    if (at > 0 && parked[at - 2] === index) parked[at - 1] |= lanes;
    else if (at === parked.length) parked.push(index, lanes);
    else parked.splice(at, 0, index, lanes);
    this.activeLanes &= ~lanes;
    this.rejoinAt = parked[parked.length - 2];
  }

  rejoin(): void {
    const { parked } = this;
    this.activeLanes |= parked.pop()!;
    parked.pop();
    this.rejoinAt = parked.length > 0 ? parked[parked.length - 2] : -1;
    this.scoreboard.isShotDown = false;
  }

  /** Runs a subroutine with `lanes`. The others, and those that wait in the caller, stay where they are. */
  enter(lanes: number): void {
    const { next, activeLanes, parked } = this;
    if (this.callers.push({ next, activeLanes, parked }) > MAX_CALL_DEPTH)
      throw new SimulationError('its calls nest too deeply');
    this.activeLanes = lanes;
    this.parked = [];
    this.rejoinAt = -1;
  }

  /** Takes `lanes` out of the subroutine. Once all have left, it returns the instruction after the call. */
  leave(lanes: number): number | undefined {
    this.activeLanes &= ~lanes;
    if (this.activeLanes !== 0 || this.rejoinAt >= 0) return undefined;
    const caller = this.callers.pop();
    if (!caller) throw new SimulationError('it returns, but nothing has been called');
    this.activeLanes = caller.activeLanes;
    this.parked = caller.parked;
    this.rejoinAt = caller.parked.at(-2) ?? -1;
    return caller.next;
  }

  jump(index: number): void {
    if (this.rejoinAt >= 0 && index > this.rejoinAt)
      throw new SimulationError('it jumps past lanes that wait to rejoin');
    if (index !== this.next) this.scoreboard.advance(JUMP);
    this.next = index;
  }

  /** Performs the messages that own `tokens`, after those that went to the same memory before them. */
  performDelayed(tokens: number): void {
    for (const sharedMemory of [false, true]) {
      const last = this.delayed.findLastIndex((sent) => sent.sharedMemory === sharedMemory && sent.tokenBit & tokens);
      const isDue = (sent: DelayedMessage, i: number): boolean => i <= last && sent.sharedMemory === sharedMemory;
      for (const sent of this.delayed.filter(isDue)) sent.perform();
      if (last >= 0) this.delayed = this.delayed.filter((sent, i) => !isDue(sent, i));
    }
  }

  performAllDelayed(): void {
    if (this.delayed.length > 0) for (const sent of this.delayed.splice(0)) sent.perform();
  }
}

const MAX_VARIANTS = 256;

/** An instruction, prepared for running. */
export abstract class Step {
  readonly inst: Instruction;
  readonly target: Target;
  readonly access: RegisterAccess;
  /** For instructions whose footprints only run time tells. */
  private variants: Map<string, RegisterAccess> | undefined = undefined;
  private readonly allChannels: number;
  private readonly isPredicated: boolean;

  constructor(inst: Instruction, offset: number, target: Target) {
    this.inst = inst;
    this.target = target;
    this.access = new RegisterAccess(inst, offset, footprintsOf(inst, target), timingOf(inst, target), target);
    this.allChannels = lowBits(inst.execSize);
    this.isPredicated = inst.predicate !== 'none';
  }

  /** `thread.next` already points past this instruction. */
  abstract run(thread: Thread): void;

  /** The same footprints give the same object, so that the scoreboard knows the path. */
  protected withFootprints(footprints: Footprints, timing: Timing = this.access.timing): RegisterAccess {
    if (!this.variants || this.variants.size > MAX_VARIANTS) this.variants = new Map();
    const key = `${footprints.reads};${footprints.writes}`;
    const access =
      this.variants.get(key) ?? new RegisterAccess(this.inst, this.access.offset, footprints, timing, this.target);
    this.variants.set(key, access);
    return access;
  }

  protected maskedChannels(thread: Thread): number {
    return this.inst.noMask ? this.allChannels : (thread.activeLanes >> this.inst.channelOffset) & this.allChannels;
  }

  protected enabledChannels(thread: Thread): number {
    const masked = this.maskedChannels(thread);
    return this.isPredicated ? masked & predicateMask(this.inst) : masked;
  }
}
