/**
 * The instructions that the hardware might still be running. Results appear at once in the simulator, so this is what
 * finds an instruction that touches their registers without waiting, and tells how long each wait would take.
 */

import { firstOverlap, registerOfLine, TRACKED } from '../../hardware/isa/footprint.ts';
import { PIPE_DEPTH } from '../../hardware/isa/pipes.ts';
import { hex, SimulationError } from '../errors.ts';
import { PIPES, type RegisterAccess } from './register-access.ts';

const DEPTHS = PIPES.map((pipe) => PIPE_DEPTH[pipe]);

interface Running {
  readonly access: RegisterAccess;
  readonly issuedAt: number;
  /** Until something waits for that. */
  readonly isReading: boolean;
}

/**
 * A masked read of what a masked message may still be writing. It is right if no lane is in both, as on the two sides
 * of an `if`: a response only reaches the lanes that asked.
 */
export interface Doubt {
  readonly token: number;
  readonly error: SimulationError;
}

function missingWait(line: number, verb: string, earlier: RegisterAccess, earlierVerb: string): SimulationError {
  const owner = earlier.pipe < 0 ? `token $${earlier.token}` : `the ${PIPES[earlier.pipe]} pipe`;
  return new SimulationError(
    `missing scoreboard wait: it ${verb} ${registerOfLine(line, earlier.target)}, which the instruction at ` +
      `${hex(earlier.offset)} (${owner}) may still be ${earlierVerb}`,
  );
}

function report(...conflict: Parameters<typeof missingWait>): void {
  if (conflict[0] >= 0) throw missingWait(...conflict);
}

function checkPair({ access: earlier, isReading }: Running, later: RegisterAccess, doubts: Doubt[]): void {
  const { readSummary, writeSummary } = later;
  if (!((earlier.writeSummary & (readSummary | writeSummary)) | (earlier.readSummary & writeSummary))) return;
  const [before, after] = [earlier.footprints, later.footprints];
  // A pipe reads and writes in order, and forwards the accumulators to its own operands.
  const samePipe = earlier.pipe >= 0 && earlier.pipe === later.pipe;
  const read = firstOverlap(after.reads, before.writes);
  if (read >= 0 && earlier.token >= 0 && !earlier.inst.noMask && !later.inst.noMask) {
    doubts.push({ token: earlier.token, error: missingWait(read, 'reads', earlier, 'writing') });
  } else if (!samePipe || read < TRACKED.control) report(read, 'reads', earlier, 'writing');
  report(firstOverlap(after.controls, before.writes), 'depends on', earlier, 'writing');
  if (samePipe) return;
  report(firstOverlap(after.writes, before.writes), 'writes', earlier, 'writing');
  const sameQueue = earlier.token >= 0 && later.token >= 0 && earlier.timing.queue === later.timing.queue;
  if (isReading && !sameQueue) report(firstOverlap(after.writes, before.reads), 'writes', earlier, 'reading');
}

export class InFlight {
  /** When the next instruction could issue. */
  now = 0;
  /** Oldest first: for each in-order pipe, and those that hold a token. */
  private pipes: Running[][] = PIPES.map(() => []);
  private owners: Running[] = [];

  /** A bit for each token that is taken. */
  get tokens(): number {
    return this.owners.reduce((tokens, { access }) => tokens | (1 << access.token), 0);
  }

  copy(): InFlight {
    const copy = new InFlight();
    copy.now = this.now;
    copy.pipes = this.pipes.map((pipe) => pipe.slice());
    copy.owners = this.owners.slice();
    return copy;
  }

  /** The same for two that behave alike from here on. */
  key(): string {
    const text = ({ access, issuedAt, isReading }: Running): string =>
      `${access.id}${isReading ? 'r' : ' '}${Math.min(this.now - issuedAt, access.timing.latency)}`;
    return [...this.pipes, this.owners].map((list) => list.map(text).join()).join(';');
  }

  /** Throws if it surely needs a wait, and adds to `doubts` where that depends on the lanes. */
  issue(access: RegisterAccess, doubts: Doubt[]): void {
    if (access.awaitedPipes) this.waitForPipes(access.awaitedPipes, access.distance);
    if (access.awaitedReads) this.waitForTokens(access);
    if (access.readSummary | access.writeSummary) {
      for (const pipe of this.pipes) for (const earlier of pipe) checkPair(earlier, access, doubts);
      for (const earlier of this.owners) checkPair(earlier, access, doubts);
    }
    const running = { access, issuedAt: this.now, isReading: true };
    if (access.token >= 0) this.owners.push(running);
    else if (access.pipe >= 0 && this.pipes[access.pipe].push(running) > DEPTHS[access.pipe])
      this.pipes[access.pipe].shift();
    this.now += access.timing.slots;
  }

  /** A jump takes longer than any pipe is deep: Intel's compiler counts distances only along the straight code. */
  jump(): void {
    this.waitForPipes(-1, 1);
  }

  private waitForPipes(pipes: number, distance: number): void {
    for (const [index, pipe] of this.pipes.entries()) {
      const last = (pipes >> index) & 1 ? pipe.splice(0, pipe.length - distance + 1).findLast(hasResult) : undefined;
      if (last) this.now = Math.max(this.now, last.issuedAt + last.access.timing.latency);
    }
  }

  /** Each unit reads payloads in order, so a wait for one also covers those that went there before it. */
  private waitForTokens({ awaitedReads, awaitedWrites }: RegisterAccess): void {
    const { owners } = this;
    const queuesRead = new Set<number>();
    for (let i = owners.length - 1; i >= 0; i--) {
      const { access, issuedAt } = owners[i];
      const { queue, latency, readLatency } = access.timing;
      const finishes = (awaitedWrites >> access.token) & 1;
      if ((awaitedReads >> access.token) & 1) {
        queuesRead.add(queue);
        this.now = Math.max(this.now, issuedAt + (finishes ? latency : readLatency));
      }
      if (finishes) owners.splice(i, 1);
      else if (queuesRead.has(queue)) owners[i] = { access, issuedAt, isReading: false };
    }
  }
}

const hasResult = ({ access }: Running): boolean => !access.isBranch;
