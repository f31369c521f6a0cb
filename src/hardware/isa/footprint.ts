/** The bytes that an instruction reads and writes, as far as the scoreboard is concerned. */

import { responseLength, src0Length, src1Length } from '../messages/descriptors.ts';
import type { Instruction } from './instruction.ts';
import {
  ARF,
  GRF_BYTES,
  GRF_COUNT,
  isFloatType,
  type Operand,
  sourceChannelBytes,
  TYPE_BYTES,
  VXH,
} from './operand.ts';

/** Pairs of a register and a mask of its bytes. */
export type Footprint = number[];

/** Numbers for the architecture registers that need waits, after those of the GRFs. Flags need none. */
export const TRACKED: Record<'address' | 'control' | 'acc', number> = {
  address: GRF_COUNT,
  control: GRF_COUNT + 1,
  acc: GRF_COUNT + 2,
};

export function addBytes(footprint: Footprint, start: number, length: number): void {
  for (let at = start, end = start + length; at < end; ) {
    const reg = Math.floor(at / GRF_BYTES);
    const count = Math.min(end, (reg + 1) * GRF_BYTES) - at;
    const mask = (-1 >>> (GRF_BYTES - count)) << (at % GRF_BYTES);
    if (footprint.at(-2) === reg) footprint[footprint.length - 1] |= mask;
    else footprint.push(reg, mask);
    at += count;
  }
}

/** The first register that both touch at the same byte, or -1. */
export function firstOverlap(a: Footprint, b: Footprint): number {
  for (let i = 0; i < a.length; i += 2) {
    for (let j = 0; j < b.length; j += 2) if (a[i] === b[j] && a[i + 1] & b[j + 1]) return a[i];
  }
  return -1;
}

function trackedNumber({ file, reg }: Operand): number {
  if (file === 'grf') return reg;
  if (file !== 'arf') return -1;
  if ((reg & 0xf0) === ARF.acc) return TRACKED.acc + (reg & 15);
  return reg === ARF.address ? TRACKED.address : reg === ARF.control ? TRACKED.control : -1;
}

/** Adds channels `first` up to `end` of a direct operand. */
export function addChannels(footprint: Footprint, operand: Operand, isDst: boolean, first: number, end: number): void {
  const reg = trackedNumber(operand);
  const size = TYPE_BYTES[operand.type];
  for (let channel = first; reg >= 0 && channel < end; channel++) {
    const offset = isDst ? channel * operand.hstride * size : sourceChannelBytes(operand, channel);
    addBytes(footprint, reg * GRF_BYTES + operand.offsetBytes + offset, size);
  }
}

export function readsAccumulator({ opcode }: Instruction): boolean {
  return opcode === 'mac' || opcode === 'mach';
}

export function writesAccumulator({ opcode, accWrite, jip }: Instruction): boolean {
  return (accWrite && jip < 0) || opcode === 'addc' || opcode === 'subb';
}

export interface Footprints {
  reads: Footprint;
  writes: Footprint;
  /** What it needs in order to issue at all: addresses and descriptors in `a0`, and the float modes in `cr0`. */
  controls: Footprint;
}

function sendFootprints({ send, dst, srcs }: Instruction, exDescriptor: number): Footprints {
  const result: Footprints = { reads: [], writes: [], controls: [] };
  const add = (footprint: Footprint, { file, reg }: Operand, grfs: number): void => {
    if (file === 'grf') addBytes(footprint, reg * GRF_BYTES, grfs * GRF_BYTES);
  };
  add(result.reads, srcs[0], src0Length(send!));
  add(result.reads, srcs[1], src1Length(exDescriptor));
  add(result.writes, dst, responseLength(send!));
  if (send!.exDescriptorDword >= 0) result.controls.push(TRACKED.address, 15 << (4 * send!.exDescriptorDword));
  return result;
}

/** Leaves out what only run time tells: the target of an indirect operand, and a length that is in `a0`. */
export function footprintsOf(inst: Instruction, exDescriptor: number = inst.send?.exDescriptor ?? 0): Footprints {
  if (inst.send) return sendFootprints(inst, exDescriptor);
  const { dst, srcs, execSize } = inst;
  const result: Footprints = { reads: [], writes: [], controls: [] };
  addChannels(result.writes, dst, true, 0, execSize);
  for (const src of srcs) addChannels(result.reads, src, false, 0, execSize);
  if (readsAccumulator(inst)) addBytes(result.reads, TRACKED.acc * GRF_BYTES, execSize * TYPE_BYTES[dst.type]);
  if (writesAccumulator(inst)) addBytes(result.writes, TRACKED.acc * GRF_BYTES, execSize * TYPE_BYTES[dst.type]);
  for (const { file, reg, vstride, width } of [dst, ...srcs]) {
    const words = vstride === VXH ? Math.ceil(execSize / width) : 1;
    if (file === 'indirect') addBytes(result.controls, TRACKED.address * GRF_BYTES + 2 * reg, 2 * words);
  }
  if ([dst, ...srcs].some(({ type }) => isFloatType(type))) result.controls.push(TRACKED.control, 15);
  return result;
}
