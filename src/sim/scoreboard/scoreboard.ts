/**
 * The scoreboard of one thread. What is in flight depends only on the instructions that led there, and threads and
 * loops keep taking the same paths. So each step from one state to the next is worked out once for a program.
 */

import { type Doubt, InFlight } from './in-flight.ts';
import type { RegisterAccess } from './register-access.ts';

/** A jump that is taken. */
export const JUMP: readonly RegisterAccess[] = [];

/** An instruction, several in a row, or `JUMP`. */
type Event = RegisterAccess | readonly RegisterAccess[];

interface Transition {
  readonly event: Event;
  readonly to: State;
  readonly sends: number;
  readonly slots: number;
  readonly cycles: number;
  /** The tokens whose owners have finished on the way. */
  readonly finished: number;
  /** The tokens that are taken. */
  readonly taken: number;
  readonly doubts: readonly Doubt[];
}

class State {
  /** The transition that was taken last, which is nearly always the next one too. */
  latest: Transition | undefined = undefined;
  transitions: Map<Event, Transition> | undefined = undefined;
  /** Only some states keep what is in flight. The others know the way from one that does. */
  readonly origin: InFlight | { from: State; event: Event; distance: number };

  constructor(origin: State['origin']) {
    this.origin = origin;
  }
}

/** Paths that have parted can meet again after a branch, and after this many other events. */
const MEETING_DISTANCE = 16;
/** Beyond this, all are forgotten. */
const MAX_STATES = 50_000;

const accessesOf = (event: Event): RegisterAccess[] => [event].flat();

function apply(inFlight: InFlight, event: Event): Doubt[] {
  const doubts: Doubt[] = [];
  if (event === JUMP) inFlight.jump();
  for (const access of accessesOf(event)) inFlight.issue(access, doubts);
  return doubts;
}

/** The states of one program. */
export class ScoreboardStates {
  first: State = new State(new InFlight());
  private readonly known = new Map<string, State>();
  private count = 0;
  /** The newest state, from which a new path usually goes on. */
  private frontier: { state: State; inFlight: InFlight } | undefined = undefined;

  transition(from: State, event: Event): Transition {
    const { latest } = from;
    if (latest) {
      from.transitions ??= new Map();
      from.transitions.set(latest.event, latest);
    }
    from.latest = from.transitions?.get(event) ?? this.explore(from, event);
    return from.latest;
  }

  private inFlightAt({ origin }: State): InFlight {
    if (origin instanceof InFlight) return origin.copy();
    const inFlight = this.inFlightAt(origin.from);
    apply(inFlight, origin.event);
    return inFlight;
  }

  private explore(from: State, event: Event): Transition {
    if (++this.count % MAX_STATES === 0) {
      this.known.clear();
      this.first = new State(new InFlight());
    }
    const inFlight = this.frontier?.state === from ? this.frontier.inFlight : this.inFlightAt(from);
    this.frontier = undefined;
    const { now, tokens } = inFlight;
    const doubts = apply(inFlight, event);
    const isAccess = 'id' in event;
    const distance = from.origin instanceof InFlight ? 1 : from.origin.distance + 1;
    const mayMeet = !isAccess || event.isBranch || distance >= MEETING_DISTANCE;
    const to = mayMeet ? this.stateOf(inFlight) : new State({ from, event, distance });
    const cycles = inFlight.now - now;
    this.frontier = { state: to, inFlight };
    const accesses = accessesOf(event);
    const slots = accesses.reduce((sum, { timing }) => sum + timing.slots, 0);
    const sends = accesses.filter(({ inst }) => inst.send).length;
    const taken = accesses.reduce((mask, { token }) => (token < 0 ? mask : mask | (1 << token)), 0);
    return { event, to, sends, slots, cycles, finished: isAccess ? tokens & event.awaitedWrites : 0, taken, doubts };
  }

  private stateOf(inFlight: InFlight): State {
    const key = inFlight.key();
    const state = this.known.get(key) ?? new State(inFlight.copy());
    this.known.set(key, state);
    return state;
  }
}

export class Scoreboard {
  /** Whether masked instructions lose their waits, as they do while a fused thread runs with no channel enabled. */
  isShotDown = false;
  /** Sums over all the threads that have used it. */
  sends = 0;
  slots = 0;
  cycles = 0;
  private readonly states: ScoreboardStates;
  private readonly onFinish: ((tokens: number) => void) | undefined;
  private readonly thread: { readonly activeLanes: number };
  /** The lanes that were active when each token was taken. */
  private readonly tokenLanes = new Int32Array(32);
  private state: State;

  /** `onFinish` is called with the tokens whose owners must now have finished. */
  constructor(states: ScoreboardStates, thread: Scoreboard['thread'], onFinish?: (tokens: number) => void) {
    this.thread = thread;
    this.states = states;
    this.onFinish = onFinish;
    this.state = states.first;
  }

  reset(): void {
    this.state = this.states.first;
    this.isShotDown = false;
  }

  /** Performs the instruction's waits and, if it `executes` any channel, checks and records what it touches. */
  issue(access: RegisterAccess, executes: boolean): void {
    const isShotDown = this.isShotDown && !access.inst.noMask;
    const { finished } = this.advance(isShotDown ? access.shotDown : executes ? access : access.idle);
    if (finished !== 0) this.onFinish?.(finished);
  }

  advance(event: Event): Transition {
    const { latest } = this.state;
    const transition = latest?.event === event ? latest : this.states.transition(this.state, event);
    const { activeLanes } = this.thread;
    const { doubts, taken } = transition;
    for (let i = 0; i < doubts.length; i++) {
      const { token, error } = doubts[i];
      if (this.tokenLanes[token] & activeLanes || (taken >> token) & 1) throw error;
    }
    for (let rest = taken; rest !== 0; rest &= rest - 1) this.tokenLanes[31 - Math.clz32(rest & -rest)] = activeLanes;
    this.state = transition.to;
    this.sends += transition.sends;
    this.slots += transition.slots;
    this.cycles += transition.cycles;
    return transition;
  }
}
