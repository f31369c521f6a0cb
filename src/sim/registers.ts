/**
 * The registers of the running thread. As on an execution unit there is one live set, which the scheduler swaps.
 * It is a module constant because V8 then compiles each access to a plain load, and `dispatch` never re-enters.
 */

import { ARF, type Operand } from '../hardware/isa/operand.ts';
import type { Target } from '../hardware/targets.ts';
import { SimulationError } from './errors.ts';

/** Where each architecture register sits, in bytes. They follow the largest file of general registers. */
export const PLACE = {
  address: 16384,
  flags: 16416,
  mask: 16432,
  state: 16448,
  control: 16464,
  message: 16476,
  timestamp: 16480,
  acc: 16512,
  /** One double for each word of the accumulators, which hold integers more widely than their type does. */
  wideAcc: 17024,
  null: 19072,
  end: 19328,
} as const;

const ACCUMULATORS = 8;

const storage = new ArrayBuffer(PLACE.end);
export const U8: Uint8Array = new Uint8Array(storage);
export const I8: Int8Array = new Int8Array(storage);
export const U16: Uint16Array = new Uint16Array(storage);
export const I16: Int16Array = new Int16Array(storage);
export const U32: Uint32Array = new Uint32Array(storage);
export const I32: Int32Array = new Int32Array(storage);
export const F32: Float32Array = new Float32Array(storage);
export const I64: BigInt64Array = new BigInt64Array(storage);
export const U64: BigUint64Array = new BigUint64Array(storage);
export const F64: Float64Array = new Float64Array(storage);
export const WIDE_ACC: Float64Array = new Float64Array(storage, PLACE.wideAcc, (PLACE.null - PLACE.wideAcc) / 8);

export const CR0_DWORD: number = PLACE.control / 4;
export const FLAGS_DWORD: number = PLACE.flags / 4;

/** By the kind of an architecture register. */
const ARF_PLACES = new Map<number, number>([
  [ARF.address, PLACE.address],
  [ARF.flag, PLACE.flags],
  [ARF.mask, PLACE.mask],
  [ARF.message, PLACE.message],
  [ARF.state, PLACE.state],
  [ARF.control, PLACE.control],
  [ARF.timestamp, PLACE.timestamp],
]);

function spanOf({ file, reg }: Operand, { grfBytes, grfCount, arfBytes }: Target): [start: number, end: number] {
  if (file === 'grf') return [reg * grfBytes, grfCount * grfBytes];
  if (reg === ARF.null) return [PLACE.null, PLACE.end];
  const [kind, number] = [reg & 0xf0, reg & 15];
  if (kind === ARF.acc) return [PLACE.acc + number * grfBytes, PLACE.acc + ACCUMULATORS * grfBytes];
  const size = arfBytes.get(reg);
  if (!size) throw new SimulationError('unknown architecture register');
  const start = ARF_PLACES.get(kind)! + number * size;
  return [start, start + size];
}

/** The byte at which a direct operand starts, given that it is `lengthBytes` long. */
export function placeOf(operand: Operand, lengthBytes: number, target: Target): number {
  const [start, end] = spanOf(operand, target);
  if (start + operand.offsetBytes + lengthBytes > end)
    throw new SimulationError('an operand runs past its register file');
  return start + operand.offsetBytes;
}
