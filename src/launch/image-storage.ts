/** An image as the GPU needs it in memory. */

import type { ImageSurface } from '../hardware/surfaces/surface-state.ts';
import { alignUp } from '../support/align-up.ts';
import type { CheckedImage } from './images.ts';

export interface ImageStorage {
  /** The caller's own pixels, unless their slices had to be moved apart. */
  readonly bytes: Uint8Array;
  readonly surface: Omit<ImageSurface, 'address'>;
  /** Brings the caller's pixels up to date. */
  copyBack(): void;
}

const SHAPES = {
  '1d': '1d',
  '1dArray': '1d',
  '1dBuffer': '1dBuffer',
  '2d': '2d',
  '2dArray': '2d',
  '3d': '3d',
} as const;

/** A surface's slices lie a multiple of four rows apart, or those of a 1D array a multiple of four pixels. */
export function storeImage(image: CheckedImage): ImageStorage {
  const { kind, format, width, height } = image;
  const shape = SHAPES[kind];
  const depth = image.depth * image.layers;
  const rowPitchBytes = width * format.pixelBytes;
  const sliceBytes = rowPitchBytes * height;
  const slicePitchBytes = alignUp(sliceBytes, 4 * (shape === '1d' ? format.pixelBytes : rowPitchBytes));
  const isArray = kind === '1dArray' || kind === '2dArray';
  const surface = {
    kind: 'image',
    format,
    shape,
    isArray,
    width,
    height,
    depth,
    rowPitchBytes,
    slicePitchBytes,
  } as const;
  if (depth === 1 || slicePitchBytes === sliceBytes) return { bytes: image.bytes, surface, copyBack() {} };

  const bytes = new Uint8Array(depth * slicePitchBytes);
  const copy = (to: Uint8Array, toPitch: number, from: Uint8Array, fromPitch: number): void => {
    for (let i = 0; i < depth; i++) to.set(from.subarray(i * fromPitch, i * fromPitch + sliceBytes), i * toPitch);
  };
  copy(bytes, slicePitchBytes, image.bytes, sliceBytes);
  const copyBack = (): void => {
    if (image.access !== 'readOnly') copy(image.bytes, sliceBytes, bytes, slicePitchBytes);
  };
  return { bytes, surface, copyBack };
}
