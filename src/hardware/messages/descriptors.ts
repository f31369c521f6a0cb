/**
 * Message descriptors. Each generation has one function from a `Message` to its bits; parsing looks the bits up
 * among everything that function can produce, so the two directions cannot disagree.
 */

import { InternalError } from '../../support/errors.ts';
import type { Instruction, SendFields } from '../isa/instruction.ts';
import type { Target } from '../targets.ts';
import {
  type Access,
  type Atomic,
  type AtomicOp,
  type Fence,
  isBlock,
  type Message,
  type MessageSizes,
  messageSizes,
  payloadLanes,
  SFID,
} from './message.ts';

/** A shared function, and a descriptor without its lengths. */
type SharedFunction = readonly [sfid: number, control: number];

// biome-ignore format: a table
const LSC_ATOMICS: AtomicOp[] = [
  'inc', 'dec', 'load', 'xchg', 'add', 'sub', 'imin', 'imax', 'umin', 'umax', 'cmpxchg',
  'fadd', 'fsub', 'fmin', 'fmax', 'fcmpxchg', 'and', 'or', 'xor',
];
const LSC_OP = { load: 0, store: 4, withChannelMask: 2, firstAtomic: 8, fence: 31 };
const LSC_COUNTS = [1, 2, 3, 4, 8, 16, 32, 64];
const LSC_DATA_SIZES = { 1: 4, 2: 5, 4: 2, 8: 3 };
const LSC_CACHE_MASK = 7 << 17;
const LSC_UNCACHED_IN_L1 = 2 << 17;
const FENCE_SCOPES = ['group', 'local', 'tile', 'gpu', 'allGpus', 'systemRelease', 'systemAcquire'] as const;
const FENCE_FLUSHES = ['none', 'evict', 'invalidate', 'discard', 'clean', 'l3', 'none6'] as const;

function lscOperation(message: Access | Atomic, lanes: number): number | undefined {
  if (message.kind === 'atomic') {
    const isFloat = message.op.startsWith('f');
    const isAdd = message.op === 'fadd' || message.op === 'fsub';
    const isWide = message.elementBytes === 8;
    if (isFloat && isWide) return undefined;
    if (message.space === 'shared' ? isAdd || (isWide && message.op !== 'cmpxchg') : message.space !== 'global') {
      return undefined;
    }
    return LSC_OP.firstAtomic + LSC_ATOMICS.indexOf(message.op);
  }
  const { kind, form, elementBytes, count } = message;
  if (form === 'scalar') return count === 1 && elementBytes < 8 ? LSC_OP[kind] : undefined;
  if (elementBytes < 4 || !LSC_COUNTS.includes(count)) return undefined;
  if (form === 'block') return lanes === 1 ? LSC_OP[kind] | (LSC_COUNTS.indexOf(count) << 12) | (1 << 15) : undefined;
  if (form !== 'vector' || count > 4) return undefined;
  if (elementBytes === 8) return LSC_OP[kind] | (LSC_COUNTS.indexOf(count) << 12);
  return LSC_OP[kind] | LSC_OP.withChannelMask | (((1 << count) - 1) << 12);
}

function lscFunction(message: Access | Atomic | Fence, lanes: number): SharedFunction | undefined {
  const sfid = message.space === 'shared' ? SFID.slm : SFID.ugm;
  if (message.kind === 'fence') {
    const { scope = 'group', flush = 'none' } = message;
    return [sfid, LSC_OP.fence | (2 << 7) | (FENCE_SCOPES.indexOf(scope) << 9) | (FENCE_FLUSHES.indexOf(flush) << 12)];
  }
  const operation = lanes <= 16 ? lscOperation(message, lanes) : undefined;
  if (operation === undefined) return undefined;
  const caching = message.kind === 'atomic' || (message.uncached && sfid === SFID.ugm) ? LSC_UNCACHED_IN_L1 : 0;
  const addressSize = message.space === 'global' ? 3 : 2;
  const surfaceType = message.space === 'scratch' ? 2 : 0;
  return [
    sfid,
    operation | caching | (addressSize << 7) | (LSC_DATA_SIZES[message.elementBytes] << 9) | (surfaceType << 29),
  ];
}

const BTI = { stateless: 253, shared: 254, coherent: 255 };
const HAS_HEADER = 1 << 19;
// biome-ignore format: a table
const PORT_ATOMICS: Partial<Record<AtomicOp, number>> = {
  and: 1, or: 2, xor: 3, xchg: 4, inc: 5, dec: 6, add: 7, sub: 8, imax: 10, imin: 11, umax: 12, umin: 13, cmpxchg: 14,
  fmax: 1, fmin: 2, fcmpxchg: 3,
};
const PORT_BLOCK_SIZES: Record<number, number | undefined> = { 4: 0, 8: 2, 16: 3, 32: 4 };

/** Which port, the message type, and its six control bits. */
type PortMessage = readonly [sfid: number, type: number, control: number];

function portAtomic({ space, op, elementBytes, returns }: Atomic, lanes: number): PortMessage | undefined {
  const code = PORT_ATOMICS[op];
  const isFloat = op.startsWith('f');
  const isWide = elementBytes === 8;
  if (code === undefined || (isWide && (isFloat || space !== 'global'))) return undefined;
  const control = code | (Number(returns) << 5);
  if (space === 'shared') return [SFID.dataPort1, isFloat ? 0x1b : 0x02, control | (Number(lanes === 8) << 4)];
  if (space !== 'global' || lanes !== 8) return undefined;
  return [SFID.dataPort1, isFloat ? 0x1d : 0x12, control | (Number(isWide) << 4)];
}

function portBlock({ kind, space, form, elementBytes, count }: Access): PortMessage | undefined {
  const size = PORT_BLOCK_SIZES[count];
  const unaligned = Number(form === 'block');
  if (size === undefined || elementBytes !== 4 || (unaligned && kind === 'store')) return undefined;
  if (space === 'global') return [SFID.dataPort1, kind === 'load' ? 0x14 : 0x15, size | (unaligned << 3)];
  return [SFID.dataPort0, kind === 'load' ? unaligned : 0x08, size];
}

function portAccess(message: Access, lanes: number): PortMessage | undefined {
  const { kind, space, form, elementBytes, count } = message;
  const pick = (load: number, store: number): number => (kind === 'load' ? load : store);
  const simd16 = Number(lanes === 16);
  if (isBlock(message)) return portBlock(message);
  if (form === 'scalar' && count === 1 && elementBytes < 8) {
    const size = Math.log2(elementBytes) << 2;
    if (space === 'global') return [SFID.dataPort1, pick(0x10, 0x1a), size | (simd16 << 4)];
    return [SFID.dataPort0, pick(0x04, 0x0c), size | simd16];
  }
  if (elementBytes !== 4) return undefined;
  if (form === 'indexed' && count === 1 && space === 'scratch') return [SFID.dataPort0, pick(0x03, 0x0b), 2 | simd16];
  if (form !== 'vector' || count > 4) return undefined;
  const control = ((15 << count) & 15) | ((2 - simd16) << 4);
  return [SFID.dataPort1, space === 'global' ? pick(0x11, 0x19) : pick(0x01, 0x09), control];
}

function portFunction(message: Access | Atomic | Fence, lanes: number): SharedFunction | undefined {
  const isShared = message.space === 'shared';
  if (message.kind === 'fence')
    return [SFID.dataPort0, HAS_HEADER | (7 << 14) | (1 << 13) | (isShared ? BTI.shared : 0)];
  const found = message.kind === 'atomic' ? portAtomic(message, lanes) : portAccess(message, lanes);
  // A block has no lanes, and Mesa spills four registers with a SIMD32 send.
  const isTooWide = lanes > 16 && (message.kind === 'atomic' || !isBlock(message));
  if (!found || isTooWide || message.space === 'state') return undefined;
  const [sfid, type, control] = found;
  const header = messageSizes(message, lanes, false).headerGrfs ? HAS_HEADER : 0;
  return [sfid, header | (type << 14) | (control << 8) | (isShared ? BTI.shared : BTI.stateless)];
}

function functionOf(message: Message, execSize: number, { hasLsc }: Target): SharedFunction | undefined {
  if (message.kind === 'barrier') return [SFID.gateway, 4];
  if (message.kind === 'end') return [hasLsc ? SFID.gateway : SFID.threadSpawner, 0];
  return (hasLsc ? lscFunction : portFunction)(message, payloadLanes(execSize, hasLsc));
}

export function canSend(message: Message, execSize: number, target: Target): boolean {
  return functionOf(message, execSize, target) !== undefined;
}

export interface Description extends MessageSizes {
  send: SendFields;
  /** The header, or without one the addresses. */
  src0Grfs: number;
  /** The rest of the payload. */
  src1Grfs: number;
}

/** An LSC scratch message gets its extended descriptor from `a0.1`, which the caller fills. */
export function describeMessage(message: Message, execSize: number, target: Target): Description {
  const found = functionOf(message, execSize, target);
  if (!found) throw new InternalError(`${target.platform} has no SIMD${execSize} message ${JSON.stringify(message)}`);
  const sizes = messageSizes(message, execSize, target.hasLsc);
  const src0Grfs = sizes.headerGrfs || sizes.addressGrfs;
  const src1Grfs = sizes.headerGrfs + sizes.addressGrfs + sizes.dataGrfs - src0Grfs;
  const usesSurface = target.hasLsc && 'space' in message && message.space === 'scratch';
  const send = {
    sfid: found[0],
    descriptor: (found[1] | (src0Grfs << 25) | (sizes.responseGrfs << 20)) >>> 0,
    exDescriptor: usesSurface ? 0 : src1Grfs << 6,
    exDescriptorDword: usesSurface ? 1 : -1,
    exBso: false,
    endOfThread: message.kind === 'end',
  };
  return { ...sizes, send, src0Grfs, src1Grfs };
}

export const src0Length = ({ descriptor }: SendFields): number => (descriptor >>> 25) & 15;
export const responseLength = ({ descriptor }: SendFields): number => (descriptor >>> 20) & 31;
/** The length of the second source that an extended descriptor gives. */
export const src1Length = (exDescriptor: number): number => (exDescriptor >>> 6) & 31;

function* everyMessage(): Generator<Message> {
  yield* [{ kind: 'barrier' }, { kind: 'end' }] as const;
  for (const space of ['global', 'shared'] as const) {
    for (const scope of FENCE_SCOPES) for (const flush of FENCE_FLUSHES) yield { kind: 'fence', space, scope, flush };
    for (const op of LSC_ATOMICS) {
      for (const elementBytes of [4, 8] as const) {
        for (const returns of [false, true]) yield { kind: 'atomic', space, op, elementBytes, returns };
      }
    }
  }
  for (const space of ['global', 'shared', 'scratch', 'state'] as const) {
    for (const form of ['vector', 'scalar', 'indexed', 'block', 'owords'] as const) {
      for (const elementBytes of [1, 2, 4, 8] as const) {
        for (const count of LSC_COUNTS) {
          for (const kind of ['load', 'store'] as const) yield { kind, space, form, elementBytes, count };
        }
      }
    }
  }
}

/** Drops the lengths, and what changes only how the caches treat an access. */
function keyOf([sfid, descriptor]: SharedFunction, returns: boolean): number {
  let control = descriptor & ~(0x1ff << 20);
  if (sfid === SFID.slm || sfid === SFID.ugm) control &= ~LSC_CACHE_MASK;
  else if ((control & 0xff) === BTI.coherent) control ^= BTI.coherent ^ BTI.stateless;
  return (control >>> 0) * 32 + sfid * 2 + Number(returns);
}

const catalogs = new Map<string, Map<number, Message>>();

function catalogFor(execSize: number, target: Target): Map<number, Message> {
  const name = `${target.hasLsc} ${payloadLanes(execSize, target.hasLsc)}`;
  let catalog = catalogs.get(name);
  if (catalog) return catalog;
  catalog = new Map();
  for (const message of everyMessage()) {
    const found = functionOf(message, execSize, target);
    const key = found && keyOf(found, messageSizes(message, execSize, target.hasLsc).responseGrfs > 0);
    if (key !== undefined && !catalog.has(key)) catalog.set(key, message);
  }
  catalogs.set(name, catalog);
  return catalog;
}

/** The message of a send, or undefined if the target has none with that descriptor and execution size. */
export function parseMessage({ send, execSize }: Instruction, target: Target): Message | undefined {
  return catalogFor(execSize, target).get(keyOf([send!.sfid, send!.descriptor], responseLength(send!) > 0));
}
