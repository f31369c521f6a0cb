/** What Intel's runtime gives a kernel, as `.ze_info` asks for it: the payload, the binding table and the samplers. */

import type { Sampler } from '../../kernel/image.ts';
import { LaunchError } from '../../launch/errors.ts';
import type { Executable, LaunchSize, Query, Resource, Slot } from '../../launch/executable.ts';
import { addressingOf } from './image-names.ts';
import type {
  ZeAddressArgType,
  ZeInlineSampler,
  ZeKernel,
  ZePayloadArgument,
  ZeQueryArgType,
  ZeSizeArgType,
} from './ze-info.ts';

const SIZES: Partial<Record<string, LaunchSize>> = {
  group_count: 'groupCounts',
  global_id_offset: 'offset',
  global_size: 'global',
  local_size: 'local',
  enqueued_local_size: 'enqueuedLocal',
  work_dimensions: 'dimensions',
} satisfies Record<ZeSizeArgType, LaunchSize>;

const RESOURCES: Partial<Record<string, Resource>> = {
  private_base_stateless: 'privateMemory',
  printf_buffer: 'output',
  const_base: 'constants',
  global_base: 'variables',
} satisfies Record<ZeAddressArgType, Resource>;

const QUERIES: Partial<Record<string, Query>> = {
  image_width: 'width',
  image_height: 'height',
  image_depth: 'depth',
  image_array_size: 'layers',
  image_channel_data_type: 'channelType',
  image_channel_order: 'channelOrder',
  sampler_address: 'addressing',
  sampler_normalized: 'normalized',
  sampler_snap_wa: 'snapsToBorder',
} satisfies Partial<Record<ZeQueryArgType, Query>>;

const DEFAULT_LOCAL_ALIGNMENT = 16;

function slotsOf(item: ZePayloadArgument): Slot[] {
  const { arg_type: type, arg_index: arg = 0, addrmode, offset, size } = item;
  const [launchSize, resource, query] = [SIZES[type], RESOURCES[type], QUERIES[type]];
  // A surface starts where its buffer does, so `buffer_offset` stays zero.
  if (type === 'buffer_offset' || addrmode === 'stateful') return [];
  if (addrmode === 'bindless') {
    const isSampler = item.addrspace === 'sampler';
    if (isSampler) return [{ holds: 'samplerHandle', index: item.sampler_index ?? 0, offset, size }];
    return [{ holds: 'surfaceHandle', of: resource ?? arg, offset, size }];
  }
  if (launchSize) return [{ holds: 'size', of: launchSize, elementBytes: 4, offset, size }];
  if (resource) return [{ holds: 'address', of: resource, offset, size }];
  if (query) return [{ holds: 'query', of: query, arg, offset, size }];
  if (type === 'arg_byvalue' || type === 'arg_bypointer' || type === 'buffer_address') {
    return [{ holds: 'argument', arg, sourceOffset: item.source_offset ?? 0, offset, size }];
  }
  throw new LaunchError(`the kernel asks for ${type} in its payload, which is not supported`);
}

function samplerOf({ addrmode, filtermode, normalized }: ZeInlineSampler): Sampler {
  return { normalized: normalized === true, addressing: addressingOf(addrmode), filter: filtermode };
}

export function readPayload(kernel: ZeKernel): Pick<Executable, 'slots' | 'bindings' | 'samplers' | 'localArguments'> {
  const items = kernel.payload_arguments ?? [];
  const bindings: Resource[] = [];
  const samplers: (number | Sampler)[] = [];
  const alignments: number[] = [];
  for (const { bti_value, arg_index } of kernel.binding_table_indices ?? []) bindings[bti_value] = arg_index;
  for (const sampler of kernel.inline_samplers ?? []) samplers[sampler.sampler_index] = samplerOf(sampler);
  for (const { arg_type, arg_index, addrmode, bti_value, sampler_index, slm_alignment } of items) {
    const resource = RESOURCES[arg_type];
    if (resource && bti_value !== undefined) bindings[bti_value] = resource;
    if (arg_index === undefined) continue;
    if (sampler_index !== undefined) samplers[sampler_index] = arg_index;
    if (addrmode === 'slm') alignments[arg_index] = slm_alignment ?? DEFAULT_LOCAL_ALIGNMENT;
  }
  return { slots: items.flatMap(slotsOf), bindings, samplers, localArguments: { firstOffset: 0, alignments, tag: 0n } };
}
