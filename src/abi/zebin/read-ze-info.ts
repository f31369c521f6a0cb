/** Parses `.ze_info`, and checks that all that a launch reads of it has its type. */

import { parse } from 'yaml';
import { isCount, isListOf, isThreeCounts, MAX_PAYLOAD_BYTES } from '../../launch/check-fields.ts';
import { LaunchError } from '../../launch/errors.ts';
import { SECTION } from './format.ts';
import { damaged, type Section } from './read-elf.ts';
import type { ZeArgInfo, ZeInfo, ZeKernel, ZePayloadArgument } from './ze-info.ts';

const MAX_ARGUMENTS = 1024;
const MAX_BINDING = 239;
const MAX_SAMPLER = 255;

const isOptionalListOf = <T>(list: readonly T[] | undefined, test: (item: T) => boolean): boolean =>
  isListOf(list ?? [], (item) => Object(item) === item && test(item));

function isPayloadArgument(arg: ZePayloadArgument): boolean {
  return (
    isCount(arg.offset, MAX_PAYLOAD_BYTES) &&
    isCount(arg.size, MAX_PAYLOAD_BYTES) &&
    isCount(arg.arg_index ?? 0, MAX_ARGUMENTS) &&
    isCount(arg.source_offset ?? 0, MAX_PAYLOAD_BYTES) &&
    isCount((arg.slm_alignment ?? 1) - 1) &&
    isCount(arg.sampler_index ?? 0, MAX_SAMPLER) &&
    isCount(arg.bti_value ?? 0, MAX_BINDING)
  );
}

function soundKeys(kernel: ZeKernel): Record<string, boolean> {
  const environment = kernel.execution_env;
  const order = environment?.work_group_walk_order_dimensions ?? [0, 1, 2];
  return {
    simd_size: [8, 16, 32].includes(environment?.simd_size),
    slm_size: isCount(environment?.slm_size ?? 0),
    required_work_group_size: isThreeCounts(environment?.required_work_group_size ?? [0, 0, 0]),
    work_group_walk_order_dimensions: isThreeCounts(order) && ['0,1,2', '0,0,0'].includes(order.toSorted().join()),
    inline_data_payload_size: isCount(environment?.inline_data_payload_size ?? 0, 64),
    offset_to_skip_per_thread_data_load: isCount(environment?.offset_to_skip_per_thread_data_load ?? 0),
    payload_arguments: isOptionalListOf(kernel.payload_arguments, isPayloadArgument),
    per_thread_payload_arguments: isOptionalListOf(kernel.per_thread_payload_arguments, ({ size }) =>
      isCount(size, 192),
    ),
    binding_table_indices: isOptionalListOf(
      kernel.binding_table_indices,
      (entry) => isCount(entry.bti_value, MAX_BINDING) && isCount(entry.arg_index, MAX_ARGUMENTS),
    ),
    per_thread_memory_buffers: isOptionalListOf(kernel.per_thread_memory_buffers, ({ size }) => isCount(size, 2 ** 24)),
    inline_samplers: isOptionalListOf(kernel.inline_samplers, (each) => isCount(each.sampler_index, MAX_SAMPLER)),
  };
}

const isArgInfo = ({ index }: ZeArgInfo): boolean => isCount(index, MAX_ARGUMENTS);

function parseYaml(text: string): ZeInfo {
  try {
    return parse(text, { logLevel: 'error' });
  } catch (error) {
    throw damaged(`${SECTION.zeInfo} is not YAML: ${(error as Error).message}`);
  }
}

export function readZeInfo(sections: Section[]): ZeInfo {
  const section = sections.find(({ name }) => name === SECTION.zeInfo);
  if (!section) throw new LaunchError(`this is no zebin: it has no ${SECTION.zeInfo}; give ocloc --format zebin`);
  const info = parseYaml(new TextDecoder().decode(section.bytes));
  if (!info?.kernels || !isOptionalListOf(info.kernels, () => true))
    throw damaged(`${SECTION.zeInfo} lists no kernels`);
  if (!isOptionalListOf(info.kernels_misc_info, ({ args_info }) => isOptionalListOf(args_info, isArgInfo))) {
    throw damaged('kernels_misc_info is out of range');
  }
  for (const kernel of info.kernels) {
    const [key] = Object.entries(soundKeys(kernel)).find(([, isSound]) => !isSound) ?? [];
    if (key) throw damaged(`${key} of kernel ${kernel.name} is missing or out of range`);
  }
  return info;
}
