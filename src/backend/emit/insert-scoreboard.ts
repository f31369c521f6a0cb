/**
 * Annotates every instruction with what it must wait for; the hardware checks nothing itself. In-order instructions
 * are named by their distance in a pipe, and sends, matrices and math by a token. An annotation holds little, so a
 * token that does not fit goes on the instruction before if that has room, and otherwise on a `sync`.
 *
 * Branches are left out of distances. That can only name a later instruction than the one meant, which is safe.
 */

import { type Instruction, instruction } from '../../hardware/isa/instruction.ts';
import { OPCODES, SYNC } from '../../hardware/isa/opcodes.ts';
import { immediate } from '../../hardware/isa/operand.ts';
import {
  executionPipe,
  inferredPipe,
  isOutOfOrder,
  needsToken,
  swsbUser,
  waitForPrevious,
} from '../../hardware/isa/pipes.ts';
import { encodeSwsb, MAX_DISTANCE, NO_SWSB, type Swsb } from '../../hardware/isa/swsb.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Emitted } from './emitter.ts';
import {
  Hazards,
  mergeSnapshot,
  READING_SHIFT,
  type Snapshot,
  type Touched,
  touchedBy,
  usableTokens,
  WRITING,
} from './hazards.ts';
import { insertBefore } from './insert-before.ts';

const isBranch = ({ opcode }: Instruction): boolean => OPCODES[opcode].format === 'branch';

/** Intel's compiler and Mesa disagree on the pipe that these infer. */
const infersSurely = (inst: Instruction, target: Target): boolean =>
  inst.opcode !== 'dpas' &&
  executionPipe(inst, target) !== 'math' &&
  inst.srcs.every(({ type }) => type !== 'q' && type !== 'uq');

function tokenWait(bit: number): Pick<Swsb, 'token' | 'mode'> {
  const index = 31 - Math.clz32(bit);
  return { token: index % READING_SHIFT, mode: index < READING_SHIFT ? 'dst' : 'src' };
}

class Scoreboard {
  private readonly code: Emitted[];
  private readonly target: Target;
  private readonly touched: Touched[];
  private readonly isTarget: Uint8Array;
  /** What is pending on the jumps to each instruction. */
  private readonly arriving = new Map<number, Snapshot>();
  private hazards!: Hazards;
  private nextToken = 0;
  /** For each instruction, its annotation and the `sync`s before it. */
  readonly annotations: Swsb[];
  readonly syncs: (Instruction[] | undefined)[];

  constructor(code: Emitted[], target: Target) {
    this.code = code;
    this.target = target;
    this.touched = code.map((emitted) => touchedBy(emitted, target));
    this.annotations = new Array(code.length);
    this.syncs = new Array(code.length);
    this.isTarget = new Uint8Array(code.length);
    for (const { instruction: inst } of code) if (isBranch(inst)) this.isTarget[inst.jip] = 1;
  }

  /** Returns whether a loop brought new hazards to its start, so that another pass is needed. */
  pass(): boolean {
    let changed = false;
    this.hazards = new Hazards(this.target);
    this.nextToken = 0;
    this.syncs.fill(undefined);
    this.code.forEach(({ instruction: inst }, index) => {
      if (this.isTarget[index]) {
        this.arrive(index);
        this.hazards.restore(this.arriving.get(index)!);
      }
      this.annotations[index] = inst.swsb;
      if (inst.opcode === 'nop') return;
      if (!isBranch(inst)) this.annotate(index);
      else if (this.arrive(inst.jip) && inst.jip <= index) changed = true;
    });
    return changed;
  }

  private arrive(index: number): boolean {
    const known = this.arriving.get(index);
    if (known) return mergeSnapshot(known, this.hazards.snapshot());
    this.arriving.set(index, this.hazards.snapshot());
    return true;
  }

  private isCertain(index: number): boolean {
    return this.code[index].instruction.noMask || !this.code[index].mayBeDisabled;
  }

  private addSync(index: number, fields: Partial<Instruction>): void {
    this.syncs[index] ??= [];
    this.syncs[index].push(instruction('sync', 1, { noMask: true, func: SYNC.nop, ...fields }));
  }

  private distanceFor(index: number, ownPipe: number): Swsb {
    const { swsb, send } = this.code[index].instruction;
    const { hasSplitPipes, pipes, errata } = this.target;
    if (send?.endOfThread && errata.endWaitsForPrevious) return waitForPrevious(this.target);
    if (swsb.distance) return swsb;
    let found = NO_SWSB;
    for (let pipe = 0; pipe < pipes.length; pipe++) {
      const distance = this.hazards.distanceIn(pipe, this.touched[index], pipe === ownPipe);
      if (distance === 0) continue;
      found = {
        ...NO_SWSB,
        distance: Math.min(distance, found.distance || MAX_DISTANCE),
        pipe: !hasSplitPipes ? 'inferred' : found.distance ? 'all' : pipes[pipe],
      };
    }
    return found;
  }

  /** The annotation with both, if there is one. Beside a token, a distance may be unable to name its pipe. */
  private combine(inst: Instruction, swsb: Swsb, token: Pick<Swsb, 'token' | 'mode'>): Swsb | null {
    if (swsb.mode !== 'none' || inst.opcode === 'sync') return null;
    if (swsb.distance === 0) return { ...NO_SWSB, ...token };
    const { target } = this;
    const implied = infersSurely(inst, target) ? inferredPipe(inst, target) : undefined;
    for (const pipe of [swsb.pipe, swsb.pipe === implied || implied === 'all' ? 'inferred' : 'all', 'all'] as const) {
      const combined = { distance: swsb.distance, pipe, ...token };
      if (encodeSwsb(combined, swsbUser(inst, target), target.encoding.swsb) >= 0) return combined;
    }
    return null;
  }

  /** Puts one of `tokens` on instruction `host`, if it has room, and returns the rest. */
  private attach(host: number, tokens: number): number {
    const inst = this.code[host].instruction;
    if (tokens === 0 || isOutOfOrder(inst, this.target) || isBranch(inst)) return tokens;
    const bit = tokens & -tokens;
    const combined = this.combine(inst, this.annotations[host], tokenWait(bit));
    if (!combined) return tokens;
    this.annotations[host] = combined;
    this.hazards.waitForTokens(bit, this.isCertain(host));
    return tokens & ~bit;
  }

  private awaitTokens(index: number, wanted: number): void {
    let tokens = this.attach(index, wanted);
    const { noMask } = this.code[index].instruction;
    if (index > 0 && !this.isTarget[index] && (!noMask || this.isCertain(index - 1)))
      tokens = this.attach(index - 1, tokens);
    if (tokens === 0) return;
    this.hazards.waitForTokens(tokens, true);
    for (const [func, shift] of [
      [SYNC.allwr, 0],
      [SYNC.allrd, READING_SHIFT],
    ]) {
      const mask = (tokens >>> shift) & WRITING;
      if (mask & (mask - 1)) this.addSync(index, { func, srcs: [immediate('ud', mask)] });
      else if (mask) this.addSync(index, { swsb: { ...NO_SWSB, ...tokenWait(mask << shift) } });
    }
  }

  private noteDistance(index: number, { distance, pipe }: Swsb): void {
    if (distance === 0 || !this.isCertain(index)) return;
    this.target.pipes.forEach((name, i) => {
      if (pipe === name || pipe === 'all' || pipe === 'inferred') this.hazards.waitForDistance(i, distance);
    });
  }

  private annotate(index: number): void {
    const { instruction: inst, mayBeDisabled } = this.code[index];
    const { hazards } = this;
    const touched = this.touched[index];
    const pipe = this.target.pipes.indexOf(executionPipe(inst, this.target)!);
    const distance = this.distanceFor(index, pipe);
    // A thread keeps its registers until the loads that nothing has read have arrived too.
    const tokens = hazards.conflictingTokens(touched, inst.noMask) | (inst.send?.endOfThread ? hazards.writers() : 0);
    this.annotations[index] = distance;
    this.noteDistance(index, distance);

    if (!needsToken(inst, this.target)) {
      this.awaitTokens(index, tokens);
      if (pipe >= 0) hazards.issueInOrder(pipe, touched);
      else if (inst.opcode === 'sync' && inst.func === SYNC.allwr) hazards.waitForTokens(WRITING, true);
      return;
    }
    // Taking a token waits for its last owner.
    const token = this.nextToken++ % usableTokens(this.target);
    const own = 1 << token;
    this.awaitTokens(index, tokens & ~(own | (own << READING_SHIFT)));
    hazards.waitForTokens(own, this.isCertain(index));
    const combined = this.combine(inst, distance, { token, mode: 'set' });
    if (!combined) this.addSync(index, { swsb: distance });
    this.annotations[index] = combined ?? { ...NO_SWSB, token, mode: 'set' };
    hazards.issueWithToken(token, touched, mayBeDisabled && inst.noMask && inst.predicate === 'none');
  }

  /** The plainest schedule: nothing starts until everything before it has finished. */
  serialize(): void {
    const swsb = waitForPrevious(this.target);
    this.code.forEach(({ instruction: inst }, index) => {
      const takesToken = needsToken(inst, this.target);
      this.annotations[index] = takesToken ? { ...NO_SWSB, mode: 'set' } : inst.send ? swsb : inst.swsb;
      if (isBranch(inst) || inst.opcode === 'nop') return;
      this.addSync(index, { func: SYNC.allwr });
      this.addSync(index, { swsb });
    });
  }
}

export function insertScoreboard(code: Emitted[], target: Target, alwaysWait: boolean): Emitted[] {
  const scoreboard = new Scoreboard(code, target);
  if (alwaysWait) scoreboard.serialize();
  else while (scoreboard.pass());

  for (const [index, { instruction: inst }] of code.entries()) inst.swsb = scoreboard.annotations[index];
  return insertBefore(code, (index) => scoreboard.syncs[index]);
}
