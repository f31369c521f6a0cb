/** Checks the images and samplers of a launch. */

import { isWritableFormat, PIXEL_FORMATS, type PixelFormat, valueTypeOf } from '../hardware/surfaces/formats.ts';
import type {
  ChannelOrder,
  ChannelType,
  Image,
  ImageDataLike,
  ImageKind,
  ImageType,
  Sampler,
} from '../kernel/image.ts';
import { LaunchError } from './errors.ts';
import { bytesOf, classOf, mismatch } from './values.ts';

export type ImageArg = Image | ImageDataLike;

export interface CheckedImage extends ImageType {
  /** A view of the caller's pixels. */
  bytes: Uint8Array;
  format: PixelFormat;
  width: number;
  /** Each is 1 where the kind has no such axis. */
  height: number;
  depth: number;
  layers: number;
}

/** OpenCL's `CL_` and `CLK_` constants. */
// biome-ignore format: a table
export const CHANNEL_ORDER_CODES: Readonly<Record<ChannelOrder, number>> = {
  r: 0x10b0, a: 0x10b1, rg: 0x10b2, rgba: 0x10b5, bgra: 0x10b6, intensity: 0x10b8, luminance: 0x10b9,
  srgba: 0x10c1, sbgra: 0x10c2,
};

// biome-ignore format: a table
export const CHANNEL_TYPE_CODES: Readonly<Record<ChannelType, number>> = {
  snormInt8: 0x10d0, snormInt16: 0x10d1, unormInt8: 0x10d2, unormInt16: 0x10d3,
  signedInt8: 0x10d7, signedInt16: 0x10d8, signedInt32: 0x10d9,
  unsignedInt8: 0x10da, unsignedInt16: 0x10db, unsignedInt32: 0x10dc, halfFloat: 0x10dd, float: 0x10de,
};

/** The axes of each kind, with the most that a surface can have along each. */
const AXES: Record<ImageKind, Partial<Record<'width' | 'height' | 'depth' | 'layers', number>>> = {
  '1d': { width: 16384 },
  '1dBuffer': { width: 2 ** 27 },
  '1dArray': { width: 16384, layers: 2048 },
  '2d': { width: 16384, height: 16384 },
  '2dArray': { width: 16384, height: 16384, layers: 2048 },
  '3d': { width: 2048, height: 2048, depth: 2048 },
};

export const IMAGE_KINDS: readonly string[] = Object.keys(AXES);

function checkChoice<Word>(value: unknown, words: readonly Word[], path: string): Word {
  if (!words.includes(value as Word)) throw mismatch(path, `one of ${words.join(', ')}`, value);
  return value as Word;
}

function checkFormat({ access, values }: ImageType, { order, type }: Image, name: string): PixelFormat {
  checkChoice(order, Object.keys(CHANNEL_ORDER_CODES), `${name}.order`);
  const formats = PIXEL_FORMATS.filter((format) => format.order === order);
  const types = formats.map((format) => format.type);
  const format = formats[types.indexOf(checkChoice(type, types, `${name}.type`))];
  if (access !== 'readOnly' && !isWritableFormat(format)) {
    throw new LaunchError(`argument ${name} is an image that the kernel may write, and ${order} ${type} is read-only`);
  }
  if (values && (values === 'float') !== (valueTypeOf(format) === 'float')) {
    throw new LaunchError(`argument ${name} has ${type} channels, but the kernel takes them as ${values} values`);
  }
  return format;
}

function checkSize(kind: ImageKind, size: readonly number[], name: string) {
  const axes = Object.entries(AXES[kind]);
  if (!Array.isArray(size) || size.length !== axes.length) {
    const expected = `[${axes.map(([axis]) => axis).join(', ')}]`;
    throw new LaunchError(`argument ${name} is a ${kind} image, so its size must be ${expected}`);
  }
  for (const [i, [axis, most]] of axes.entries()) {
    if (!Number.isInteger(size[i]) || size[i] < 1 || size[i] > most)
      throw mismatch(`${name}'s ${axis}`, `an integer from 1 to ${most}`, size[i]);
  }
  return { width: 1, height: 1, depth: 1, layers: 1, ...Object.fromEntries(axes.map(([axis], i) => [axis, size[i]])) };
}

function asImage(value: ImageArg): Image {
  if ('pixels' in value || !('data' in value)) return value;
  return { pixels: value.data, size: [value.width, value.height], order: 'rgba', type: 'unormInt8' };
}

export function checkImage(declared: ImageType, value: unknown, name: string): CheckedImage {
  const image = Object(value) === value ? asImage(value as ImageArg) : undefined;
  if (!image || !ArrayBuffer.isView(image.pixels)) {
    throw mismatch(name, '{ pixels, size, order, type } with a typed array of pixels, or an ImageData', value);
  }
  const format = checkFormat(declared, image, name);
  const size = checkSize(declared.kind, image.size, name);
  const bytes = bytesOf(image.pixels);
  const expected = size.width * size.height * size.depth * size.layers * format.pixelBytes;
  if (bytes.length !== expected) {
    const described = `${image.size.join(' × ')} pixels of ${format.order} ${format.type}`;
    throw new LaunchError(`argument ${name} has ${bytes.length} bytes, but ${described} take ${expected}`);
  }
  return { ...declared, ...size, bytes, format };
}

export function checkSampler(value: unknown, name: string): Sampler {
  if (classOf(value) !== 'Object') throw mismatch(name, '{ normalized, addressing, filter }', value);
  const given = value as Sampler;
  const normalized = checkChoice(given.normalized, [true, false], `${name}.normalized`);
  const modes = ['none', 'clampToEdge', 'clamp', 'repeat', 'mirroredRepeat'] as const;
  const addressing = checkChoice(given.addressing, modes, `${name}.addressing`);
  if (!normalized && (addressing === 'repeat' || addressing === 'mirroredRepeat')) {
    throw new LaunchError(`argument ${name} must be normalized, since its addressing is ${addressing}`);
  }
  return {
    normalized,
    addressing,
    filter: checkChoice(given.filter, ['nearest', 'linear'] as const, `${name}.filter`),
  };
}
