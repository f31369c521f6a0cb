/**
 * The workarounds that span several instructions. Our code must have them all. Code that lacks one, such as Mesa's, is
 * still legal to the simulator, as nobody can say what the hardware would do with it.
 */

import { parseMessage } from '../messages/descriptors.ts';
import type { Message } from '../messages/message.ts';
import type { Target } from '../targets.ts';
import { findHiddenHazard } from './hidden-hazards.ts';
import type { Instruction } from './instruction.ts';
import { MAX_MATRIX_ROWS } from './matrix.ts';
import { OPCODES } from './opcodes.ts';
import { ARF, isNull } from './operand.ts';
import { reusesSecondSource } from './reused-sources.ts';

export const readsIndirectly = ({ srcs }: Instruction): boolean => srcs.some(({ file }) => file === 'indirect');
export const writesAddress = ({ dst }: Instruction): boolean => dst.file === 'arf' && dst.reg === ARF.address;

export const isWhileAfterBranch = (inst: Instruction, previous: Instruction | undefined): boolean =>
  inst.opcode === 'while' && previous !== undefined && OPCODES[previous.opcode].format === 'branch';

/** Instructions that may run for only one of two fused threads, or end that. */
export function needsReadBufferFlush({ opcode, send, predicate, dst }: Instruction): boolean {
  if (send) return predicate !== 'none' && !isNull(dst);
  return opcode === 'if' || opcode === 'while' || opcode === 'break' || opcode === 'goto';
}

export const needsFlushAtEnd = ({ send }: Instruction, { errata, grfCount }: Target): boolean =>
  errata.largeFileNeedsFlushAtEnd && grfCount > 128 && send?.endOfThread === true;

/** The places of the products that are the first since a jump, a jump's target or a predicated load. */
export function productsAfterBranches(code: readonly Instruction[], { errata }: Target): Set<number> {
  const found = new Set<number>();
  if (!errata.branchesLeaveFactorStale || !code.some(({ opcode }) => opcode === 'dpas')) return found;
  const targets = new Set(code.map(({ jip }) => jip));
  let isStale = false;
  for (const [index, inst] of code.entries()) {
    isStale ||= targets.has(index) || OPCODES[inst.opcode].format === 'branch' || needsReadBufferFlush(inst);
    if (inst.opcode !== 'dpas') continue;
    if (isStale) found.add(index);
    isStale = false;
  }
  return found;
}

/** The memory that a message writes and others may read. On the data ports, one fence serves buffers and images. */
export function writtenSpace(message: Message): 'global' | 'shared' | undefined {
  if (message.kind === 'writeImage') return 'global';
  if ((message.kind !== 'store' && message.kind !== 'atomic') || message.space === 'scratch') return undefined;
  return message.space === 'shared' ? 'shared' : 'global';
}

/** A write that may leave the L1 cache, with nothing to wait for. */
export function isUncachedWrite(message: Message): boolean {
  if (message.kind !== 'store' && message.kind !== 'atomic') return false;
  if (message.space !== 'global' && message.space !== 'surface') return false;
  return message.kind === 'atomic' ? !message.returns : message.caching !== 'cached';
}

export const isUnawaitedSharedWrite = (message: Message): boolean =>
  writtenSpace(message) === 'shared' && !(message.kind === 'atomic' && message.returns);

/** Whether instruction `index`, or a `sync` just before it, waits for the last instruction of every pipe. */
function waitsForPrevious(code: readonly Instruction[], index: number, { hasSplitPipes }: Target): boolean {
  for (let at = index; at === index || code[at]?.opcode === 'sync'; at--) {
    const { swsb, send } = code[at];
    if (swsb.distance === 1 && (swsb.pipe === 'all' || !hasSplitPipes || send)) return true;
  }
  return false;
}

function lastBefore(code: readonly Instruction[], index: number): Instruction | undefined {
  let at = index - 1;
  while (code[at]?.opcode === 'sync') at--;
  return code[at];
}

function checkNeighbours(code: readonly Instruction[], index: number, target: Target): string | undefined {
  const { errata } = target;
  const inst = code[index];
  if (inst.opcode === 'sync') return undefined;
  const previous = lastBefore(code, index);
  if (errata.readBuffersGoStale && needsReadBufferFlush(inst) && !(previous?.opcode === 'csel' && previous.noMask)) {
    return 'a csel must flush the read buffers first';
  }
  if (errata.waitBeforeAddressWrite && writesAddress(inst) && !waitsForPrevious(code, index, target)) {
    return 'a write of a0 must wait for the instruction before it';
  }
  if (errata.waitAfterIndirectRead && previous && readsIndirectly(previous) && !waitsForPrevious(code, index, target)) {
    return 'it must wait for the indirect read before it';
  }
  if (errata.whileCannotFollowBranch && isWhileAfterBranch(inst, code[index - 1]))
    return 'a while cannot follow a branch';
  if (errata.productsKeepSecondSource && reusesSecondSource((i) => code[i], index, target)) {
    return 'a product cannot share its second source with the instruction before it';
  }
  if (errata.fullProductReadsStale && inst.opcode === 'dpas' && inst.func === MAX_MATRIX_ROWS) {
    return 'a product of eight rows must be split';
  }
  if (needsFlushAtEnd(inst, target) && previous?.opcode !== 'csel') return 'with 256 registers a csel must come first';
  if (errata.fetchesPastEnd && inst.send?.endOfThread && index === code.length - 1) {
    return 'an instruction must follow the end of the thread';
  }
}

/** Our code has one end, and no branch skips the fences before it. So it is enough to look in the order of the text. */
function findUnfencedEnd(code: readonly Instruction[], target: Target): Broken | undefined {
  const { fenceWritesBeforeEnd, fenceUncachedBeforeEnd, fenceSharedBeforeEnd } = target.errata;
  const needsFence = (message: Message): boolean =>
    fenceWritesBeforeEnd ||
    (fenceUncachedBeforeEnd && isUncachedWrite(message)) ||
    (fenceSharedBeforeEnd && isUnawaitedSharedWrite(message));
  const unfenced = new Set<string>();
  for (const [index, inst] of code.entries()) {
    const message = inst.send && parseMessage(inst, target);
    if (message?.kind === 'fence') unfenced.delete(message.space);
    else if (message?.kind === 'end' && unfenced.size > 0) {
      return [index, `writes to ${[...unfenced].join(' and ')} memory need a fence before the end`];
    } else if (message && needsFence(message)) {
      const space = writtenSpace(message);
      if (space) unfenced.add(space);
    }
  }
}

export type Broken = [index: number, rule: string];

/** The first instruction that lacks a workaround. */
export function findMissingWorkaround(code: readonly Instruction[], target: Target): Broken | undefined {
  for (let index = 0; index < code.length; index++) {
    const rule = checkNeighbours(code, index, target);
    if (rule) return [index, rule];
  }
  for (const index of productsAfterBranches(code, target)) {
    const { opcode, dst } = lastBefore(code, index)!;
    if (opcode !== 'mov' || dst.reg !== code[index].srcs[1].reg)
      return [index, 'after a branch, B must be written again'];
  }
  return findHiddenHazard(code, target) ?? findUnfencedEnd(code, target);
}
