/** The descriptors of the two data ports: a message type, six control bits, and an index into the binding table. */

import {
  type Access,
  type Atomic,
  type AtomicOp,
  bitsOf,
  channelMaskOf,
  type Fence,
  HAS_HEADER,
  isBlock,
  isFloatAtomic,
  SFID,
  type SharedFunction,
  type SurfaceRef,
  type TypedAccess,
} from './message.ts';

export type PortMessage = Access | Atomic | Fence | TypedAccess;

/** In place of an index into the binding table. Both of the last two mean no surface at all. */
export const BTI = { bindless: 252, shared: 254, stateless: 253, coherent: 255 } as const;

type Pair = readonly [load: number, store: number];
type PortType =
  'owords' | 'block' | 'indexed' | 'scalar' | 'vector' | 'typed' | 'globalScattered' | 'globalVector' | 'globalBlock';

/** The port of each kind of access, and its message types. No block that is stored may be unaligned. */
// biome-ignore format: a table
export const ACCESS_TYPES: Readonly<Record<PortType, readonly [sfid: number, types: Pair]>> = {
  owords: [SFID.dataPort0, [0x00, 0x08]],
  block: [SFID.dataPort0, [0x01, -1]],
  indexed: [SFID.dataPort0, [0x03, 0x0b]],
  scalar: [SFID.dataPort0, [0x04, 0x0c]],
  vector: [SFID.dataPort1, [0x01, 0x09]],
  typed: [SFID.dataPort1, [0x05, 0x0d]],
  globalScattered: [SFID.dataPort1, [0x10, 0x1a]],
  globalVector: [SFID.dataPort1, [0x11, 0x19]],
  globalBlock: [SFID.dataPort1, [0x14, 0x15]],
};
export const ATOMIC_TYPES = { integer: 0x02, float: 0x1b, globalInteger: 0x12, globalFloat: 0x1d } as const;
export const FENCE = { type: 0x07, commits: 0x20, invalidatesL1: 0x01 } as const;
/** On port 0 this bit, the highest of the type, marks a block of scratch, whose other bits are its own. */
export const HWORDS = { isScratch: 0x40000, isStore: 0x20000, masksDwords: 0x10000, unitBytes: 32 } as const;

// biome-ignore format: a table
export const ATOMIC_CODES: Readonly<Partial<Record<AtomicOp, number>>> = {
  and: 1, or: 2, xor: 3, xchg: 4, inc: 5, dec: 6, add: 7, sub: 8, imax: 10, imin: 11, umax: 12, umin: 13, cmpxchg: 14,
  fmax: 1, fmin: 2, fcmpxchg: 3,
};
/** In dwords, by their code. */
export const BLOCK_SIZES: readonly number[] = [4, -1, 8, 16, 32];
const POWERS = [1, 2, 4, 8];

type Operation = readonly [sfid: number, type: number, control: number];

function access(name: PortType, isStore: boolean, control: number): Operation | undefined {
  const [sfid, types] = ACCESS_TYPES[name];
  const type = types[Number(isStore)];
  return type < 0 || control < 0 ? undefined : [sfid, type, control];
}

function atomicOperation({ space, op, elementBytes, returns }: Atomic, lanes: number): Operation | undefined {
  const code = ATOMIC_CODES[op];
  const [isFloat, isWide] = [isFloatAtomic(op), elementBytes === 8];
  if (code === undefined || (isWide && (isFloat || space !== 'global'))) return undefined;
  const control = code | (Number(returns) << 5);
  if (space === 'shared' || space === 'surface') {
    return [SFID.dataPort1, ATOMIC_TYPES[isFloat ? 'float' : 'integer'], control | (Number(lanes === 8) << 4)];
  }
  if (space !== 'global' || lanes !== 8) return undefined;
  return [SFID.dataPort1, ATOMIC_TYPES[isFloat ? 'globalFloat' : 'globalInteger'], control | (Number(isWide) << 4)];
}

function blockOperation({ kind, space, form, count }: Access): Operation | undefined {
  const [size, isStore] = [BLOCK_SIZES.indexOf(count), kind === 'store'];
  if (space !== 'global') return access(form === 'block' ? 'block' : 'owords', isStore, size);
  return form === 'block' && isStore
    ? undefined
    : access('globalBlock', isStore, size | (Number(form === 'block') << 3));
}

function accessOperation(message: Access, lanes: number): Operation | undefined {
  const { kind, space, form, elementBytes, count } = message;
  const [isStore, isGlobal, simd16] = [kind === 'store', space === 'global', Number(lanes === 16)];
  if (form === 'scalar' && count === 1 && elementBytes < 8) {
    const size = POWERS.indexOf(elementBytes) << 2;
    return isGlobal
      ? access('globalScattered', isStore, size | (simd16 << 4))
      : access('scalar', isStore, size | simd16);
  }
  if (form === 'scattered' && isGlobal && elementBytes >= 4) {
    return access('globalScattered', isStore, (elementBytes / 4) | (POWERS.indexOf(count) << 2) | (simd16 << 4));
  }
  if (elementBytes !== 4) return undefined;
  if (isBlock(message)) return blockOperation(message);
  if (form === 'indexed' && count === 1 && !isGlobal && space !== 'shared')
    return access('indexed', isStore, 2 | simd16);
  if (form !== 'vector' || count > 4) return undefined;
  return access(isGlobal ? 'globalVector' : 'vector', isStore, (~channelMaskOf(message) & 15) | ((2 - simd16) << 4));
}

function describeHwords({ kind, space, elementBytes, count, offsetBytes = 0 }: Access): SharedFunction | undefined {
  const [size, offset] = [POWERS.indexOf(count / 8), offsetBytes / HWORDS.unitBytes];
  if (space !== 'scratch' || elementBytes !== 4 || size < 0 || bitsOf(offset, 11, 0) !== offset) return undefined;
  const direction = kind === 'store' ? HWORDS.isStore | HWORDS.masksDwords : 0;
  return [SFID.dataPort0, HAS_HEADER | HWORDS.isScratch | direction | (size << 12) | offset];
}

export const indexOf = (surface: SurfaceRef): number => (surface === 'bindless' ? BTI.bindless : surface);

function joined(operation: Operation | undefined, index: number, hasHeader: boolean): SharedFunction | undefined {
  return operation && [operation[0], (hasHeader ? HAS_HEADER : 0) | (operation[1] << 14) | (operation[2] << 8) | index];
}

export function describePort(message: PortMessage, lanes: number): SharedFunction | undefined {
  if (message.kind === 'fence') {
    const control = FENCE.commits | ((message.flush ?? 'none') === 'none' ? 0 : FENCE.invalidatesL1);
    return joined([SFID.dataPort0, FENCE.type, control], message.space === 'shared' ? BTI.shared : 0, true);
  }
  if ('coordinates' in message) {
    const operation = access('typed', message.kind === 'writeImage', (~message.channelMask & 15) | (1 << 4));
    return lanes === 8 ? joined(operation, indexOf(message.surface), false) : undefined;
  }
  const { space, surface, offsetBytes } = message;
  if (offsetBytes && (message.kind === 'atomic' || message.form !== 'hwords')) return undefined;
  const index = surface !== undefined ? indexOf(surface) : space === 'shared' ? BTI.shared : BTI.stateless;
  if (message.kind === 'atomic') return lanes > 16 ? undefined : joined(atomicOperation(message, lanes), index, false);
  if (message.form === 'hwords') return describeHwords(message);
  // A block has no lanes, and Mesa spills four registers with a SIMD32 send.
  if (lanes > 16 && !isBlock(message)) return undefined;
  return joined(accessOperation(message, lanes), index, isBlock(message) || space === 'scratch');
}
