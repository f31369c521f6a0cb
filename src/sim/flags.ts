/** Predicates and conditions. A mask has one bit for each channel of the instruction, from bit 0. */

import type { Condition, Instruction } from '../hardware/isa/instruction.ts';
import type { Lanes } from './operands.ts';
import { FLAGS_DWORD, I32 } from './registers.ts';

export const lowBits = (count: number): number => (-1 >>> (32 - count)) | 0;

const flagBits = (flag: number): number => I32[FLAGS_DWORD + (flag >> 1)] >>> ((flag & 1) * 16);

function combinedFlags({ predicate, flag, execSize }: Instruction): number {
  const bits = flagBits(flag);
  if (predicate === 'anyv') return bits | flagBits(flag ^ 2);
  if (predicate === 'allv') return bits & flagBits(flag ^ 2);
  const size = Number.parseInt(predicate.slice(3), 10) || execSize;
  let result = 0;
  for (let at = 0; at < 32; at += size) {
    const group = lowBits(size) << at;
    if (predicate.startsWith('any') ? bits & group : (bits & group) === group) result |= group;
  }
  return result;
}

/** The channels that the predicate selects; all of them if there is none. */
export function predicateMask(inst: Instruction): number {
  if (inst.predicate === 'none') return -1;
  const bits = inst.predicate === 'normal' ? flagBits(inst.flag) : combinedFlags(inst);
  return (inst.predicateInvert ? ~bits : bits) >> inst.channelOffset;
}

export function writeFlags({ flag, channelOffset }: Instruction, mask: number, enabled: number): void {
  const shift = (flag & 1) * 16 + channelOffset;
  const at = FLAGS_DWORD + (flag >> 1);
  I32[at] = (I32[at] & ~(enabled << shift)) | ((mask & enabled) << shift);
}

// biome-ignore format: one loop for each condition
export function compareLanes(condition: Condition, a: Lanes, b: Lanes, count: number): number {
  let mask = 0;
  switch (condition) {
    case 'z': for (let i = 0; i < count; i++) if (a[i] === b[i]) mask |= 1 << i; break;
    case 'nz': case 'o': for (let i = 0; i < count; i++) if (a[i] !== b[i]) mask |= 1 << i; break;
    case 'l': for (let i = 0; i < count; i++) if (a[i] < b[i]) mask |= 1 << i; break;
    case 'le': for (let i = 0; i < count; i++) if (a[i] <= b[i]) mask |= 1 << i; break;
    case 'g': for (let i = 0; i < count; i++) if (a[i] > b[i]) mask |= 1 << i; break;
    case 'ge': for (let i = 0; i < count; i++) if (a[i] >= b[i]) mask |= 1 << i; break;
    case 'u': for (let i = 0; i < count; i++) if (Number.isNaN(a[i]) || Number.isNaN(b[i])) mask |= 1 << i;
  }
  return mask;
}
