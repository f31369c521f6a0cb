/** The bytes that an instruction reads and writes, as far as the scoreboard is concerned. */

import { responseLength, src0Length, src1Length } from '../messages/descriptors.ts';
import type { RegisterFile } from '../register-file.ts';
import type { Instruction } from './instruction.ts';
import { matricesOf } from './matrix.ts';
import { ARF, isFloatType, type Operand, sourceChannelBytes, TYPE_BYTES, VXH } from './operand.ts';

/** Pairs of a line of the register files and a mask of its bytes. */
export type Footprint = number[];

/** As many bytes as a mask has bits, whatever the size of a register. */
const LINE_BYTES = 32;
/** Past the largest file of general registers that an instruction can name. */
const ARF_START = 256 * 64;

/** The lines of the architecture registers that need waits. Flags need none. */
export const TRACKED: Record<'address' | 'control' | 'acc', number> = {
  address: ARF_START / LINE_BYTES,
  control: ARF_START / LINE_BYTES + 1,
  acc: ARF_START / LINE_BYTES + 2,
};

/** The name of the register that holds a line. */
export function registerOfLine(line: number, { grfBytes }: RegisterFile): string {
  const count = (lines: number): number => Math.floor((lines * LINE_BYTES) / grfBytes);
  if (line >= TRACKED.acc) return `acc${count(line - TRACKED.acc)}`;
  return line === TRACKED.address ? 'a0' : line === TRACKED.control ? 'cr0' : `g${count(line)}`;
}

export function addBytes(footprint: Footprint, start: number, length: number): void {
  for (let at = start, end = start + length; at < end; ) {
    const line = Math.floor(at / LINE_BYTES);
    const count = Math.min(end, (line + 1) * LINE_BYTES) - at;
    const mask = (-1 >>> (LINE_BYTES - count)) << (at % LINE_BYTES);
    if (footprint.at(-2) === line) footprint[footprint.length - 1] |= mask;
    else footprint.push(line, mask);
    at += count;
  }
}

/** The first line that both touch at the same byte, or -1. */
export function firstOverlap(a: Footprint, b: Footprint): number {
  for (let i = 0; i < a.length; i += 2) {
    for (let j = 0; j < b.length; j += 2) if (a[i] === b[j] && a[i + 1] & b[j + 1]) return a[i];
  }
  return -1;
}

/** The byte at which the operand's register starts, or -1 if it needs no waits. */
function trackedStart({ file, reg }: Operand, grfBytes: number): number {
  if (file === 'grf') return reg * grfBytes;
  if (file !== 'arf') return -1;
  if ((reg & 0xf0) === ARF.acc) return TRACKED.acc * LINE_BYTES + (reg & 15) * grfBytes;
  return reg === ARF.address ? TRACKED.address * LINE_BYTES : reg === ARF.control ? TRACKED.control * LINE_BYTES : -1;
}

/** Adds channels `first` up to `end` of a direct operand. */
export function addChannels(
  footprint: Footprint,
  operand: Operand,
  isDst: boolean,
  [first, end]: readonly [number, number],
  grfBytes: number,
): void {
  const start = trackedStart(operand, grfBytes);
  const size = TYPE_BYTES[operand.type];
  for (let channel = first; start >= 0 && channel < end; channel++) {
    const offset = isDst ? channel * operand.hstride * size : sourceChannelBytes(operand, channel);
    addBytes(footprint, start + operand.offsetBytes + offset, size);
  }
}

export function readsAccumulator({ opcode }: Instruction): boolean {
  return opcode === 'mac' || opcode === 'mach' || opcode === 'macl';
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

function sendFootprints({ send, dst, srcs }: Instruction, grfBytes: number, exDescriptor: number): Footprints {
  const result: Footprints = { reads: [], writes: [], controls: [] };
  const add = (footprint: Footprint, { file, reg }: Operand, grfs: number): void => {
    if (file === 'grf') addBytes(footprint, reg * grfBytes, grfs * grfBytes);
  };
  add(result.reads, srcs[0], src0Length(send!));
  add(result.reads, srcs[1], src1Length(exDescriptor));
  add(result.writes, dst, responseLength(send!));
  if (send!.exDescriptorDword >= 0) result.controls.push(TRACKED.address, 15 << (4 * send!.exDescriptorDword));
  return result;
}

function matrixFootprints(inst: Instruction, file: RegisterFile): Footprints {
  const result: Footprints = { reads: [], writes: [], controls: [] };
  for (const [i, { start, bytes }] of matricesOf(inst, file).entries())
    addBytes(i === 0 ? result.writes : result.reads, start, bytes);
  return result;
}

/** Leaves out what only run time tells: the target of an indirect operand, and a length that is in `a0`. */
export function footprintsOf(
  inst: Instruction,
  file: RegisterFile,
  exDescriptor: number = inst.send?.exDescriptor ?? 0,
): Footprints {
  const { grfBytes } = file;
  if (inst.send) return sendFootprints(inst, grfBytes, exDescriptor);
  if (inst.opcode === 'dpas') return matrixFootprints(inst, file);
  const { dst, srcs, execSize } = inst;
  const result: Footprints = { reads: [], writes: [], controls: [] };
  addChannels(result.writes, dst, true, [0, execSize], grfBytes);
  for (const src of srcs) addChannels(result.reads, src, false, [0, execSize], grfBytes);
  if (readsAccumulator(inst)) addBytes(result.reads, TRACKED.acc * LINE_BYTES, execSize * TYPE_BYTES[dst.type]);
  if (writesAccumulator(inst)) addBytes(result.writes, TRACKED.acc * LINE_BYTES, execSize * TYPE_BYTES[dst.type]);
  for (const { file, reg, vstride, width } of [dst, ...srcs]) {
    const words = vstride === VXH ? Math.ceil(execSize / width) : 1;
    if (file === 'indirect') addBytes(result.controls, TRACKED.address * LINE_BYTES + 2 * reg, 2 * words);
  }
  if ([dst, ...srcs].some(({ type }) => isFloatType(type))) result.controls.push(TRACKED.control, 15);
  return result;
}
