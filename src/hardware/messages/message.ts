/** What a send asks for, in terms that both generations share. `descriptors.ts` maps it to and from bits. */

import { GRF_BYTES } from '../isa/operand.ts';

export const SFID = { gateway: 3, threadSpawner: 7, dataPort0: 10, dataPort1: 12, slm: 14, ugm: 15 } as const;

/**
 * - `global`: 64-bit addresses.
 * - `shared`: 32-bit offsets into the group's shared memory.
 * - `scratch`: 32-bit offsets into the thread's scratch. A data-port message starts with a header whose dword 5 is
 *   `r0.5 & ~0x3ff`, dword 3 is `r0.3 & 15` and dword 2 is zero. An LSC message takes its extended descriptor from
 *   `a0`: `(r0.5 & ~0x3ff) | (second source's registers << 6) | sfid`.
 * - `state`: flat 32-bit addresses, where the push data is. LSC only.
 */
export type MemorySpace = 'global' | 'shared' | 'scratch' | 'state';

/**
 * - `vector`: `count` aligned elements a lane, from a byte address each. Each component fills whole registers.
 * - `scalar`: one element of 1, 2 or 4 bytes a lane, at any alignment, in the low bytes of a dword. The other bytes
 *   are undefined after a data-port load, and zero after an LSC load.
 * - `indexed`: one dword a lane, whose address counts dwords. Data port only.
 * - `block`: `count` consecutive elements from one dword-aligned address, whatever the execution mask. On the data
 *   ports the address is in the header (dwords 0 and 1 for `global`, else dword 2), and `count` is 4, 8, 16 or 32.
 * - `owords`: a data-port block that is 16-byte aligned, as every stored one must be. Outside `global` its address
 *   counts 16-byte units. Without `noMask`, a store writes dword n only if channel n % 16 is enabled.
 */
export type AccessForm = 'vector' | 'scalar' | 'indexed' | 'block' | 'owords';

// biome-ignore format: a table
export type AtomicOp =
  | 'inc' | 'dec' | 'load' | 'xchg' | 'add' | 'sub' | 'imin' | 'imax' | 'umin' | 'umax' | 'cmpxchg'
  | 'and' | 'or' | 'xor' | 'fadd' | 'fsub' | 'fmin' | 'fmax' | 'fcmpxchg';

export interface Access {
  kind: 'load' | 'store';
  space: MemorySpace;
  form: AccessForm;
  elementBytes: 1 | 2 | 4 | 8;
  count: number;
  /** Bypass the L1 cache. Only LSC can; parsing ignores it. */
  uncached?: boolean;
}

/** A compare-and-exchange sends the value to compare with, then the new one. */
export interface Atomic {
  kind: 'atomic';
  space: MemorySpace;
  op: AtomicOp;
  elementBytes: 4 | 8;
  returns: boolean;
}

/** Sends `r0`, and returns one register when earlier accesses are visible. Only LSC fences have a scope. */
export interface Fence {
  kind: 'fence';
  space: 'global' | 'shared';
  scope?: 'group' | 'local' | 'tile' | 'gpu' | 'allGpus' | 'systemRelease' | 'systemAcquire';
  flush?: 'none' | 'evict' | 'invalidate' | 'discard' | 'clean' | 'l3' | 'none6';
}

/**
 * `barrier` sends one register, zero but for dword 2: on Gfx12 `r0.2 & 0x7f000000`, and on Gfx12.5 the thread count
 * in each of the top two bytes. `sync bar` then waits. `end` sends a copy of `r0` from `r112` or above.
 */
export type Message = Access | Atomic | Fence | { kind: 'barrier' } | { kind: 'end' };

/** A message's payload, in registers and in this order, and its response. */
export interface MessageSizes {
  headerGrfs: number;
  addressGrfs: number;
  dataGrfs: number;
  responseGrfs: number;
}

export function atomicOperandCount(op: AtomicOp): number {
  if (op === 'inc' || op === 'dec' || op === 'load') return 0;
  return op === 'cmpxchg' || op === 'fcmpxchg' ? 2 : 1;
}

export function isBlock({ form }: Access): boolean {
  return form === 'block' || form === 'owords';
}

export function grfsFor(bytes: number): number {
  return Math.ceil(bytes / GRF_BYTES);
}

/** A data-port payload is laid out for 8 or 16 lanes, however few execute. */
export function payloadLanes(execSize: number, hasLsc: boolean): number {
  return hasLsc ? execSize : Math.max(execSize, 8);
}

export function messageSizes(message: Message, execSize: number, hasLsc: boolean): MessageSizes {
  if (message.kind !== 'load' && message.kind !== 'store' && message.kind !== 'atomic') {
    return { headerGrfs: 1, addressGrfs: 0, dataGrfs: 0, responseGrfs: Number(message.kind === 'fence') };
  }
  const lanes = payloadLanes(execSize, hasLsc);
  const componentGrfs = grfsFor(lanes * Math.max(message.elementBytes, 4));
  const sizes = {
    headerGrfs: Number(!hasLsc && message.space === 'scratch'),
    addressGrfs: grfsFor(lanes * (message.space === 'global' ? 8 : 4)),
    dataGrfs: 0,
    responseGrfs: 0,
  };
  if (message.kind === 'atomic') {
    sizes.dataGrfs = atomicOperandCount(message.op) * componentGrfs;
    sizes.responseGrfs = message.returns ? componentGrfs : 0;
    return sizes;
  }
  if (isBlock(message)) [sizes.headerGrfs, sizes.addressGrfs] = hasLsc ? [0, 1] : [1, 0];
  const valueGrfs = isBlock(message) ? grfsFor(message.count * message.elementBytes) : message.count * componentGrfs;
  sizes[message.kind === 'load' ? 'responseGrfs' : 'dataGrfs'] = valueGrfs;
  return sizes;
}
