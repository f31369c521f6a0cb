/** The copy engine, for linear surfaces. */

import { addressIn, bits } from './fields.ts';
import { GpuFault } from './gpu-fault.ts';
import type { GpuMemory } from './gpu-memory.ts';

const PIXEL_BYTES = [1, 2, 4, 8, 12, 16];

const pixelBytes = (command: Uint32Array): number => PIXEL_BYTES[bits(command[0], 21, 19)];

/** The address of each row of a rectangle, from the dwords that hold its surface's pitch and its first corner. */
function rowsOf(command: Uint32Array, layout: number, corner: number, base: number): number[] {
  if (bits(layout, 31, 30) !== 0) throw new GpuFault('tiled surfaces are not modelled');
  const pitch = bits(layout, 17, 0) + 1;
  const first = base + bits(corner, 31, 16) * pitch + bits(corner, 15, 0) * pixelBytes(command);
  const length = bits(command[3], 31, 16) - bits(command[2], 31, 16);
  return Array.from({ length }, (_, row) => first + row * pitch);
}

const targetRows = (command: Uint32Array): number[] => rowsOf(command, command[1], command[2], addressIn(command, 4));
const rowBytes = (command: Uint32Array): number =>
  (bits(command[3], 15, 0) - bits(command[2], 15, 0)) * pixelBytes(command);

/** XY_BLOCK_COPY_BLT */
export function copyBlock(command: Uint32Array, memory: GpuMemory): void {
  const sources = rowsOf(command, command[8], command[7], addressIn(command, 9));
  for (const [row, target] of targetRows(command).entries()) {
    memory.write(target, memory.read(sources[row], rowBytes(command)));
  }
}

/** XY_FAST_COLOR_BLT */
export function fillBlock(command: Uint32Array, memory: GpuMemory): void {
  const colour = new Uint8Array(command.slice(7, 11).buffer, 0, pixelBytes(command));
  for (const target of targetRows(command)) memory.write(target, Buffer.alloc(rowBytes(command), colour));
}

/** Xe2's commands move rows of bytes. Each count is stored less one, and only a matrix has several rows. */
function forEachRow(command: Uint32Array, move: (row: number, length: number) => void): void {
  const isMatrix = bits(command[0], 18, 17) === 1;
  const rows = isMatrix ? bits(command[2], 17, 0) + 1 : 1;
  for (let row = 0; row < rows; row++) move(row, bits(command[1], 23, 0) + 1);
}

const rowAt = (base: number, pitch: number, row: number): number => base + row * (bits(pitch, 17, 0) + 1);

/** MEM_COPY */
export function copyMemory(command: Uint32Array, memory: GpuMemory): void {
  forEachRow(command, (row, length) => {
    const bytes = memory.read(rowAt(addressIn(command, 5), command[3], row), length);
    memory.write(rowAt(addressIn(command, 7), command[4], row), bytes);
  });
}

/** MEM_SET */
export function setMemory(command: Uint32Array, memory: GpuMemory): void {
  forEachRow(command, (row, length) => {
    memory.write(rowAt(addressIn(command, 4), command[3], row), Buffer.alloc(length, bits(command[6], 31, 24)));
  });
}
