/**
 * The registers of the running thread. As on an execution unit there is one live set, which the scheduler swaps.
 * It is a module constant because V8 then compiles each access to a plain load, and `dispatch` never re-enters.
 */

import { ARF, GRF_BYTES, GRF_COUNT, type Operand } from '../hardware/isa/operand.ts';
import { SimulationError } from './errors.ts';

export const GRF_FILE_BYTES: number = GRF_COUNT * GRF_BYTES;

/** Where each architecture register sits, in bytes. */
export const PLACE = {
  address: 4096,
  flags: 4128,
  mask: 4136,
  state: 4144,
  control: 4160,
  acc: 4192,
  /** One double for each word of the accumulators, which hold integers more widely than their type does. */
  wideAcc: 4320,
  null: 4832,
  /** Three sources of 32 dwords, widened for `DwordStep`. */
  staging: 5088,
  end: 5472,
} as const;

const storage = new ArrayBuffer(PLACE.end);
export const U8: Uint8Array = new Uint8Array(storage);
export const I8: Int8Array = new Int8Array(storage);
export const U16: Uint16Array = new Uint16Array(storage);
export const I16: Int16Array = new Int16Array(storage);
export const U32: Uint32Array = new Uint32Array(storage);
export const I32: Int32Array = new Int32Array(storage);
export const F32: Float32Array = new Float32Array(storage);
export const WIDE_ACC: Float64Array = new Float64Array(storage, PLACE.wideAcc, 64);

export const CR0_DWORD: number = PLACE.control / 4;
export const FLAGS_DWORD: number = PLACE.flags / 4;

type Span = readonly [start: number, end: number];

const ARF_SPANS = new Map<number, Span>([
  [ARF.null, [PLACE.null, PLACE.staging]],
  [ARF.address, [PLACE.address, PLACE.flags]],
  [ARF.flag, [PLACE.flags, PLACE.flags + 4]],
  [ARF.flag + 1, [PLACE.flags + 4, PLACE.mask]],
  [ARF.mask, [PLACE.mask, PLACE.mask + 4]],
  [ARF.state, [PLACE.state, PLACE.control]],
  [ARF.control, [PLACE.control, PLACE.control + 12]],
  ...[0, 1, 2, 3].map((i): [number, Span] => [ARF.acc + i, [PLACE.acc + i * GRF_BYTES, PLACE.wideAcc]]),
]);

/** The byte at which a direct operand starts, given that it is `lengthBytes` long. */
export function placeOf({ file, reg, offsetBytes }: Operand, lengthBytes: number): number {
  const span = file === 'grf' ? [reg * GRF_BYTES, GRF_FILE_BYTES] : ARF_SPANS.get(reg);
  if (!span) throw new SimulationError('unknown architecture register');
  if (span[0] + offsetBytes + lengthBytes > span[1])
    throw new SimulationError('an operand runs past its register file');
  return span[0] + offsetBytes;
}
