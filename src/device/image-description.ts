/** Images and samplers in OpenCL's words. */

import type { Addressing, Filter, ImageKind, Sampler } from '../kernel/image.ts';
import { LaunchError } from '../launch/errors.ts';
import { CHANNEL_ORDER_CODES, CHANNEL_TYPE_CODES, type CheckedImage } from '../launch/images.ts';
import type { Handle } from './opencl/functions.ts';
import type { Session } from './session.ts';

// biome-ignore format: a table
const IMAGE_TYPES: Record<ImageKind, number> = {
  '2d': 0x10f1, '3d': 0x10f2, '2dArray': 0x10f3, '1d': 0x10f4, '1dArray': 0x10f5, '1dBuffer': 0x10f6,
};
// biome-ignore format: a table
const ADDRESSING: Record<Addressing, number> = {
  none: 0x1130, clampToEdge: 0x1131, clamp: 0x1132, repeat: 0x1133, mirroredRepeat: 0x1134,
};
const FILTERS: Record<Filter, number> = { nearest: 0x1140, linear: 0x1141 };

export const ACCESS_FLAGS = { readWrite: 1, writeOnly: 2, readOnly: 4 };

export const samplerModes = ({ normalized, addressing, filter }: Sampler): number[] => [
  Number(normalized),
  ADDRESSING[addressing],
  FILTERS[filter],
];

/** A `cl_image_desc`, without pitches, mip levels or samples. */
export function imageShape(
  { kind, width, height, depth, layers }: CheckedImage,
  buffer: Handle | null,
): BigUint64Array {
  return BigUint64Array.from([IMAGE_TYPES[kind], width, height, depth, layers, 0, 0, 0, buffer ?? 0], BigInt);
}

export function imageRegion({ kind, width, height, depth, layers }: CheckedImage): number[] {
  return kind === '1dArray' ? [width, layers, 1] : [width, height, depth * layers];
}

/** Each is an order and a type. A device without images has none. */
function supportedFormats({ cl, context }: Session, { kind, access }: CheckedImage): Uint32Array[] {
  const question = [context, ACCESS_FLAGS[access], IMAGE_TYPES[kind]];
  const count = [0];
  cl.GetSupportedImageFormats(...question, 0, null, count);
  const codes = new Uint32Array(2 * count[0]);
  cl.GetSupportedImageFormats(...question, count[0], codes, null);
  return Array.from({ length: count[0] }, (_, i) => codes.subarray(2 * i, 2 * i + 2));
}

/** The image's `cl_image_format`, if the device has it. */
export function imageFormat(session: Session, image: CheckedImage, name: string): Uint32Array {
  const { order, type } = image.format;
  const ofType = supportedFormats(session, image).filter(([, code]) => code === CHANNEL_TYPE_CODES[type]);
  const withOrder = (wanted: number): Uint32Array | undefined => ofType.find(([code]) => code === wanted);
  const format = withOrder(CHANNEL_ORDER_CODES[order]);
  if (format) return format;
  const orders = Object.entries(CHANNEL_ORDER_CODES).flatMap(([each, code]) => (withOrder(code) ? [each] : []));
  const has =
    orders.length > 0 ? `has that type only as ${orders.join(', ')}` : `has no ${image.kind} image of that type`;
  throw new LaunchError(`argument ${name} is ${order} ${type}, but ${session.info.name} ${has}`);
}
