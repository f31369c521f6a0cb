/**
 * Checks the software scoreboard. Results appear at once in the simulator, so this tracks which instructions the
 * hardware might still be running, and stops at the first one that touches their registers without waiting.
 */

import { type Footprint, type Footprints, firstOverlap, registerOfLine, TRACKED } from '../hardware/isa/footprint.ts';
import type { Instruction } from '../hardware/isa/instruction.ts';
import { SYNC } from '../hardware/isa/opcodes.ts';
import { executionPipe, inferredPipe, isOutOfOrder, PIPE_DEPTH } from '../hardware/isa/pipes.ts';
import type { ExecutionPipe } from '../hardware/isa/swsb.ts';
import type { Target } from '../hardware/targets.ts';
import { hex, SimulationError } from './errors.ts';

const PIPES: ExecutionPipe[] = ['float', 'int', 'long', 'math'];
const DEPTHS = PIPES.map((pipe) => PIPE_DEPTH[pipe]);
const RING = 32;
const LONGEST_PATH = 20_000;

/** One bit for each line, modulo 32: most pairs of instructions are told apart by this alone. */
function summarize(footprint: Footprint): number {
  let summary = 0;
  for (let i = 0; i < footprint.length; i += 2) summary |= 1 << footprint[i];
  return summary;
}

const NO_FOOTPRINTS: Footprints = { reads: [], writes: [], controls: [] };

/** The tokens that a `sync` of function `func` waits for. */
function tokensOfSync({ opcode, func: actual, srcs }: Instruction, func: number): number {
  if (opcode !== 'sync' || actual !== func) return 0;
  return srcs[0].file === 'imm' ? srcs[0].bits : -1;
}

/** What the scoreboard needs to know of an instruction. */
export class RegisterAccess {
  readonly offset: number;
  readonly target: Target;
  readonly footprints: Footprints;
  readonly readSummary: number;
  readonly writeSummary: number;
  /** An index into `PIPES`, or -1. */
  readonly pipe: number;
  /** The token that it takes, or -1. */
  readonly token: number;
  readonly distance: number;
  /** A bit for each pipe in which `distance` counts. */
  readonly awaitedPipes: number;
  /** A bit for each token whose owner must first have read its sources, or finished. */
  readonly awaitedReads: number;
  readonly awaitedWrites: number;
  readonly noMask: boolean;
  /** The same instruction with no channel enabled: it waits and is counted, but touches nothing. */
  readonly idle: RegisterAccess;

  constructor(inst: Instruction, offset: number, footprints: Footprints, target: Target) {
    const { distance, pipe, token, mode } = inst.swsb;
    if (isOutOfOrder(inst, target) ? mode !== 'set' && !inst.send?.endOfThread : mode === 'set') {
      throw new SimulationError(mode === 'set' ? 'only sends and math take a token' : 'it needs a scoreboard token');
    }
    const awaitedPipe = pipe === 'inferred' ? inferredPipe(inst, target) : pipe;
    this.offset = offset;
    this.target = target;
    this.footprints = footprints;
    this.readSummary = summarize(footprints.reads) | summarize(footprints.controls);
    this.writeSummary = summarize(footprints.writes);
    this.pipe = PIPES.indexOf(executionPipe(inst, target)!);
    this.token = mode === 'set' ? token : -1;
    this.distance = distance;
    this.awaitedPipes = distance && (awaitedPipe === 'all' ? (1 << PIPES.length) - 1 : 1 << PIPES.indexOf(awaitedPipe));
    // Taking a token waits for its last owner.
    this.awaitedWrites = (mode === 'dst' || mode === 'set' ? 1 << token : 0) | tokensOfSync(inst, SYNC.allwr);
    this.awaitedReads = this.awaitedWrites | (mode === 'src' ? 1 << token : 0) | tokensOfSync(inst, SYNC.allrd);
    this.noMask = inst.noMask;
    this.idle = footprints === NO_FOOTPRINTS ? this : new RegisterAccess(inst, offset, NO_FOOTPRINTS, target);
  }
}

function report(line: number, verb: string, earlier: RegisterAccess, earlierVerb: string): void {
  if (line < 0) return;
  const owner = earlier.pipe < 0 ? `token $${earlier.token}` : `the ${PIPES[earlier.pipe]} pipe`;
  throw new SimulationError(
    `missing scoreboard wait: it ${verb} ${registerOfLine(line, earlier.target)}, which the instruction at ${hex(earlier.offset)} ` +
      `(${owner}) may still be ${earlierVerb}`,
  );
}

function checkPair(earlier: RegisterAccess, later: RegisterAccess, earlierIsReading: boolean): void {
  const before = earlier.footprints;
  const after = later.footprints;
  // A pipe reads and writes in order, and forwards the accumulators and a0 to its own operands.
  const samePipe = earlier.pipe >= 0 && earlier.pipe === later.pipe;
  const read = firstOverlap(after.reads, before.writes);
  if (!samePipe || read < TRACKED.address) report(read, 'reads', earlier, 'writing');
  report(firstOverlap(after.controls, before.writes), 'depends on', earlier, 'writing');
  if (samePipe) return;
  report(firstOverlap(after.writes, before.writes), 'writes', earlier, 'writing');
  if (earlierIsReading) report(firstOverlap(after.writes, before.reads), 'writes', earlier, 'reading');
}

export class Scoreboard {
  /** Whether masked instructions lose their waits, as they do while a fused thread runs with no channel enabled. */
  isShotDown = false;
  private readonly onFinish: ((tokens: number) => void) | undefined;
  /** The latest instructions of each pipe. */
  private readonly rings: RegisterAccess[] = new Array(PIPES.length * RING).fill(null);
  private readonly issued = new Int32Array(PIPES.length);
  private readonly finished = new Int32Array(PIPES.length);
  private readonly owners: RegisterAccess[];
  private unfinishedTokens = 0;
  private readingTokens = 0;
  /** The instructions that the last thread here issued. While the next follows them, there is nothing to check. */
  private readonly checkedPath: RegisterAccess[] = [];
  /** How far along that path the thread is, or -1 once it has left it. */
  private position = 0;

  /** `onFinish` is called with the tokens whose owners must now have finished. */
  constructor({ tokenCount }: Target, onFinish?: (tokens: number) => void) {
    this.owners = new Array(tokenCount).fill(null);
    this.onFinish = onFinish;
  }

  reset(): void {
    this.position = 0;
    this.isShotDown = false;
  }

  /** Performs the instruction's waits and, if it `executes` any channel, checks and records what it touches. */
  issue(instruction: RegisterAccess, executes: boolean): void {
    const access = executes ? instruction : instruction.idle;
    const { position, checkedPath } = this;
    if (position >= 0 && position < checkedPath.length && checkedPath[position] === access) this.position++;
    else this.issueChecked(access);
  }

  private issueChecked(access: RegisterAccess): void {
    if (this.position >= 0) this.leavePath();
    if (!this.isShotDown || access.noMask) this.wait(access);
    if (access.readSummary | access.writeSummary) this.check(access);
    this.record(access);
    if (!this.onFinish && this.checkedPath.length < LONGEST_PATH) this.checkedPath.push(access);
  }

  private leavePath(): void {
    this.issued.fill(0);
    this.finished.fill(0);
    this.unfinishedTokens = this.readingTokens = 0;
    this.checkedPath.length = this.position;
    this.position = -1;
    for (const access of this.checkedPath) {
      this.wait(access);
      this.record(access);
    }
  }

  private wait({ awaitedPipes, distance, awaitedReads, awaitedWrites }: RegisterAccess): void {
    for (let pipe = 0; awaitedPipes >> pipe !== 0; pipe++) {
      const through = this.issued[pipe] - distance + 1;
      if ((awaitedPipes >> pipe) & 1 && through > this.finished[pipe]) this.finished[pipe] = through;
    }
    if (awaitedWrites & this.unfinishedTokens) this.onFinish?.(awaitedWrites & this.unfinishedTokens);
    this.readingTokens &= ~awaitedReads;
    this.unfinishedTokens &= ~awaitedWrites;
  }

  private record(access: RegisterAccess): void {
    const { pipe, token } = access;
    if (pipe >= 0) {
      const count = this.issued[pipe]++;
      this.rings[pipe * RING + (count % RING)] = access;
      if (count - this.finished[pipe] >= DEPTHS[pipe]) this.finished[pipe]++;
    } else if (token >= 0 && access !== access.idle) {
      this.owners[token] = access;
      this.readingTokens |= 1 << token;
      this.unfinishedTokens |= 1 << token;
    }
  }

  private check(access: RegisterAccess): void {
    const { readSummary, writeSummary } = access;
    const anySummary = readSummary | writeSummary;
    for (let pipe = 0; pipe < PIPES.length; pipe++) {
      const samePipe = pipe === access.pipe;
      const againstWrites = samePipe ? readSummary : anySummary;
      const againstReads = samePipe ? 0 : writeSummary;
      for (let at = this.finished[pipe], end = this.issued[pipe]; at < end; at++) {
        const earlier = this.rings[pipe * RING + (at % RING)];
        if ((earlier.writeSummary & againstWrites) | (earlier.readSummary & againstReads))
          checkPair(earlier, access, true);
      }
    }
    for (let tokens = this.unfinishedTokens; tokens !== 0; tokens &= tokens - 1) {
      const earlier = this.owners[31 - Math.clz32(tokens & -tokens)];
      const isReading = ((this.readingTokens >> earlier.token) & 1) !== 0;
      if (earlier.writeSummary & anySummary || (isReading && earlier.readSummary & writeSummary)) {
        checkPair(earlier, access, isReading);
      }
    }
  }
}
