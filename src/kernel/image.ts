/** Images and samplers, as kernels declare them and as launches give them. */

export type ImageKind = '1d' | '1dBuffer' | '1dArray' | '2d' | '2dArray' | '3d';
export type ImageAccess = 'readOnly' | 'writeOnly' | 'readWrite';

export interface ImageType {
  kind: ImageKind;
  access: ImageAccess;
  /** What the kernel reads or writes, if it is known and always the same: `read_imagef` and `read_imageh` are `float`. */
  values?: 'float' | 'integer';
}

export type ChannelOrder = 'r' | 'a' | 'rg' | 'rgba' | 'bgra' | 'srgba' | 'sbgra' | 'intensity' | 'luminance';

// biome-ignore format: a table
export type ChannelType =
  | 'snormInt8' | 'snormInt16' | 'unormInt8' | 'unormInt16'
  | 'signedInt8' | 'signedInt16' | 'signedInt32' | 'unsignedInt8' | 'unsignedInt16' | 'unsignedInt32'
  | 'halfFloat' | 'float';

export interface Image {
  /** Tightly packed, x fastest. A kernel that writes the image updates them in place. */
  pixels: ArrayBufferView;
  /** The width, then the height and the depth where the kind has them. The layers of an array come last. */
  size: readonly number[];
  order: ChannelOrder;
  type: ChannelType;
}

/** What a canvas's `ImageData` has. It stands for a 2D `rgba` image of `unormInt8`. */
export interface ImageDataLike {
  readonly data: Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

export type Addressing = 'none' | 'clampToEdge' | 'clamp' | 'repeat' | 'mirroredRepeat';
export type Filter = 'nearest' | 'linear';

export interface Sampler {
  /** Coordinates run from 0 to 1; otherwise they count pixels. */
  normalized: boolean;
  addressing: Addressing;
  filter: Filter;
}
