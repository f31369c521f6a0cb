/** The surface formats that OpenCL's images use, with the hardware's number for each. */

import type { ChannelOrder, ChannelType } from '../../kernel/image.ts';

export interface PixelFormat {
  readonly code: number;
  readonly order: ChannelOrder;
  readonly type: ChannelType;
  readonly channelBytes: number;
  readonly pixelBytes: number;
}

/** The channels of a pixel in memory order. `i` and `l` stand for several at once. */
// biome-ignore format: a table
export const CHANNELS: Readonly<Record<ChannelOrder, string>> = {
  r: 'r', a: 'a', rg: 'rg', rgba: 'rgba', bgra: 'bgra', srgba: 'rgba', sbgra: 'bgra', intensity: 'i', luminance: 'l',
};

// biome-ignore format: a table
const CHANNEL_BYTES: Readonly<Record<ChannelType, number>> = {
  snormInt8: 1, snormInt16: 2, unormInt8: 1, unormInt16: 2, signedInt8: 1, signedInt16: 2, signedInt32: 4,
  unsignedInt8: 1, unsignedInt16: 2, unsignedInt32: 4, halfFloat: 2, float: 4,
};

// biome-ignore format: a table
const CODES: Record<ChannelOrder, Partial<Record<ChannelType, number>>> = {
  r: {
    unormInt8: 0x140, snormInt8: 0x141, signedInt8: 0x142, unsignedInt8: 0x143,
    unormInt16: 0x10a, snormInt16: 0x10b, signedInt16: 0x10c, unsignedInt16: 0x10d, halfFloat: 0x10e,
    signedInt32: 0x0d6, unsignedInt32: 0x0d7, float: 0x0d8,
  },
  rg: {
    unormInt8: 0x106, snormInt8: 0x107, signedInt8: 0x108, unsignedInt8: 0x109,
    unormInt16: 0x0cc, snormInt16: 0x0cd, signedInt16: 0x0ce, unsignedInt16: 0x0cf, halfFloat: 0x0d0,
    signedInt32: 0x086, unsignedInt32: 0x087, float: 0x085,
  },
  rgba: {
    unormInt8: 0x0c7, snormInt8: 0x0c9, signedInt8: 0x0ca, unsignedInt8: 0x0cb,
    unormInt16: 0x080, snormInt16: 0x081, signedInt16: 0x082, unsignedInt16: 0x083, halfFloat: 0x084,
    signedInt32: 0x001, unsignedInt32: 0x002, float: 0x000,
  },
  bgra: { unormInt8: 0x0c0 },
  srgba: { unormInt8: 0x0c8 },
  sbgra: { unormInt8: 0x0c1 },
  a: { unormInt8: 0x144, unormInt16: 0x113, halfFloat: 0x117, float: 0x0e5 },
  intensity: { unormInt8: 0x145, unormInt16: 0x111, halfFloat: 0x115, float: 0x0e3 },
  luminance: { unormInt8: 0x146, unormInt16: 0x112, halfFloat: 0x116, float: 0x0e4 },
};

export const PIXEL_FORMATS: readonly PixelFormat[] = (Object.keys(CODES) as ChannelOrder[]).flatMap((order) =>
  (Object.keys(CODES[order]) as ChannelType[]).map((type) => {
    const channelBytes = CHANNEL_BYTES[type];
    return { code: CODES[order][type]!, order, type, channelBytes, pixelBytes: channelBytes * CHANNELS[order].length };
  }),
);

/** Only the sampler can handle the others. */
export function isWritableFormat({ order, type }: PixelFormat): boolean {
  return order === 'a' ? type === 'unormInt8' : ['r', 'rg', 'rgba', 'bgra'].includes(order);
}

/** What a kernel sees of a channel. */
export function valueTypeOf({ type }: PixelFormat): 'float' | 'int' | 'uint' {
  return type.startsWith('signed') ? 'int' : type.startsWith('unsigned') ? 'uint' : 'float';
}
