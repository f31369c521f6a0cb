/** Which instructions may still be using which registers, at one point of the program. */

import { flagWordsRead, flagWordsWritten } from '../../hardware/isa/hidden-hazards.ts';
import { isOutOfOrder } from '../../hardware/isa/instruction.ts';
import {
  ARF,
  GRF_BYTES,
  GRF_COUNT,
  GRF_DWORDS,
  type Operand,
  sourceChannelBytes,
  TYPE_BYTES,
} from '../../hardware/isa/operand.ts';
import { PIPE_DEPTH } from '../../hardware/isa/pipes.ts';
import { responseLength, src0Length, src1Length } from '../../hardware/messages/descriptors.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Emitted } from './emitter.ts';

/** `a0` and the words of the flags are tracked after the GRFs. The accumulator never leaves the integer pipe. */
const ADDRESS = GRF_COUNT;
const FIRST_FLAG = ADDRESS + 1;
const FLAG_WORDS = 8;
const TRACKED = FIRST_FLAG + FLAG_WORDS;
export const PIPES = ['float', 'int'] as const;
const DEPTH = Math.max(PIPE_DEPTH.float, PIPE_DEPTH.int);
const LONG_AGO = -(2 ** 30);

/** The registers that an instruction touches. */
export interface Touched {
  readonly reads: number[];
  readonly writes: number[];
  /** For each of those, the dword of the register file that is all it touches, or -1. */
  readonly dwordsRead: number[];
  readonly dwordWritten: number;
}

function onlyDword({ file, reg, offsetBytes }: Operand, lastBytes: number): number {
  return file === 'grf' && lastBytes === 0 ? reg * GRF_DWORDS + (offsetBytes >> 2) : -1;
}

function addRegisters(list: number[], { file, reg }: Operand, count: number): void {
  if (file === 'grf') for (let i = 0; i < count; i++) list.push(reg + i);
  else if (file === 'indirect' || (file === 'arf' && reg === ARF.address)) list.push(ADDRESS);
}

const grfsSpanned = ({ offsetBytes }: Operand, lastBytes: number): number =>
  offsetBytes + lastBytes < GRF_BYTES ? 1 : 2;

function addFlags(list: number[], words: number): void {
  for (let word = 0; words >> word !== 0; word++) if ((words >> word) & 1) list.push(FIRST_FLAG + word);
}

export function touchedBy({ instruction, hiddenReads }: Emitted, { errata }: Target): Touched {
  const { dst, srcs, send, execSize } = instruction;
  const [reads, writes, dwordsRead]: number[][] = [[], [], []];
  if (hiddenReads) for (let i = 0; i < hiddenReads[1]; i++) reads.push(hiddenReads[0] + i);
  if (send) {
    addRegisters(writes, dst, responseLength(send));
    addRegisters(reads, srcs[0], src0Length(send));
    addRegisters(reads, srcs[1], src1Length(send.exDescriptor));
    if (send.exDescriptorDword >= 0) reads.push(ADDRESS);
    return { reads, writes, dwordsRead, dwordWritten: -1 };
  }
  for (const src of srcs) {
    const lastBytes = sourceChannelBytes(src, execSize - 1);
    while (dwordsRead.length < reads.length) dwordsRead.push(-1);
    addRegisters(reads, src, grfsSpanned(src, lastBytes));
    if (dwordsRead.length < reads.length) dwordsRead.push(onlyDword(src, lastBytes));
  }
  if (errata.flagWritesRace && !isOutOfOrder(instruction)) {
    addFlags(reads, flagWordsRead(instruction));
    addFlags(writes, flagWordsWritten(instruction));
  }
  while (dwordsRead.length < reads.length) dwordsRead.push(-1);
  if (errata.sharedSourceIsReadOnce) {
    for (let i = 0; i < reads.length; i++)
      if (reads.indexOf(reads[i]) !== reads.lastIndexOf(reads[i])) dwordsRead[i] = -1;
  }
  const lastBytes = (execSize - 1) * dst.hstride * TYPE_BYTES[dst.type];
  addRegisters(writes, dst, grfsSpanned(dst, lastBytes));
  return { reads, writes, dwordsRead, dwordWritten: onlyDword(dst, lastBytes) };
}

/** Sets of tokens: bit `t` while its owner may write a register, and bit `16 + t` while it may read it. */
export const WRITING = 0xffff;
export const READING_SHIFT = 16;

// One array holds the state, so that copying and merging it are single loops.
const LAST_WRITE = 0;
const LAST_READ = PIPES.length * TRACKED;
const TOKENS = 2 * PIPES.length * TRACKED;
/** As `TOKENS`, but for NoMask instructions, which cannot count on the waits of masked ones (Wa_1407528679). */
const UNMASKED_TOKENS = TOKENS + TRACKED;
const UNMASKED_OWNERS = UNMASKED_TOKENS + TRACKED;
const SIZE = UNMASKED_OWNERS + 1;

/** The state between blocks. In-order instructions are numbered back from -1, for the latest in each pipe. */
export type Snapshot = Int32Array;

/** Adds the hazards of `other`, and says whether any is new. */
export function mergeSnapshot(into: Snapshot, other: Snapshot): boolean {
  let changed = false;
  for (let i = 0; i < SIZE; i++) {
    const merged = i < TOKENS ? Math.max(into[i], other[i]) : into[i] | other[i];
    if (merged === into[i]) continue;
    into[i] = merged;
    changed = true;
  }
  return changed;
}

export class Hazards {
  private readonly state = new Int32Array(SIZE).fill(LONG_AGO, 0, TOKENS);
  /** For each pipe, the number of its next instruction, and of the first that may not have finished. */
  private readonly issued = PIPES.map(() => 0);
  private readonly unfinished = PIPES.map(() => -DEPTH);
  /**
   * Scalars share GRFs, and a pipe that reads one need not wait for its own writes of the others. So since the last
   * label, writes are also recorded here: those of one dword by that dword, and the rest by GRF.
   */
  private readonly dwordWrites = PIPES.map(() => new Int32Array(GRF_COUNT * GRF_DWORDS).fill(LONG_AGO));
  private readonly otherWrites = new Int32Array(PIPES.length * TRACKED).fill(LONG_AGO);

  snapshot(): Snapshot {
    const snapshot = this.state.slice();
    for (let table = 0; table < 2 * PIPES.length; table++) {
      const [issued, unfinished] = [this.issued[table % PIPES.length], this.unfinished[table % PIPES.length]];
      for (let i = table * TRACKED, end = i + TRACKED; i < end; i++) {
        snapshot[i] = snapshot[i] >= unfinished ? snapshot[i] - issued : LONG_AGO;
      }
    }
    return snapshot;
  }

  restore(snapshot: Snapshot): void {
    this.state.set(snapshot);
    this.otherWrites.set(snapshot.subarray(LAST_WRITE, LAST_READ));
    for (const writes of this.dwordWrites) writes.fill(LONG_AGO);
    this.issued.fill(0);
    this.unfinished.fill(-DEPTH);
  }

  /** How far back in `pipe` the latest conflict is, or 0. A pipe's own reads and writes stay in order. */
  distanceIn(pipe: number, { reads, writes, dwordsRead }: Touched, isOwnPipe: boolean): number {
    const { state } = this;
    const row = pipe * TRACKED;
    let latest = LONG_AGO;
    for (let i = 0; i < reads.length; i++) {
      if (reads[i] >= FIRST_FLAG) continue; // The hardware makes a read of a flag wait.
      if (!isOwnPipe || dwordsRead[i] < 0) latest = Math.max(latest, state[LAST_WRITE + row + reads[i]]);
      else latest = Math.max(latest, this.otherWrites[row + reads[i]], this.dwordWrites[pipe][dwordsRead[i]]);
    }
    if (!isOwnPipe) {
      for (const reg of writes) latest = Math.max(latest, state[LAST_WRITE + row + reg], state[LAST_READ + row + reg]);
    }
    return latest >= this.unfinished[pipe] ? this.issued[pipe] - latest : 0;
  }

  conflictingTokens({ reads, writes }: Touched, noMask: boolean): number {
    const table = noMask ? UNMASKED_TOKENS : TOKENS;
    let tokens = 0;
    for (const reg of reads) tokens |= this.state[table + reg] & WRITING;
    for (const reg of writes) tokens |= this.state[table + reg];
    // A finished instruction has read its sources too.
    return tokens & ~(tokens << READING_SHIFT);
  }

  waitForDistance(pipe: number, distance: number): void {
    this.unfinished[pipe] = Math.max(this.unfinished[pipe], this.issued[pipe] - distance + 1);
  }

  /** A wait that is not `certain` holds only for code that runs when it does. */
  waitForTokens(tokens: number, certain: boolean): void {
    const { state } = this;
    let over = tokens | (tokens << READING_SHIFT);
    if (!certain) over &= ~state[UNMASKED_OWNERS];
    for (let i = TOKENS, end = certain ? SIZE : UNMASKED_TOKENS; i < end; i++) state[i] &= ~over;
  }

  issueInOrder(pipe: number, { reads, writes, dwordWritten }: Touched): void {
    const number = this.issued[pipe]++;
    for (const reg of reads) this.state[LAST_READ + pipe * TRACKED + reg] = number;
    for (const reg of writes) this.state[LAST_WRITE + pipe * TRACKED + reg] = number;
    if (dwordWritten >= 0) this.dwordWrites[pipe][dwordWritten] = number;
    else for (const reg of writes) this.otherWrites[pipe * TRACKED + reg] = number;
    this.waitForDistance(pipe, DEPTH + 1);
  }

  issueWithToken(token: number, { reads, writes }: Touched, runsWhenDisabled: boolean): void {
    const { state } = this;
    const writing = 1 << token;
    const reading = writing << READING_SHIFT;
    for (const table of [TOKENS, UNMASKED_TOKENS]) {
      // A send takes its descriptor from a0 as it issues.
      for (const reg of reads) if (reg !== ADDRESS) state[table + reg] |= reading;
      for (const reg of writes) state[table + reg] |= writing;
    }
    if (runsWhenDisabled) state[UNMASKED_OWNERS] |= writing | reading;
  }
}
