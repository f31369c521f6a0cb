/**
 * Checks the software scoreboard. Results appear at once in the simulator, so this tracks which instructions the
 * hardware might still be running, and stops at the first one that touches their registers without waiting.
 */
import { type Footprint, type Footprints, firstOverlap, TRACKED } from '../isa/footprint.ts';
import { type Instruction, isOutOfOrder } from '../isa/instruction.ts';
import { type ExecutionPipe, executionPipe, inferredPipe, PIPE_DEPTH } from '../isa/pipes.ts';
import { TOKEN_COUNT, type TokenMode } from '../isa/swsb.ts';
import type { Target } from '../target/targets.ts';
import { hex, SimulationError } from './errors.ts';

const PIPES: ExecutionPipe[] = ['float', 'int', 'long'];
const DEPTHS = PIPES.map((pipe) => PIPE_DEPTH[pipe]);
const RING = 16;

/** One bit for each register, modulo 32: most pairs of instructions are told apart by this alone. */
function summarize(footprint: Footprint): number {
  let summary = 0;
  for (let i = 0; i < footprint.length; i += 2) summary |= 1 << footprint[i];
  return summary;
}

/** What the scoreboard needs to know of an instruction. */
export class RegisterAccess {
  readonly offset: number;
  readonly footprints: Footprints;
  readonly readSummary: number;
  readonly writeSummary: number;
  readonly anySummary: number;
  /** An index into `PIPES`, or -1. */
  readonly pipe: number;
  /** A bit for each pipe in which `distance` counts. */
  readonly waitPipes: number;
  readonly distance: number;
  readonly tokenBit: number;
  readonly token: number;
  readonly mode: TokenMode;
  readonly noMask: boolean;

  constructor(inst: Instruction, offset: number, footprints: Footprints, target: Target) {
    const { distance, pipe, token, mode } = inst.swsb;
    if (isOutOfOrder(inst) ? mode !== 'set' && !inst.send?.endOfThread : mode === 'set') {
      throw new SimulationError(mode === 'set' ? 'only sends and math take a token' : 'it needs a scoreboard token');
    }
    const waitPipe = pipe === 'inferred' ? inferredPipe(inst, target) : pipe;
    this.offset = offset;
    this.footprints = footprints;
    this.readSummary = summarize(footprints.reads) | summarize(footprints.controls);
    this.writeSummary = summarize(footprints.writes);
    this.anySummary = this.readSummary | this.writeSummary;
    this.pipe = PIPES.indexOf(executionPipe(inst, target)!);
    this.waitPipes = distance && (waitPipe === 'all' ? 7 : 1 << PIPES.indexOf(waitPipe));
    this.distance = distance;
    this.tokenBit = 1 << token;
    this.token = token;
    this.mode = mode;
    this.noMask = inst.noMask;
  }
}

function registerName(reg: number): string {
  if (reg >= TRACKED.acc) return `acc${reg - TRACKED.acc}`;
  return reg === TRACKED.address ? 'a0' : reg === TRACKED.control ? 'cr0' : `g${reg}`;
}

function report(reg: number, verb: string, earlier: RegisterAccess, earlierVerb: string): void {
  if (reg < 0) return;
  const owner = earlier.pipe < 0 ? `token $${earlier.token}` : `the ${PIPES[earlier.pipe]} pipe`;
  throw new SimulationError(
    `missing scoreboard wait: it ${verb} ${registerName(reg)}, which the instruction at ${hex(earlier.offset)} ` +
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
  /** Called with the tokens whose owners must now have finished. */
  onFinish: ((tokens: number) => void) | undefined = undefined;
  /** The latest instructions of each pipe; null for one that had no channel enabled. */
  private readonly rings: (RegisterAccess | null)[] = new Array(PIPES.length * RING).fill(null);
  private readonly issued = new Int32Array(PIPES.length);
  private readonly finished = new Int32Array(PIPES.length);
  private readonly owners: (RegisterAccess | null)[] = new Array(TOKEN_COUNT).fill(null);
  private unfinishedTokens = 0;
  private readingTokens = 0;

  reset(): void {
    for (let pipe = 0; pipe < PIPES.length; pipe++) this.issued[pipe] = this.finished[pipe] = 0;
    this.unfinishedTokens = this.readingTokens = 0;
    this.isShotDown = false;
  }

  waitForReads(tokens: number): void {
    this.readingTokens &= ~tokens;
  }

  waitForWrites(tokens: number): void {
    this.onFinish?.(tokens & this.unfinishedTokens);
    this.readingTokens &= ~tokens;
    this.unfinishedTokens &= ~tokens;
  }

  /** Performs the instruction's waits and, if it `executes` any channel, checks and records what it touches. */
  issue(access: RegisterAccess, executes: boolean): void {
    if (!this.isShotDown || access.noMask) this.wait(access);
    if (executes && access.anySummary !== 0) this.check(access);
    const { pipe } = access;
    if (pipe >= 0) {
      const count = this.issued[pipe]++;
      this.rings[pipe * RING + (count % RING)] = executes ? access : null;
      if (count - this.finished[pipe] >= DEPTHS[pipe]) this.finished[pipe]++;
    } else if (access.mode === 'set' && executes) {
      this.owners[access.token] = access;
      this.readingTokens |= access.tokenBit;
      this.unfinishedTokens |= access.tokenBit;
    }
  }

  private wait({ waitPipes, distance, mode, tokenBit }: RegisterAccess): void {
    for (let pipe = 0; waitPipes >> pipe !== 0; pipe++) {
      const through = this.issued[pipe] - distance + 1;
      if ((waitPipes >> pipe) & 1 && through > this.finished[pipe]) this.finished[pipe] = through;
    }
    if (mode === 'src') this.waitForReads(tokenBit);
    else if (mode !== 'none') this.waitForWrites(tokenBit);
  }

  private check(access: RegisterAccess): void {
    const { anySummary, writeSummary } = access;
    for (let pipe = 0; pipe < PIPES.length; pipe++) {
      const samePipe = pipe === access.pipe;
      const againstWrites = samePipe ? access.readSummary : anySummary;
      const againstReads = samePipe ? 0 : writeSummary;
      for (let at = this.finished[pipe], end = this.issued[pipe]; at < end; at++) {
        const earlier = this.rings[pipe * RING + (at % RING)];
        if (earlier !== null && (earlier.writeSummary & againstWrites) | (earlier.readSummary & againstReads)) {
          checkPair(earlier, access, true);
        }
      }
    }
    for (let tokens = this.unfinishedTokens; tokens !== 0; tokens &= tokens - 1) {
      const earlier = this.owners[31 - Math.clz32(tokens & -tokens)]!;
      const isReading = (this.readingTokens & earlier.tokenBit) !== 0;
      if (earlier.writeSummary & anySummary || (isReading && earlier.readSummary & writeSummary)) {
        checkPair(earlier, access, isReading);
      }
    }
  }
}
