/** From views of allocated registers to the regions that the hardware can address. */

import * as isa from '../../hardware/isa/operand.ts';
import { TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { laneOffsetBytes, laneStrideBytes, type Operand } from '../ir/ir.ts';

/** The words of `a0`. */
export const MAX_ADDRESSES = 16;
const MAX_OPERAND_GRFS = 2;
const MAX_ROW = 8;

export const addressOf = (operand: Operand, lane: number): number =>
  operand.reg!.address + laneOffsetBytes(operand, lane);

/** The most lanes that one instruction can take from the operand. */
export function maxLanes(operand: Operand, grfBytes: number): number {
  const stride = laneStrideBytes(operand);
  if (stride === 0) return Number.POSITIVE_INFINITY;
  const { kind, components, laneGroup } = operand.reg!;
  const lanes = (MAX_OPERAND_GRFS * grfBytes) / stride;
  const overhangs = (addressOf(operand, 0) % grfBytes) + TYPE_BYTES[operand.type] > stride;
  return Math.min(overhangs ? lanes / 2 : lanes, kind === 'vector' && components > 1 ? laneGroup : lanes);
}

function flagRegister({ reg, type }: Operand): isa.Operand {
  return isa.arf(isa.ARF.flag + (reg!.address >> 1), type, (reg!.address & 1) * 2, isa.SCALAR);
}

/** Rows may not cross from one GRF into the next. */
function regionOf(address: number, stride: number, size: number, execSize: number, grfBytes: number): isa.Region {
  if (stride === 0 || execSize === 1) return isa.SCALAR;
  const step = stride / size;
  let width = Math.min(execSize, MAX_ROW, grfBytes / stride);
  while (width > 1 && (address % (width * stride)) + size > stride) width /= 2;
  return width === 1 ? [step, 1, 0] : [width * step, width, step];
}

export function sourceOf(operand: Operand, lane: number, execSize: number, grfBytes: number): isa.Operand {
  const { reg, type } = operand;
  if (!reg) return isa.immediate(type, operand.bits);
  let source: isa.Operand;
  if (reg.kind === 'flag') source = flagRegister(operand);
  else {
    const address = addressOf(operand, lane);
    source = isa.grfAt(
      address,
      grfBytes,
      type,
      regionOf(address, laneStrideBytes(operand), TYPE_BYTES[type], execSize, grfBytes),
    );
  }
  source.negate = operand.negate;
  source.abs = operand.abs;
  return source;
}

export function destinationOf(operand: Operand, lane: number, grfBytes: number): isa.Operand {
  const { reg, type } = operand;
  let dst = isa.nullRegister(type);
  if (reg) dst = reg.kind === 'flag' ? flagRegister(operand) : isa.grfAt(addressOf(operand, lane), grfBytes, type);
  // Even a lone half takes a dword: a conversion demands that of its destination.
  dst.hstride = (laneStrideBytes(operand) || (type === 'hf' ? 4 : TYPE_BYTES[type])) / TYPE_BYTES[type];
  return dst;
}
