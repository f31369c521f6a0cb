/** Fills the slots of a kernel's payload. */

import type { Addressing } from '../kernel/image.ts';
import { alignUp } from '../support/align-up.ts';
import type { Argument } from './arguments.ts';
import { LaunchError } from './errors.ts';
import type { Executable, LaunchSize, Query, Resource, Slot } from './executable.ts';
import type { Geometry } from './geometry.ts';
import { CHANNEL_ORDER_CODES, CHANNEL_TYPE_CODES } from './images.ts';

/** The payload of a launch, and the shared memory that each of its work-groups needs. */
export interface Payload {
  bytes: Uint8Array;
  /** The kernel's own shared memory, and that of its `local` arguments. */
  sharedBytes: number;
}

/** Where a driver has put what the payload refers to. Only bindless kernels need handles. */
export interface Placement {
  addressOf(resource: Resource): bigint;
  surfaceHandleOf?(resource: Resource): number;
  samplerHandleOf?(index: number): number;
}

/** The numbers that Intel's runtime passes, which are not OpenCL C's. */
const ADDRESSING_CODES: Record<Addressing, number> = {
  none: 0,
  clamp: 1,
  clampToEdge: 2,
  repeat: 3,
  mirroredRepeat: 4,
};
const NORMALIZED_CODE = 8;

function answersOf(arg: Argument<unknown>): Partial<Record<Query, number>> {
  if (arg.kind === 'image') {
    const { width, height, depth, layers, format } = arg.image;
    const [channelOrder, channelType] = [CHANNEL_ORDER_CODES[format.order], CHANNEL_TYPE_CODES[format.type]];
    return { width, height, depth, layers, channelOrder, channelType };
  }
  if (arg.kind !== 'sampler') return {};
  const { normalized, addressing, filter } = arg.sampler;
  return {
    addressing: ADDRESSING_CODES[addressing],
    normalized: normalized ? NORMALIZED_CODE : 0,
    snapsToBorder: filter === 'nearest' && addressing === 'clamp' ? -1 : 0,
  };
}

function placeLocalArguments({ localArguments, sharedBytes, target }: Executable, args: readonly Argument<unknown>[]) {
  const { firstOffset, alignments } = localArguments;
  let end = firstOffset;
  const offsets = args.map((arg, i) => {
    if (arg.kind !== 'local') return 0;
    const start = alignUp(end, alignments[i] ?? 1);
    end = start + arg.sizeBytes;
    return start;
  });
  const total = sharedBytes + end - firstOffset;
  if (total > target.maxSharedBytes) {
    throw new LaunchError(`the launch needs ${total} bytes of shared memory, and the most is ${target.maxSharedBytes}`);
  }
  return { offsets, total };
}

function littleEndian(values: readonly (number | bigint)[], elementBytes: number): Uint8Array {
  const byteAt = (i: number): bigint => BigInt(values[Math.floor(i / elementBytes)]) >> BigInt(8 * (i % elementBytes));
  return Uint8Array.from({ length: values.length * elementBytes }, (_, i) => Number(byteAt(i) & 0xffn));
}

/** `local` is the size of the groups that will get this payload. */
export function buildPayload(
  executable: Executable,
  geometry: Geometry,
  local: number[],
  args: readonly Argument<unknown>[],
  placement: Placement,
): Payload {
  const shared = placeLocalArguments(executable, args);
  const sizes: Record<LaunchSize, number[]> = {
    ...geometry,
    local,
    enqueuedLocal: geometry.local,
    dimensions: [geometry.dimensions],
  };
  const contentsOf = (slot: Slot): Uint8Array => {
    if (slot.holds === 'size') return littleEndian(sizes[slot.of], slot.elementBytes);
    if (slot.holds === 'query') return littleEndian([answersOf(args[slot.arg])[slot.of] ?? 0], 4);
    if (slot.holds === 'samplerHandle') return littleEndian([placement.samplerHandleOf!(slot.index)], 4);
    if (slot.holds === 'surfaceHandle') return littleEndian([placement.surfaceHandleOf!(slot.of)], 4);
    if (slot.holds !== 'argument') return littleEndian([placement.addressOf(slot.of)], 8);
    const arg = args[slot.arg];
    if (arg.kind === 'value') return arg.bytes.subarray(slot.sourceOffset);
    if (arg.kind !== 'local') return littleEndian([placement.addressOf(slot.arg)], 8);
    return littleEndian([executable.localArguments.tag | BigInt(shared.offsets[slot.arg])], 8);
  };
  const bytes = new Uint8Array(executable.payloadBytes);
  for (const slot of executable.slots) bytes.set(contentsOf(slot).subarray(0, slot.size), slot.offset);
  return { bytes, sharedBytes: shared.total };
}
