/** What an instruction costs, by the two models that docs/simulator.md defines. */

import type { Instruction } from '../../hardware/isa/instruction.ts';
import { OPCODES } from '../../hardware/isa/opcodes.ts';
import { ARF, isAccumulator, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Message } from '../../hardware/messages/message.ts';
import type { Target } from '../../hardware/targets.ts';

export interface Timing {
  readonly slots: number;
  /** Cycles from its issue until it has read its sources, and until its result is there. */
  readonly readLatency: number;
  readonly latency: number;
  /** The unit that reads its sources, in order, if it takes a token. */
  readonly queue: number;
}

const MATH_QUEUE = -1;
const MATRIX_QUEUE = -2;
/** Added to a shared function's id. */
const SHARED_MEMORY_QUEUE = 16;

function resultLatency({ opcode, dst, condition }: Instruction, { latencies }: Target): number {
  if (opcode === 'math') return latencies.math;
  const isArf = (reg: number): boolean => dst.file === 'arf' && (dst.reg & 0xf0) === reg;
  const setsFlag = condition !== 'none' && opcode !== 'sel' && opcode !== 'csel';
  if (setsFlag || isArf(ARF.flag) || isArf(ARF.address)) return latencies.flag;
  return isAccumulator(dst) ? latencies.accumulator : latencies.alu;
}

/** Of any instruction but a send. Only arithmetic has a result. */
export function timingOf(inst: Instruction, target: Target): Timing {
  const { format } = OPCODES[inst.opcode];
  if (format === 'matrix') {
    const latency = target.latencies.matrix[Math.min(inst.func, 3) - 1];
    return { slots: inst.func, readLatency: inst.func, latency, queue: MATRIX_QUEUE };
  }
  if (format !== 'basic' && format !== 'ternary') return { slots: 1, readLatency: 0, latency: 0, queue: MATH_QUEUE };
  const widest = Math.max(...[inst.dst, ...inst.srcs].map(({ type }) => TYPE_BYTES[type]));
  const slots = Math.ceil((inst.execSize * widest) / target.grfBytes);
  return { slots, readLatency: slots, latency: resultLatency(inst, target), queue: MATH_QUEUE };
}

function messageLatency(message: Message, { execSize }: Instruction, { latencies }: Target): number {
  if (message.kind === 'barrier') return latencies.barrier;
  if (message.kind === 'end') return latencies.otherMessage;
  if (message.kind === 'sample' || message.kind === 'flushSampler') return latencies.sampler;
  if ('space' in message && message.space === 'shared') {
    return message.kind === 'fence' ? latencies.sharedFence : latencies.shared[Number(execSize > 16)];
  }
  return message.kind === 'fence' ? latencies.memoryFence : latencies.memory;
}

export function sendTimingOf(
  message: Message,
  inst: Instruction,
  payloadGrfs: number,
  responseGrfs: number,
  target: Target,
): Timing {
  const readLatency = target.latencies.payloadRead + payloadGrfs;
  return {
    slots: 1 + payloadGrfs + responseGrfs,
    readLatency,
    latency: Math.max(messageLatency(message, inst, target), readLatency),
    queue: inst.send!.sfid + ('space' in message && message.space === 'shared' ? SHARED_MEMORY_QUEUE : 0),
  };
}
