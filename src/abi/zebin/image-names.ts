/** Images and samplers in the words of `.ze_info`. */

import type { Addressing, ImageKind } from '../../kernel/image.ts';
import type { ZeImageType, ZeInlineSampler } from './ze-info.ts';

export const IMAGES: { kind: ImageKind; type: string; zeType: ZeImageType }[] = [
  { kind: '1d', type: 'image1d_t', zeType: 'image_1d' },
  { kind: '1dBuffer', type: 'image1d_buffer_t', zeType: 'image_buffer' },
  { kind: '1dArray', type: 'image1d_array_t', zeType: 'image_1d_array' },
  { kind: '2d', type: 'image2d_t', zeType: 'image_2d' },
  { kind: '2dArray', type: 'image2d_array_t', zeType: 'image_2d_array' },
  { kind: '3d', type: 'image3d_t', zeType: 'image_3d' },
];

export const ADDRESS_MODES: Record<Addressing, ZeInlineSampler['addrmode']> = {
  none: 'none',
  clampToEdge: 'clamp_edge',
  clamp: 'clamp_border',
  repeat: 'repeat',
  mirroredRepeat: 'mirror',
};

export const addressingOf = (mode: ZeInlineSampler['addrmode']): Addressing =>
  (Object.keys(ADDRESS_MODES) as Addressing[]).find((each) => ADDRESS_MODES[each] === mode)!;
