import type { ImageKind } from '../kernel/image.ts';
import type { ImageQuery } from './instr.ts';

/** What bounds each coordinate of an image. */
export const IMAGE_EXTENTS: Record<ImageKind, readonly ImageQuery[]> = {
  '1d': ['width'],
  '1dBuffer': ['width'],
  '1dArray': ['width', 'layers'],
  '2d': ['width', 'height'],
  '2dArray': ['width', 'height', 'layers'],
  '3d': ['width', 'height', 'depth'],
};
