/** Reads the descriptors that `data-port.ts` writes, and the other spellings that Intel's compiler and Mesa use. */

import {
  ACCESS_TYPES,
  ATOMIC_CODES,
  ATOMIC_TYPES,
  BLOCK_SIZES,
  BTI,
  FENCE,
  HWORDS,
  type PortMessage,
} from './data-port.ts';
import {
  type Access,
  type Atomic,
  type AtomicOp,
  bitsOf,
  channelsIn,
  HAS_HEADER,
  isFloatAtomic,
  type Sent,
  SFID,
  vectorOf,
} from './message.ts';

type Address = Pick<Access, 'space' | 'surface'>;
type Shape = Pick<Access, 'form' | 'elementBytes' | 'count' | 'channelMask'>;

/** A header on a stateless message locates scratch, unless that is a surface. */
function parseAddress(descriptor: number, isGlobal: boolean, hasScratchSurface: boolean): Address | undefined {
  const index = bitsOf(descriptor, 7, 0);
  if (index === BTI.stateless || index === BTI.coherent) {
    return { space: isGlobal ? 'global' : descriptor & HAS_HEADER && !hasScratchSurface ? 'scratch' : 'state' };
  }
  if (isGlobal) return undefined;
  return index === BTI.shared
    ? { space: 'shared' }
    : { space: 'surface', surface: index === BTI.bindless ? 'bindless' : index };
}

const scalarOf = (control: number): Shape => ({
  form: 'scalar',
  elementBytes: (1 << bitsOf(control, 3, 2)) as 1,
  count: 1,
});
const blockOf = (form: 'block' | 'owords', control: number): Shape => ({
  form,
  elementBytes: 4,
  count: BLOCK_SIZES[control & 7],
});

/** From the control bits. The number of lanes is left to the caller, which compares descriptors. */
const SHAPES: Record<Exclude<keyof typeof ACCESS_TYPES, 'typed'>, (control: number) => Shape> = {
  owords: (control) => blockOf('owords', control),
  block: (control) => blockOf('block', control),
  globalBlock: (control) => blockOf(bitsOf(control, 4, 3) ? 'block' : 'owords', control),
  indexed: () => ({ form: 'indexed', elementBytes: 4, count: 1 }),
  scalar: scalarOf,
  vector: (control) => vectorOf(~control & 15),
  globalVector: (control) => vectorOf(~control & 15),
  globalScattered: (control) =>
    control & 3
      ? { form: 'scattered', elementBytes: control & 1 ? 4 : 8, count: 1 << bitsOf(control, 3, 2) }
      : scalarOf(control),
};

function parseAtomic(name: string, control: number, address: Address): Atomic | undefined {
  const isFloat = name === 'float' || name === 'globalFloat';
  const isIt = (op: AtomicOp): boolean => ATOMIC_CODES[op] === (control & 15) && isFloatAtomic(op) === isFloat;
  const op = (Object.keys(ATOMIC_CODES) as AtomicOp[]).find(isIt);
  const elementBytes = address.space === 'global' && control & 16 ? 8 : 4;
  return op && { kind: 'atomic', ...address, op, elementBytes, returns: (control & 32) !== 0 };
}

function parseHwords(descriptor: number): Access {
  const kind = descriptor & HWORDS.isStore ? 'store' : 'load';
  const [count, offsetBytes] = [8 << bitsOf(descriptor, 13, 12), bitsOf(descriptor, 11, 0) * HWORDS.unitBytes];
  return { kind, space: 'scratch', form: 'hwords', elementBytes: 4, count, offsetBytes };
}

export function parsePort(sent: Sent, hasScratchSurface: boolean): PortMessage | undefined {
  const { sfid, descriptor } = sent;
  if (sfid === SFID.dataPort0 && descriptor & HWORDS.isScratch) return parseHwords(descriptor);
  const [type, control] = [bitsOf(descriptor, 18, 14), bitsOf(descriptor, 13, 8)];
  if (sfid === SFID.dataPort0 && type === FENCE.type) {
    const space = bitsOf(descriptor, 7, 0) === BTI.shared ? 'shared' : 'global';
    return { kind: 'fence', space, ...(control & FENCE.invalidatesL1 && { flush: 'invalidate' }) };
  }
  const [atomic] = Object.entries(ATOMIC_TYPES).find(([, code]) => sfid === SFID.dataPort1 && code === type) ?? [];
  const [name, row] =
    Object.entries(ACCESS_TYPES).find(([, [port, types]]) => port === sfid && types.includes(type)) ?? [];
  const address = parseAddress(descriptor, (atomic ?? name ?? '').startsWith('global'), hasScratchSurface);
  if (!address) return undefined;
  if (atomic) return parseAtomic(atomic, control, address);
  if (!row) return undefined;
  const isStore = row[1][1] === type;
  if (name !== 'typed')
    return { kind: isStore ? 'store' : 'load', ...address, ...SHAPES[name as keyof typeof SHAPES](control) };
  const channelMask = ~control & 15;
  const coordinates = sent.payloadGrfs - (isStore ? channelsIn(channelMask).length : 0);
  if (address.surface === undefined) return undefined;
  return { kind: isStore ? 'writeImage' : 'readImage', surface: address.surface, coordinates, channelMask };
}

/** Drops what only concerns the caches, and which half of a pixel mask a typed message would use if it had one. */
export function essentialPortBits(message: PortMessage, descriptor: number): number {
  if (message.kind === 'fence') return descriptor & ~(0x1e << 8);
  if ('coordinates' in message) return bitsOf(descriptor, 13, 12) === 2 ? descriptor ^ (3 << 12) : descriptor;
  if (message.kind === 'load' && message.form === 'hwords') return descriptor & ~(3 << 15);
  if (message.kind === 'store' && message.form === 'hwords') return descriptor;
  return bitsOf(descriptor, 7, 0) === BTI.coherent ? descriptor ^ BTI.coherent ^ BTI.stateless : descriptor;
}
