/**
 * Two conflicts that Intel's compiler waits for, though the instructions touch no byte in common or the hardware is
 * said to interlock them. They are looked for within straight code.
 */

import type { Target } from '../targets.ts';
import type { Instruction } from './instruction.ts';
import { OPCODES } from './opcodes.ts';
import { ARF, type Operand, sourceChannelBytes, TYPE_BYTES } from './operand.ts';
import { executionPipe, inferredPipe, PIPE_DEPTH } from './pipes.ts';
import type { ExecutionPipe } from './swsb.ts';

const LANES_PER_FLAG_WORD = 16;

function laneFlagWords({ flag, channelOffset, execSize }: Instruction): number {
  const first = flag + Math.floor(channelOffset / LANES_PER_FLAG_WORD);
  return (execSize > LANES_PER_FLAG_WORD ? 3 : 1) << first;
}

function operandFlagWords({ file, reg, offsetBytes, type }: Operand): number {
  if (file !== 'arf' || (reg & 0xf0) !== ARF.flag) return 0;
  return (TYPE_BYTES[type] > 2 ? 3 : 1) << (2 * (reg - ARF.flag) + (offsetBytes >> 1));
}

/** A bit for each 16-bit word of the flag registers. */
export function flagWordsRead(inst: Instruction): number {
  let words = inst.predicate === 'none' ? 0 : laneFlagWords(inst);
  for (const src of inst.srcs) words |= operandFlagWords(src);
  return words;
}

export function flagWordsWritten(inst: Instruction): number {
  const setsFlag = inst.condition !== 'none' && inst.opcode !== 'sel' && inst.opcode !== 'csel';
  return operandFlagWords(inst.dst) | (setsFlag ? laneFlagWords(inst) : 0);
}

function grfsOf(operand: Operand, isDst: boolean, execSize: number, { grfBytes }: Target): number[] {
  const { file, reg, offsetBytes, hstride, type } = operand;
  if (file !== 'grf') return [];
  const last = isDst ? (execSize - 1) * hstride * TYPE_BYTES[type] : sourceChannelBytes(operand, execSize - 1);
  return offsetBytes + last < grfBytes ? [reg] : [reg, reg + 1];
}

function grfsReadTwice({ srcs, execSize }: Instruction, target: Target): number[] {
  if (!srcs.some((a, i) => srcs.some((b, j) => j > i && b.file === a.file && Math.abs(a.reg - b.reg) < 2))) return [];
  return srcs.flatMap((src) => grfsOf(src, false, execSize, target)).filter((reg, i, all) => all.indexOf(reg) < i);
}

function conflictWith(
  running: Map<ExecutionPipe, Instruction[]>,
  inst: Instruction,
  target: Target,
): string | undefined {
  const { errata } = target;
  const ownPipe = executionPipe(inst, target);
  const shared = errata.sharedSourceIsReadOnce && ownPipe ? grfsReadTwice(inst, target) : [];
  const flags = errata.flagWritesRace ? flagWordsWritten(inst) : 0;
  if (shared.length === 0 && flags === 0) return undefined;
  for (const [pipe, earlier] of running) {
    for (const other of earlier) {
      const reg = grfsOf(other.dst, true, other.execSize, target).find((written) => shared.includes(written));
      if (reg !== undefined) return `two sources lie in g${reg}, so it must wait for every write to that register`;
      if (pipe !== ownPipe && flags & (flagWordsRead(other) | flagWordsWritten(other))) {
        return `it overwrites a flag that the ${pipe} pipe may still be using`;
      }
    }
  }
}

export function findHiddenHazard(code: readonly Instruction[], target: Target): [number, string] | undefined {
  /** The instructions of each pipe that may not have finished, oldest first. */
  const running = new Map<ExecutionPipe, Instruction[]>();
  for (const [index, inst] of code.entries()) {
    if (OPCODES[inst.opcode].format === 'branch') {
      running.clear();
      continue;
    }
    const { distance, pipe: named } = inst.swsb;
    const awaited = distance === 0 ? undefined : named === 'inferred' ? inferredPipe(inst, target) : named;
    for (const [pipe, earlier] of running) {
      if (awaited === pipe || awaited === 'all') earlier.splice(0, earlier.length - distance + 1);
    }
    const conflict = conflictWith(running, inst, target);
    if (conflict) return [index, conflict];
    const pipe = executionPipe(inst, target);
    if (!pipe) continue;
    const earlier = running.get(pipe) ?? [];
    running.set(pipe, earlier);
    if (earlier.push(inst) > PIPE_DEPTH[pipe]) earlier.shift();
  }
}
