/** Which in-order pipeline runs an instruction, and which one its scoreboard distance counts in. */

import type { Target } from '../targets.ts';
import type { Instruction } from './instruction.ts';
import { OPCODES } from './opcodes.ts';
import { isFloatType } from './operand.ts';
import { type ExecutionPipe, NO_SWSB, type Pipe, type Swsb, type SwsbUser } from './swsb.ts';

/** An instruction has finished once this many later ones have entered its pipe. */
export const PIPE_DEPTH: Readonly<Record<ExecutionPipe, number>> = { float: 10, int: 10, long: 14, math: 18 };

/** Whether it completes out of order, and so is tracked by a token and not by distance. */
export function isOutOfOrder({ opcode, dst, srcs }: Instruction, { pipes, hasDoubles }: Target): boolean {
  if (opcode === 'send' || opcode === 'dpas') return true;
  if (opcode === 'math') return !pipes.includes('math');
  return hasDoubles && !pipes.includes('long') && (dst.type === 'df' || srcs.some(({ type }) => type === 'df'));
}

export function needsToken(inst: Instruction, target: Target): boolean {
  return isOutOfOrder(inst, target) && !inst.atomic && (target.endTakesToken || !inst.send?.endOfThread);
}

export function swsbUser(inst: Instruction, target: Target): SwsbUser {
  if (inst.opcode === 'dpas') return 'matrix';
  return isOutOfOrder(inst, target) ? 'outOfOrder' : 'inOrder';
}

/** Undefined for instructions that a distance does not count: `sync`, `nop`, and those that use tokens. */
export function executionPipe(inst: Instruction, target: Target): ExecutionPipe | undefined {
  if (isOutOfOrder(inst, target) || inst.opcode === 'sync' || inst.opcode === 'nop') return undefined;
  if (!target.hasSplitPipes) return 'float';
  if (inst.opcode === 'math') return 'math';
  if (OPCODES[inst.opcode].format === 'branch' || inst.opcode === 'ret') return 'int';
  if (inst.dst.type === 'df') return 'long';
  return isFloatType(inst.dst.type) ? 'float' : 'int';
}

/** The pipe that an `inferred` distance on this instruction means. */
export function inferredPipe(inst: Instruction, target: Target): Exclude<Pipe, 'inferred'> {
  if (!target.hasSplitPipes) return 'float';
  if (inst.send) return 'all';
  const types = inst.opcode === 'sync' ? [] : inst.srcs.map(({ type }) => type);
  if (types.includes('df')) return 'long';
  return types.every(isFloatType) ? 'float' : 'int';
}

/** Waits for every earlier in-order instruction. */
export function waitForPrevious({ hasSplitPipes }: Target): Swsb {
  return { ...NO_SWSB, distance: 1, pipe: hasSplitPipes ? 'all' : 'inferred' };
}
