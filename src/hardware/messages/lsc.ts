/** The descriptors of the load/store cache, from Gfx12.5 on. */

import { bits, readBits, writeBits } from '../isa/encoding/words.ts';
import type { MemoryPort } from '../memory-port.ts';
import {
  type Access,
  type Atomic,
  type AtomicOp,
  bitsOf,
  channelMaskOf,
  channelsIn,
  type Fence,
  isFloatAtomic,
  type Sent,
  SFID,
  type SharedFunction,
  type SurfaceRef,
  type TypedAccess,
  vectorOf,
} from './message.ts';

// biome-ignore format: a table
export const ATOMICS: AtomicOp[] = [
  'inc', 'dec', 'load', 'xchg', 'add', 'sub', 'imin', 'imax', 'umin', 'umax', 'cmpxchg',
  'fadd', 'fsub', 'fmin', 'fmax', 'fcmpxchg', 'and', 'or', 'xor',
];
const OP = { load: 0, store: 4, withChannelMask: 2, firstAtomic: 8, fence: 31 };
export const COUNTS: readonly number[] = [1, 2, 3, 4, 8, 16, 32, 64];
/** By the code of a data size. Bytes and words are those that take a dword in a register. */
const ELEMENT_BYTES = [undefined, undefined, 4, 8, 1, 2] as const;
const ADDRESS_SIZE = { a32: 2, a64: 3 };
const ADDRESS_TYPE = { flat: 0, bindless: 1, scratch: 2, bindingTable: 3 };
/** By the type of an address: the bits of the extended descriptor that hold an offset to add to it. */
const OFFSET_BITS = ['31:12', '31:19 15:12', '31:19 15:12', '23:12'].map(bits);
const IS_TRANSPOSED = 1 << 15;
/** The codes up to `uncached` bypass L1. */
const CACHING = { uncached: 2, cachedLoad: 4, writeBack: 7 };
export const FENCE_SCOPES = ['group', 'local', 'tile', 'gpu', 'allGpus', 'systemRelease', 'systemAcquire'] as const;
export const FENCE_FLUSHES = ['none', 'evict', 'invalidate', 'discard', 'clean', 'l3', 'none6'] as const;
const FENCE_SFIDS = { global: SFID.ugm, shared: SFID.slm, image: SFID.tgm };

export type LscMessage = Access | Atomic | Fence | TypedAccess;

function atomicOperation({ op, space, elementBytes }: Atomic): number | undefined {
  const isWide = elementBytes === 8;
  const isSupported =
    space === 'shared'
      ? op !== 'fadd' && op !== 'fsub' && (!isWide || op === 'cmpxchg')
      : space === 'global' || space === 'surface';
  return isSupported && !(isWide && isFloatAtomic(op)) ? OP.firstAtomic + ATOMICS.indexOf(op) : undefined;
}

function accessOperation(message: Access, lanes: number, { maxLanes }: MemoryPort): number | undefined {
  const { kind, form, elementBytes, count } = message;
  if (form === 'scalar') return count === 1 && elementBytes < 8 ? OP[kind] : undefined;
  if (elementBytes < 4 || !COUNTS.includes(count)) return undefined;
  const counted = OP[kind] | (COUNTS.indexOf(count) << 12);
  if (form === 'block') return lanes === 1 ? counted | IS_TRANSPOSED : undefined;
  if (form !== 'vector' || count > (lanes <= maxLanes / 2 ? 8 : 4)) return undefined;
  return elementBytes === 8 || count > 4 ? counted : OP[kind] | OP.withChannelMask | (channelMaskOf(message) << 12);
}

function cachingOf(message: Access | Atomic): number {
  if (message.kind === 'atomic') return CACHING.uncached;
  if (message.space === 'shared' || !message.caching) return 0;
  return CACHING[message.caching === 'uncached' ? 'uncached' : message.kind === 'load' ? 'cachedLoad' : 'writeBack'];
}

function onSurface(sfid: number, control: number, surface: SurfaceRef): SharedFunction {
  if (surface === 'bindless') return [sfid, control | (ADDRESS_TYPE.bindless << 29)];
  return [sfid, control | (ADDRESS_TYPE.bindingTable << 29), surface << 24];
}

function addressed({ space, surface }: Access | Atomic, control: number, { stateBinding }: MemoryPort): SharedFunction {
  const binding = surface ?? (space === 'state' ? stateBinding : null);
  if (binding !== null) return onSurface(SFID.ugm, control, binding);
  return [
    space === 'shared' ? SFID.slm : SFID.ugm,
    control | (ADDRESS_TYPE[space === 'scratch' ? 'scratch' : 'flat'] << 29),
  ];
}

function withOffset([sfid, control, extended = 0]: SharedFunction, offsetBytes: number): SharedFunction | undefined {
  const place = OFFSET_BITS[bitsOf(control, 30, 29)];
  if (offsetBytes % 4 !== 0 || offsetBytes < -place.limit / 2 || offsetBytes >= place.limit / 2) return undefined;
  const word = Int32Array.of(extended);
  writeBits(word, place, offsetBytes & (place.limit - 1));
  return [sfid, control, word[0]];
}

const dataSizeOf = (elementBytes: Access['elementBytes']): number => ELEMENT_BYTES.indexOf(elementBytes) << 9;

export function describeLsc(message: LscMessage, lanes: number, port: MemoryPort): SharedFunction | undefined {
  if (message.kind === 'fence') {
    const { scope = 'group', flush = 'none' } = message;
    const control = (ADDRESS_SIZE.a32 << 7) | (FENCE_SCOPES.indexOf(scope) << 9) | (FENCE_FLUSHES.indexOf(flush) << 12);
    return [FENCE_SFIDS[message.space], OP.fence | control];
  }
  if ('coordinates' in message) {
    const operation = OP[message.kind === 'readImage' ? 'load' : 'store'] | OP.withChannelMask;
    const control = operation | (ADDRESS_SIZE.a32 << 7) | dataSizeOf(4) | (message.channelMask << 12);
    return lanes <= port.maxTypedLanes ? onSurface(SFID.tgm, control, message.surface) : undefined;
  }
  const { space, offsetBytes, elementBytes } = message;
  const operation = message.kind === 'atomic' ? atomicOperation(message) : accessOperation(message, lanes, port);
  if (operation === undefined || lanes > port.maxLanes) return undefined;
  const addressSize = ADDRESS_SIZE[space === 'global' ? 'a64' : 'a32'];
  const control = operation | (addressSize << 7) | dataSizeOf(elementBytes) | (cachingOf(message) << 17);
  const found = addressed(message, control, port);
  if (!offsetBytes) return found;
  return port.hasAddressOffsets ? withOffset(found, offsetBytes) : undefined;
}

function parseAddress(
  { sfid, descriptor, exDescriptor, isAddressed }: Sent,
  { stateBinding }: MemoryPort,
): Pick<Access, 'space' | 'surface'> | undefined {
  const [size, type] = [bitsOf(descriptor, 8, 7), bitsOf(descriptor, 30, 29)];
  if (type === ADDRESS_TYPE.flat && size === ADDRESS_SIZE.a64)
    return sfid === SFID.ugm ? { space: 'global' } : undefined;
  if (size !== ADDRESS_SIZE.a32) return undefined;
  if (sfid === SFID.slm) return type === ADDRESS_TYPE.flat ? { space: 'shared' } : undefined;
  if (type === ADDRESS_TYPE.flat) return stateBinding === null ? { space: 'state' } : undefined;
  if (type === ADDRESS_TYPE.scratch) return { space: 'scratch' };
  if (type === ADDRESS_TYPE.bindless) return { space: 'surface', surface: 'bindless' };
  if (isAddressed) return undefined;
  return exDescriptor >>> 24 === stateBinding ? { space: 'state' } : { space: 'surface', surface: exDescriptor >>> 24 };
}

function parseOffset({ descriptor, exDescriptor }: Sent): number {
  const place = OFFSET_BITS[bitsOf(descriptor, 30, 29)];
  const value = readBits(Int32Array.of(exDescriptor), place);
  return value < place.limit / 2 ? value : value - place.limit;
}

function parseFence({ sfid, descriptor }: Sent): Fence | undefined {
  const space = (Object.keys(FENCE_SFIDS) as Fence['space'][]).find((each) => FENCE_SFIDS[each] === sfid)!;
  const [scope, flush] = [FENCE_SCOPES[bitsOf(descriptor, 11, 9)], FENCE_FLUSHES[bitsOf(descriptor, 14, 12)]];
  return scope && flush && { kind: 'fence', space, scope, flush };
}

function parseShape(descriptor: number, elementBytes: Access['elementBytes']) {
  if (descriptor & OP.withChannelMask) return elementBytes === 4 ? vectorOf(bitsOf(descriptor, 15, 12)) : undefined;
  const count = COUNTS[bitsOf(descriptor, 14, 12)];
  // Only this form of a single dword may be unaligned.
  const isScalar = elementBytes < 4 || (elementBytes === 4 && count === 1);
  return { form: descriptor & IS_TRANSPOSED ? 'block' : isScalar ? 'scalar' : 'vector', elementBytes, count } as const;
}

export function parseLsc(sent: Sent, port: MemoryPort): LscMessage | undefined {
  const { sfid, descriptor } = sent;
  const operation = bitsOf(descriptor, 5, 0);
  if (operation === OP.fence) return parseFence(sent);
  const base = parseAddress(sent, port);
  const offsetBytes = port.hasAddressOffsets && sfid !== SFID.tgm ? parseOffset(sent) : 0;
  const address = base && { ...base, ...(offsetBytes !== 0 && { offsetBytes }) };
  const elementBytes = ELEMENT_BYTES[bitsOf(descriptor, 11, 9)];
  if (!address || !elementBytes) return undefined;
  if (operation >= OP.firstAtomic) {
    const op = ATOMICS[operation - OP.firstAtomic];
    if (!op || sfid === SFID.tgm || (elementBytes !== 4 && elementBytes !== 8) || bitsOf(descriptor, 15, 12))
      return undefined;
    return { kind: 'atomic', ...address, op, elementBytes, returns: sent.responseGrfs > 0 };
  }
  const isStore = (operation & OP.store) !== 0;
  const shape = operation & 1 ? undefined : parseShape(descriptor, elementBytes);
  if (!shape?.count) return undefined;
  if (sfid === SFID.tgm) {
    const channelMask = bitsOf(descriptor, 15, 12);
    const coordinates = sent.payloadGrfs / sent.componentGrfs - (isStore ? channelsIn(channelMask).length : 0);
    if (address.surface === undefined || !(operation & OP.withChannelMask)) return undefined;
    return { kind: isStore ? 'writeImage' : 'readImage', surface: address.surface, coordinates, channelMask };
  }
  const code = sfid === SFID.slm ? 0 : bitsOf(descriptor, 19, 17);
  const caching = code > CACHING.uncached ? 'cached' : 'uncached';
  return { kind: isStore ? 'store' : 'load', ...address, ...shape, ...(code > 0 && { caching }) };
}
