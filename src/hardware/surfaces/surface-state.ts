/** `RENDER_SURFACE_STATE`: how a binding table or a bindless handle describes a buffer or an image. */

import { PIXEL_FORMATS, type PixelFormat } from './formats.ts';
import { packFields, readFields } from './state-fields.ts';

export const SURFACE_STATE_BYTES = 64;

export interface BufferSurface {
  kind: 'buffer';
  address: number;
  sizeBytes: number;
}

export interface ImageSurface {
  kind: 'image';
  address: number;
  format: PixelFormat;
  /** A `1dBuffer` may be wider than other images, and cannot be filtered. */
  shape: '1d' | '2d' | '3d' | '1dBuffer';
  isArray: boolean;
  width: number;
  height: number;
  /** The slices of a 3D image, or the layers of an array. */
  depth: number;
  rowPitchBytes: number;
  /** In memory it counts fours of rows, or for a 1D array fours of pixels. */
  slicePitchBytes: number;
}

export type Surface = BufferSurface | ImageSurface | { kind: 'null' };

/** The sizes and the pitch are stored less one. */
const FIELDS = {
  tileMode: [0, 13, 12],
  format: [0, 26, 18],
  isArray: [0, 28, 28],
  type: [0, 31, 29],
  qPitch: [1, 14, 0],
  width: [2, 13, 0],
  height: [2, 29, 16],
  pitch: [3, 17, 0],
  depth: [3, 31, 21],
  addressLow: [8, 31, 0],
  addressHigh: [9, 15, 0],
} as const;

const TYPE = { '1d': 0, '2d': 1, '3d': 2, '1dBuffer': 4 } as const;
const [BUFFER_TYPE, NULL_TYPE, RAW_FORMAT] = [4, 7, 0x1ff];

/** The count of a buffer's elements is spread over three fields. */
const splitCount = (count: number) => ({
  width: (count - 1) & 0x7f,
  height: (count - 1) >>> 7,
  depth: (count - 1) >>> 21,
});

function qPitchUnit({ shape, format, rowPitchBytes }: Omit<ImageSurface, 'slicePitchBytes'>): number {
  return 4 * (shape === '1d' ? format.pixelBytes : rowPitchBytes);
}

export function encodeSurface(surface: Surface): Uint8Array {
  const pack = (values: Partial<Record<keyof typeof FIELDS, number>>) =>
    packFields(SURFACE_STATE_BYTES, FIELDS, values);
  if (surface.kind === 'null') return pack({ type: NULL_TYPE });
  const place = { addressLow: surface.address % 2 ** 32, addressHigh: Math.floor(surface.address / 2 ** 32) };
  if (surface.kind === 'buffer') {
    return pack({ ...place, ...splitCount(surface.sizeBytes), type: BUFFER_TYPE, format: RAW_FORMAT });
  }
  const { format, shape, width, height, depth } = surface;
  const common = { ...place, type: TYPE[shape], format: format.code, isArray: Number(surface.isArray) };
  if (shape === '1dBuffer') return pack({ ...common, ...splitCount(width), pitch: format.pixelBytes - 1 });
  const pitches = { pitch: surface.rowPitchBytes - 1, qPitch: surface.slicePitchBytes / qPitchUnit(surface) };
  return pack({ ...common, ...pitches, width: width - 1, height: height - 1, depth: depth - 1 });
}

/** Returns what is wrong instead, if it is a kind of surface that OpenCL's linear images and buffers do not need. */
export function decodeSurface(bytes: Uint8Array): Surface | string {
  const fields = readFields(bytes, FIELDS);
  if (fields.type === NULL_TYPE) return { kind: 'null' };
  const address = fields.addressHigh * 2 ** 32 + fields.addressLow;
  const count = (fields.width & 0x7f) + fields.height * 2 ** 7 + fields.depth * 2 ** 21 + 1;
  if (fields.type === BUFFER_TYPE && fields.format === RAW_FORMAT) return { kind: 'buffer', address, sizeBytes: count };
  const format = PIXEL_FORMATS.find(({ code }) => code === fields.format);
  const shape = (Object.keys(TYPE) as ImageSurface['shape'][]).find((each) => TYPE[each] === fields.type);
  if (!format || !shape) return `a surface of type ${fields.type} and format 0x${fields.format.toString(16)}`;
  if (fields.tileMode !== 0) return 'a tiled surface';
  const size =
    shape === '1dBuffer'
      ? { width: count, height: 1, depth: 1 }
      : { width: fields.width + 1, height: fields.height + 1, depth: fields.depth + 1 };
  const isArray = fields.isArray === 1;
  const image = { kind: 'image', address, format, shape, isArray, ...size, rowPitchBytes: fields.pitch + 1 } as const;
  return { ...image, slicePitchBytes: fields.qPitch * qPitchUnit(image) };
}
