/** The entries of `.ze_info` that bind images and samplers. Each has the index that it has in the shader's list. */

import type { ImageAccess, ImageType } from '../../kernel/image.ts';
import type { ShaderInfo } from '../../nir/shader.ts';
import type { PayloadItem } from './cross-thread-data.ts';
import { ADDRESS_MODES, IMAGES } from './image-names.ts';
import type { ZeArgInfo, ZeKernel, ZePayloadArgument } from './ze-info.ts';

export const ACCESS_NAMES: Record<ImageAccess, [ZePayloadArgument['access_type'], ZeArgInfo['access_qualifier']]> = {
  readOnly: ['readonly', '__read_only'],
  writeOnly: ['writeonly', '__write_only'],
  readWrite: ['readwrite', '__read_write'],
};

const BOUND = { arg_type: 'arg_bypointer', size: 0, addrmode: 'stateful' } as const;

export function describeImage({ kind, access }: ImageType, arg_index: number): PayloadItem {
  const image_type = IMAGES.find((each) => each.kind === kind)!.zeType;
  return { ...BOUND, arg_index, addrspace: 'image', access_type: ACCESS_NAMES[access][0], image_type };
}

export function describeSampler(sampler_index: number, arg_index: number): PayloadItem {
  return {
    ...BOUND,
    arg_index,
    addrspace: 'sampler',
    access_type: 'readwrite',
    sampler_index,
    sampler_type: 'texture',
  };
}

export function describeBindings({
  images,
  samplers,
}: ShaderInfo): Pick<ZeKernel, 'binding_table_indices' | 'inline_samplers'> {
  return {
    binding_table_indices: images.map(({ argIndex }, index) => ({ bti_value: index, arg_index: argIndex })),
    inline_samplers: samplers.flatMap((sampler, sampler_index) => {
      if ('argIndex' in sampler) return [];
      const { addressing, filter, normalized } = sampler;
      return [{ sampler_index, addrmode: ADDRESS_MODES[addressing], filtermode: filter, normalized }];
    }),
  };
}
