/** The YAML of a zebin's `.ze_info` section, key for key, as far as a launch depends on it. */

export interface ZeInfo {
  version?: string;
  kernels: ZeKernel[];
  kernels_misc_info?: { name: string; args_info?: ZeArgInfo[] }[];
}

export interface ZeKernel {
  name: string;
  user_attributes?: {
    reqd_work_group_size?: number[];
    intel_reqd_sub_group_size?: number;
    intel_reqd_workgroup_walk_order?: number[];
  };
  execution_env: ZeExecutionEnv;
  payload_arguments?: ZePayloadArgument[];
  /** `size` is that of one, two or three axes of local ids. */
  per_thread_payload_arguments?: { arg_type: 'local_id'; offset: number; size: number }[];
  binding_table_indices?: { bti_value: number; arg_index: number }[];
  per_thread_memory_buffers?: ZeMemoryBuffer[];
  inline_samplers?: ZeInlineSampler[];
}

export interface ZeExecutionEnv {
  simd_size: number;
  grf_count?: number;
  barrier_count?: number;
  slm_size?: number;
  required_work_group_size?: number[];
  required_sub_group_size?: number;
  /** The first bytes of the cross-thread data come in a register, and not in memory. */
  inline_data_payload_size?: number;
  /** Where the kernel starts when the hardware has made the local ids. */
  offset_to_skip_per_thread_data_load?: number;
  work_group_walk_order_dimensions?: number[];
  disable_mid_thread_preemption?: boolean;
  subgroup_independent_forward_progress?: boolean;
  has_dpas?: boolean;
  has_global_atomics?: boolean;
  has_fence_for_image_access?: boolean;
  has_no_stateless_write?: boolean;
  has_stack_calls?: boolean;
}

/** Up to three dwords each, but for the one of `work_dimensions`. */
export type ZeSizeArgType =
  'group_count' | 'global_id_offset' | 'global_size' | 'local_size' | 'enqueued_local_size' | 'work_dimensions';

/** Addresses that the runtime provides. */
export type ZeAddressArgType = 'private_base_stateless' | 'printf_buffer' | 'const_base' | 'global_base';

/** Facts about the argument at `arg_index`. */
// biome-ignore format: a table
export type ZeQueryArgType =
  | 'buffer_address' | 'buffer_offset'
  | 'image_width' | 'image_height' | 'image_depth' | 'image_array_size' | 'image_channel_data_type' | 'image_channel_order'
  | 'sampler_address' | 'sampler_normalized' | 'sampler_snap_wa';

export type ZeImageType = 'image_1d' | 'image_buffer' | 'image_1d_array' | 'image_2d' | 'image_2d_array' | 'image_3d';

export interface ZePayloadArgument {
  arg_type: 'arg_byvalue' | 'arg_bypointer' | 'inline_sampler' | ZeSizeArgType | ZeAddressArgType | ZeQueryArgType;
  /** Into the cross-thread data. */
  offset: number;
  size: number;
  arg_index?: number;
  /** A struct may come in pieces; this one starts here in it. */
  source_offset?: number;
  addrmode?: 'stateless' | 'stateful' | 'bindless' | 'slm';
  addrspace?: 'global' | 'constant' | 'local' | 'image' | 'sampler';
  access_type?: 'readonly' | 'writeonly' | 'readwrite';
  slm_alignment?: number;
  image_type?: ZeImageType;
  sampler_index?: number;
  sampler_type?: 'texture';
  /** The binding-table entry of `const_base` or `global_base`. */
  bti_value?: number;
}

export interface ZeMemoryBuffer {
  /** `global` is at `private_base_stateless`. */
  type: 'scratch' | 'global';
  usage: 'single_space' | 'private_space' | 'spill_fill_space';
  /** Bytes for each thread, or with `is_simt_thread` for each lane. */
  size: number;
  is_simt_thread?: boolean;
  slot?: number;
}

export interface ZeInlineSampler {
  sampler_index: number;
  addrmode: 'none' | 'clamp_edge' | 'clamp_border' | 'repeat' | 'mirror';
  filtermode: 'nearest' | 'linear';
  normalized?: boolean;
}

export interface ZeArgInfo {
  index: number;
  name: string;
  address_qualifier: '__private' | '__global' | '__constant' | '__local';
  access_qualifier: 'NONE' | '__read_only' | '__write_only' | '__read_write';
  /** The type and its size, as in `float*;8`. */
  type_name: string;
  /** `NONE`, or words such as `const`. */
  type_qualifiers: string;
}
