import { type Footprint, type Footprints, TRACKED } from '../../hardware/isa/footprint.ts';
import type { Instruction } from '../../hardware/isa/instruction.ts';
import { OPCODES, SYNC } from '../../hardware/isa/opcodes.ts';
import { executionPipe, inferredPipe, isOutOfOrder } from '../../hardware/isa/pipes.ts';
import { type ExecutionPipe, NO_SWSB } from '../../hardware/isa/swsb.ts';
import type { Target } from '../../hardware/targets.ts';
import { SimulationError } from '../errors.ts';
import type { Timing } from './timing.ts';

export const PIPES: readonly ExecutionPipe[] = ['float', 'int', 'long', 'math'];

const NO_FOOTPRINTS: Footprints = { reads: [], writes: [], controls: [] };

/** One bit for each line, modulo 32: most pairs of instructions are told apart by this alone. */
function summarize(footprint: Footprint): number {
  let summary = 0;
  for (let i = 0; i < footprint.length; i += 2) summary |= 1 << footprint[i];
  return summary;
}

/** The hardware interlocks `a0`, as it does the flags: Intel's compiler never waits for a write to it. */
function withoutAddress(footprint: Footprint): Footprint {
  return footprint.filter((_, i) => footprint[i & ~1] !== TRACKED.address);
}

/** The tokens that a `sync` of function `func` waits for. */
function tokensOfSync({ opcode, func: actual, srcs }: Instruction, func: number): number {
  if (opcode !== 'sync' || actual !== func) return 0;
  return srcs[0].file === 'imm' ? srcs[0].bits : -1;
}

let nextId = 0;

/** What the scoreboard needs to know of an instruction. */
export class RegisterAccess {
  readonly id: number = nextId++;
  readonly inst: Instruction;
  readonly offset: number;
  readonly target: Target;
  readonly timing: Timing;
  readonly footprints: Footprints;
  readonly readSummary: number;
  readonly writeSummary: number;
  readonly isBranch: boolean;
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
  private idleForm: RegisterAccess | undefined = undefined;
  private shotDownForm: RegisterAccess | undefined = undefined;

  constructor(inst: Instruction, offset: number, footprints: Footprints, timing: Timing, target: Target) {
    const { distance, pipe, token, mode } = inst.swsb;
    const isIdle = footprints === NO_FOOTPRINTS;
    if (
      !isIdle &&
      (isOutOfOrder(inst, target) ? mode !== 'set' && !inst.atomic && !inst.send?.endOfThread : mode === 'set')
    ) {
      throw new SimulationError(mode === 'set' ? 'only sends and math take a token' : 'it needs a scoreboard token');
    }
    const awaitedPipe = pipe === 'inferred' ? inferredPipe(inst, target) : pipe;
    const [reads, writes, controls] = [footprints.reads, footprints.writes, footprints.controls].map(withoutAddress);
    this.inst = inst;
    this.offset = offset;
    this.target = target;
    this.timing = timing;
    this.footprints = { reads, writes, controls };
    this.readSummary = summarize(reads) | summarize(controls);
    this.writeSummary = summarize(writes);
    this.isBranch = OPCODES[inst.opcode].format === 'branch';
    this.pipe = PIPES.indexOf(executionPipe(inst, target)!);
    this.token = mode === 'set' && !isIdle ? token : -1;
    this.distance = distance;
    this.awaitedPipes = distance && (awaitedPipe === 'all' ? (1 << PIPES.length) - 1 : 1 << PIPES.indexOf(awaitedPipe));
    // Taking a token waits for its last owner.
    this.awaitedWrites = (mode === 'dst' || mode === 'set' ? 1 << token : 0) | tokensOfSync(inst, SYNC.allwr);
    this.awaitedReads = this.awaitedWrites | (mode === 'src' ? 1 << token : 0) | tokensOfSync(inst, SYNC.allrd);
  }

  /** The same instruction with no channel enabled: it waits and is counted, but touches nothing. */
  get idle(): RegisterAccess {
    this.idleForm ??= new RegisterAccess(this.inst, this.offset, NO_FOOTPRINTS, this.timing, this.target);
    return this.idleForm;
  }

  /** The same masked instruction while a fused thread is dragged along with no lane: it does not even wait. */
  get shotDown(): RegisterAccess {
    const inst = { ...this.inst, func: 0, swsb: NO_SWSB };
    this.shotDownForm ??= new RegisterAccess(inst, this.offset, NO_FOOTPRINTS, this.timing, this.target);
    return this.shotDownForm;
  }
}
