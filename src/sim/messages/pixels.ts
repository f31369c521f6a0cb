/** The pixels of an image, converted to and from what a kernel sees: floats, or integers of 32 bits. */

import { CHANNELS, isWritableFormat, valueTypeOf } from '../../hardware/surfaces/formats.ts';
import type { ImageSurface } from '../../hardware/surfaces/surface-state.ts';
import type { ChannelType } from '../../kernel/image.ts';
import { halfToNumber, numberToHalf } from '../../support/float16.ts';
import { SimulationError } from '../errors.ts';
import type { Region } from '../memory.ts';
import { bitsOfFloat, floatFromBits, roundToEven } from '../rounding.ts';

/** Red, green, blue and alpha. */
export type Colour = Float64Array;

interface Codec {
  decode(bits: number): number;
  encode(value: number): number;
}

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value || 0, low), high);

function integer(bits: number, isSigned: boolean): Codec {
  const spare = 32 - bits;
  const low = isSigned ? -(2 ** (bits - 1)) : 0;
  return {
    decode: (stored) => (isSigned ? (stored << spare) >> spare : stored >>> 0),
    encode: (value) => clamp(value, low, low + 2 ** bits - 1),
  };
}

function normalized(bits: number, isSigned: boolean): Codec {
  const { decode } = integer(bits, isSigned);
  const one = 2 ** (bits - Number(isSigned)) - 1;
  return {
    decode: (stored) => Math.max(decode(stored) / one, -1),
    encode: (value) => roundToEven(clamp(value, isSigned ? -1 : 0, 1) * one),
  };
}

const CODECS: Record<ChannelType, Codec> = {
  snormInt8: normalized(8, true),
  snormInt16: normalized(16, true),
  unormInt8: normalized(8, false),
  unormInt16: normalized(16, false),
  signedInt8: integer(8, true),
  signedInt16: integer(16, true),
  signedInt32: integer(32, true),
  unsignedInt8: integer(8, false),
  unsignedInt16: integer(16, false),
  unsignedInt32: integer(32, false),
  halfFloat: { decode: halfToNumber, encode: (value) => numberToHalf(value) },
  float: { decode: floatFromBits, encode: bitsOfFloat },
};

/** Where each channel in memory goes in a colour. */
const TARGETS: Record<string, number[]> = { r: [0], g: [1], b: [2], a: [3], i: [0, 1, 2, 3], l: [0, 1, 2] };

const fromSrgb = (value: number): number => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

export class Pixels {
  readonly name: string;
  readonly surface: ImageSurface;
  readonly valueType: 'float' | 'int' | 'uint';
  /** The axes that are filtered. An array's layer comes after them. */
  readonly dimensions: number;
  /** Along each coordinate of a message, with 1 for one that the image ignores. */
  readonly sizes: readonly number[];
  private readonly pitches: readonly number[];
  private readonly coordinates: number;
  private readonly region: Region;
  private readonly codec: Codec;
  private readonly targets: number[][];
  private readonly isSrgb: boolean;
  private readonly missingAlpha: number;

  constructor(region: Region, surface: ImageSurface) {
    const { format, shape, width, height, depth, rowPitchBytes, slicePitchBytes } = surface;
    this.name = region.name;
    this.surface = surface;
    this.valueType = valueTypeOf(format);
    this.dimensions = shape === '3d' ? 3 : shape === '2d' ? 2 : 1;
    this.coordinates = this.dimensions + Number(surface.isArray);
    this.sizes = this.dimensions === 1 ? [width, depth, 1] : [width, height, depth];
    this.pitches = [format.pixelBytes, this.dimensions === 1 ? slicePitchBytes : rowPitchBytes, slicePitchBytes];
    this.region = region;
    this.codec = CODECS[format.type];
    this.targets = [...CHANNELS[format.order]].map((channel) => TARGETS[channel]);
    this.isSrgb = format.order === 'srgba' || format.order === 'sbgra';
    this.missingAlpha = this.targets.flat().includes(3) ? 0 : 1;
  }

  /** Outside the image, the channels that it has are zero. */
  read(position: ArrayLike<number>, colour: Colour): void {
    const { targets, codec } = this;
    const { channelBytes } = this.surface.format;
    const offset = this.offsetOf(position);
    colour[0] = colour[1] = colour[2] = 0;
    colour[3] = this.missingAlpha;
    for (let i = 0; offset >= 0 && i < targets.length; i++) {
      const value = codec.decode(this.region.load(offset + i * channelBytes, channelBytes));
      for (const target of targets[i]) colour[target] = this.isSrgb && target < 3 ? fromSrgb(value) : value;
    }
  }

  /** Outside the image it does nothing. */
  write(position: ArrayLike<number>, colour: Colour, channelMask: number): void {
    const { format } = this.surface;
    if (!isWritableFormat(format)) throw new SimulationError(`it writes to ${this.name}, whose format is read-only`);
    const offset = this.offsetOf(position);
    for (let i = 0; offset >= 0 && i < this.targets.length; i++) {
      const [channel] = this.targets[i];
      const bits = this.codec.encode(colour[channel]);
      if ((channelMask >> channel) & 1) this.region.store(offset + i * format.channelBytes, format.channelBytes, bits);
    }
  }

  fromRegister(bits: number): number {
    return this.valueType === 'float' ? floatFromBits(bits) : this.valueType === 'int' ? bits : bits >>> 0;
  }

  toRegister(value: number): number {
    return this.valueType === 'float' ? bitsOfFloat(value) : value | 0;
  }

  private offsetOf(position: ArrayLike<number>): number {
    let offset = 0;
    for (let axis = 0; axis < this.coordinates; axis++) {
      if (!(position[axis] >= 0 && position[axis] < this.sizes[axis])) return -1;
      offset += position[axis] * this.pitches[axis];
    }
    return offset;
  }
}
