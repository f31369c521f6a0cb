/** Which instructions may still be using which registers, at one point of the program. */

import { flagWordsRead, flagWordsWritten } from '../../hardware/isa/hidden-hazards.ts';
import { matricesOf } from '../../hardware/isa/matrix.ts';
import { ARF, type Operand, sourceChannelBytes, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { isOutOfOrder, PIPE_DEPTH } from '../../hardware/isa/pipes.ts';
import type { ExecutionPipe } from '../../hardware/isa/swsb.ts';
import { responseLength, src0Length, src1Length } from '../../hardware/messages/descriptors.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Emitted } from './emitter.ts';

/** `a0` and then the words of the flags are tracked after the GRFs. The accumulator never leaves the integer pipe. */
const addressRegister = ({ grfCount }: Target): number => grfCount;
const LONG_AGO = -(2 ** 30);

/** The registers that an instruction touches. */
export interface Touched {
  readonly reads: number[];
  readonly writes: number[];
  /** For each of those, the dword of the register file that is all it touches, or -1. */
  readonly dwordsRead: number[];
  readonly dwordWritten: number;
}

function onlyDword({ file, reg, offsetBytes, type }: Operand, lastBytes: number, { grfDwords }: Target): number {
  return file === 'grf' && lastBytes === 0 && TYPE_BYTES[type] <= 4 ? reg * grfDwords + (offsetBytes >> 2) : -1;
}

function addRegisters(list: number[], { file, reg }: Operand, count: number, target: Target): void {
  if (file === 'grf') for (let i = 0; i < count; i++) list.push(reg + i);
  else if (file === 'indirect' || (file === 'arf' && reg === ARF.address)) list.push(addressRegister(target));
}

const grfsSpanned = ({ offsetBytes }: Operand, lastBytes: number, { grfBytes }: Target): number =>
  offsetBytes + lastBytes < grfBytes ? 1 : 2;

function addFlags(list: number[], words: number, target: Target): void {
  for (let word = 0; words >> word !== 0; word++)
    if ((words >> word) & 1) list.push(addressRegister(target) + 1 + word);
}

export function touchedBy({ instruction, hiddenReads, hiddenWrites }: Emitted, target: Target): Touched {
  const { dst, srcs, send, execSize } = instruction;
  const [reads, writes, dwordsRead]: number[][] = [[], [], []];
  if (hiddenReads) for (let i = 0; i < hiddenReads[1]; i++) reads.push(hiddenReads[0] + i);
  if (send) {
    addRegisters(writes, dst, responseLength(send), target);
    addRegisters(reads, srcs[0], src0Length(send), target);
    addRegisters(reads, srcs[1], src1Length(send.exDescriptor), target);
    if (send.exDescriptorDword >= 0) reads.push(addressRegister(target));
    return { reads, writes, dwordsRead, dwordWritten: -1 };
  }
  if (instruction.opcode === 'dpas') {
    for (const [i, { operand, bytes }] of matricesOf(instruction, target).entries())
      addRegisters(i === 0 ? writes : reads, operand, Math.ceil(bytes / target.grfBytes), target);
    return { reads, writes, dwordsRead, dwordWritten: -1 };
  }
  for (const src of srcs) {
    const lastBytes = sourceChannelBytes(src, execSize - 1);
    while (dwordsRead.length < reads.length) dwordsRead.push(-1);
    addRegisters(reads, src, grfsSpanned(src, lastBytes, target), target);
    if (dwordsRead.length < reads.length) dwordsRead.push(onlyDword(src, lastBytes, target));
  }
  if (hiddenWrites) reads.push(addressRegister(target));
  if (target.errata.flagWritesRace && !isOutOfOrder(instruction, target)) {
    addFlags(reads, flagWordsRead(instruction), target);
    addFlags(writes, flagWordsWritten(instruction), target);
  }
  while (dwordsRead.length < reads.length) dwordsRead.push(-1);
  if (target.errata.sharedSourceIsReadOnce) {
    for (let i = 0; i < reads.length; i++) {
      if (reads.indexOf(reads[i]) !== reads.lastIndexOf(reads[i])) dwordsRead[i] = -1;
    }
  }
  const lastBytes = (execSize - 1) * dst.hstride * TYPE_BYTES[dst.type];
  if (hiddenWrites) for (let i = 0; i < hiddenWrites[1]; i++) writes.push(hiddenWrites[0] + i);
  else addRegisters(writes, dst, grfsSpanned(dst, lastBytes, target), target);
  return { reads, writes, dwordsRead, dwordWritten: onlyDword(dst, lastBytes, target) };
}

/** Sets of tokens: bit `t` while its owner may write a register, and bit `16 + t` while it may read it. */
export const WRITING = 0xffff;
export const READING_SHIFT = 16;

/** A GPU with more tokens than a set holds leaves the rest unused. */
export const usableTokens = ({ tokenCount }: Target): number => Math.min(tokenCount, READING_SHIFT);

/** The state between blocks. In-order instructions are numbered back from -1, for the latest in each pipe. */
export interface Snapshot {
  readonly numbers: Int32Array;
  readonly tokens: Int32Array;
}

/** Adds the hazards of `other`, and says whether any is new. */
export function mergeSnapshot({ numbers, tokens }: Snapshot, other: Snapshot): boolean {
  let changed = false;
  for (let i = 0; i < numbers.length; i++) {
    changed ||= other.numbers[i] > numbers[i];
    numbers[i] = Math.max(numbers[i], other.numbers[i]);
  }
  for (let i = 0; i < tokens.length; i++) {
    changed ||= (other.tokens[i] & ~tokens[i]) !== 0;
    tokens[i] |= other.tokens[i];
  }
  return changed;
}

/** A 64-bit integer takes as long as a double does, in the pipe of the other integers. */
const depthOf = (pipe: ExecutionPipe, { hasInt64 }: Target): number =>
  PIPE_DEPTH[pipe === 'int' && hasInt64 ? 'long' : pipe];

/** The latest instructions of one in-order pipe, by their numbers. */
class PipeHistory {
  readonly depth: number;
  /** By register. */
  readonly lastWrite: Int32Array;
  readonly lastRead: Int32Array;
  /**
   * Scalars share GRFs, and a pipe that reads one need not wait for its own writes of the others. So since the last
   * label, writes are also recorded here: those of one dword by that dword, and the rest by GRF.
   */
  readonly dwordWrites: Int32Array;
  readonly otherWrites: Int32Array;
  /** The number of its next instruction, and of the first that may not have finished. */
  issued = 0;
  unfinished: number;

  constructor(depth: number, numbers: Int32Array, { grfCount, grfDwords }: Target) {
    this.depth = depth;
    this.lastWrite = numbers.subarray(0, numbers.length / 2);
    this.lastRead = numbers.subarray(numbers.length / 2);
    this.dwordWrites = new Int32Array(grfCount * grfDwords).fill(LONG_AGO);
    this.otherWrites = this.lastWrite.slice();
    this.unfinished = -depth;
  }
}

export class Hazards {
  private readonly address: number;
  /** The tables of all pipes, and those of tokens, each lie in one array, so that copying and merging are quick. */
  private readonly state: Snapshot;
  private readonly pipes: PipeHistory[];
  /** By register, the tokens that may be using it. */
  private readonly tokens: Int32Array;
  /** The same for NoMask instructions, which cannot count on the waits of masked ones (Wa_1407528679). */
  private readonly unmaskedTokens: Int32Array;
  /** One set: the tokens whose owners ran even if no lane was enabled. */
  private readonly unmaskedOwners: Int32Array;

  constructor(target: Target) {
    this.address = addressRegister(target);
    const tracked = this.address + 1 + target.flagWords;
    const numbers = new Int32Array(2 * tracked * target.pipes.length).fill(LONG_AGO);
    const tokens = new Int32Array(2 * tracked + 1);
    this.state = { numbers, tokens };
    this.pipes = target.pipes.map(
      (name, i) =>
        new PipeHistory(depthOf(name, target), numbers.subarray(2 * tracked * i, 2 * tracked * (i + 1)), target),
    );
    this.tokens = tokens.subarray(0, tracked);
    this.unmaskedTokens = tokens.subarray(tracked, -1);
    this.unmaskedOwners = tokens.subarray(-1);
  }

  snapshot(): Snapshot {
    const numbers = this.state.numbers.slice();
    let i = 0;
    for (const { issued, unfinished, lastWrite } of this.pipes) {
      for (const end = i + 2 * lastWrite.length; i < end; i++) {
        numbers[i] = numbers[i] >= unfinished ? numbers[i] - issued : LONG_AGO;
      }
    }
    return { numbers, tokens: this.state.tokens.slice() };
  }

  restore({ numbers, tokens }: Snapshot): void {
    this.state.numbers.set(numbers);
    this.state.tokens.set(tokens);
    for (const pipe of this.pipes) {
      pipe.otherWrites.set(pipe.lastWrite);
      pipe.dwordWrites.fill(LONG_AGO);
      pipe.issued = 0;
      pipe.unfinished = -pipe.depth;
    }
  }

  /** How far back in `pipe` the latest conflict is, or 0. A pipe's own reads and writes stay in order. */
  distanceIn(pipe: number, { reads, writes, dwordsRead }: Touched, isOwnPipe: boolean): number {
    const { lastWrite, lastRead, otherWrites, dwordWrites, issued, unfinished } = this.pipes[pipe];
    let latest = LONG_AGO;
    for (let i = 0; i < reads.length; i++) {
      if (reads[i] > this.address) continue; // The hardware makes a read of a flag wait.
      if (!isOwnPipe || dwordsRead[i] < 0) latest = Math.max(latest, lastWrite[reads[i]]);
      else latest = Math.max(latest, otherWrites[reads[i]], dwordWrites[dwordsRead[i]]);
    }
    if (!isOwnPipe) for (const reg of writes) latest = Math.max(latest, lastWrite[reg], lastRead[reg]);
    return latest >= unfinished ? issued - latest : 0;
  }

  conflictingTokens({ reads, writes }: Touched, noMask: boolean): number {
    const table = noMask ? this.unmaskedTokens : this.tokens;
    let tokens = 0;
    for (const reg of reads) tokens |= table[reg] & WRITING;
    for (const reg of writes) tokens |= table[reg];
    // A finished instruction has read its sources too.
    return tokens & ~(tokens << READING_SHIFT);
  }

  /** The tokens whose owners may still write a register. */
  writers(): number {
    return this.tokens.reduce((all, tokens) => all | tokens) & WRITING;
  }

  waitForDistance(pipe: number, distance: number): void {
    const history = this.pipes[pipe];
    history.unfinished = Math.max(history.unfinished, history.issued - distance + 1);
  }

  /** A wait that is not `certain` holds only for code that runs when it does. */
  waitForTokens(tokens: number, certain: boolean): void {
    const table = certain ? this.state.tokens : this.tokens;
    let over = tokens | (tokens << READING_SHIFT);
    if (!certain) over &= ~this.unmaskedOwners[0];
    for (let i = 0; i < table.length; i++) table[i] &= ~over;
  }

  issueInOrder(pipe: number, { reads, writes, dwordWritten }: Touched): void {
    const history = this.pipes[pipe];
    const number = history.issued++;
    for (const reg of reads) history.lastRead[reg] = number;
    for (const reg of writes) history.lastWrite[reg] = number;
    if (dwordWritten >= 0) history.dwordWrites[dwordWritten] = number;
    else for (const reg of writes) history.otherWrites[reg] = number;
    this.waitForDistance(pipe, history.depth + 1);
  }

  issueWithToken(token: number, { reads, writes }: Touched, runsWhenDisabled: boolean): void {
    const writing = 1 << token;
    const reading = writing << READING_SHIFT;
    for (const table of [this.tokens, this.unmaskedTokens]) {
      // A send takes its descriptor from a0 as it issues.
      for (const reg of reads) if (reg !== this.address) table[reg] |= reading;
      for (const reg of writes) table[reg] |= writing;
    }
    if (runsWhenDisabled) this.unmaskedOwners[0] |= writing | reading;
  }
}
