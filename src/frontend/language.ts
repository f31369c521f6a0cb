/** The OpenCL C that we offer: its extensions, its features, and the declarations that clang does not have built in. */

import { readClangHeader } from './clang/yowasp-package.ts';
import { WITHOUT_RESTRICT } from './restrict.ts';

const EXTENSIONS = [
  'cl_khr_byte_addressable_store',
  'cl_khr_global_int32_base_atomics',
  'cl_khr_global_int32_extended_atomics',
  'cl_khr_local_int32_base_atomics',
  'cl_khr_local_int32_extended_atomics',
  'cl_khr_int64_base_atomics',
  'cl_khr_int64_extended_atomics',
  'cl_khr_fp16',
  'cl_khr_subgroups',
  'cl_intel_subgroups',
  'cl_intel_subgroups_short',
];

/** Optional in OpenCL C 3.0. */
const FEATURES = [
  '__opencl_c_generic_address_space',
  '__opencl_c_atomic_order_acq_rel',
  '__opencl_c_atomic_order_seq_cst',
  '__opencl_c_subgroups',
];

const FP64_EXTENSIONS = ['cl_khr_fp64', '__opencl_c_fp64'];

/**
 * Clang accepts these, so that a kernel that uses one fails alone and by name. Their macros are undefined again, so
 * source that asks finds them missing.
 */
const PARSED_ONLY = ['__opencl_c_pipes', '__opencl_c_device_enqueue', 'cl_khr_depth_images'];

/** The same, unless the ABI can express them. */
const RUNTIME_FEATURES = [
  '__opencl_c_images',
  '__opencl_c_read_write_images',
  '__opencl_c_3d_image_writes',
  '__opencl_c_program_scope_global_variables',
  'cl_khr_3d_image_writes',
];

export const INTEGER_DOT_MACROS: string[] = [
  'cl_khr_integer_dot_product',
  '__opencl_c_integer_dot_product_input_4x8bit',
  '__opencl_c_integer_dot_product_input_4x8bit_packed',
];

/** Clang knows these only by their macros. */
export const EXTENSION_MACROS: string[] = [
  'cl_khr_subgroup_extended_types',
  'cl_khr_subgroup_non_uniform_vote',
  'cl_khr_subgroup_ballot',
  'cl_khr_subgroup_non_uniform_arithmetic',
  'cl_khr_subgroup_clustered_reduce',
  'cl_khr_subgroup_rotate',
  'cl_khr_subgroup_shuffle',
  'cl_khr_subgroup_shuffle_relative',
  'cl_khr_extended_bit_ops',
  ...INTEGER_DOT_MACROS,
  'cl_khr_expect_assume',
  'cl_intel_required_subgroup_size',
];

/** The same, from OpenCL C 2.0 on. */
const FEATURE_MACROS = [
  '__opencl_c_atomic_scope_device',
  '__opencl_c_atomic_scope_all_devices',
  '__opencl_c_work_group_collective_functions',
  'cl_ext_float_atomics',
];

const floatAtomicMacros = (type: string): string[] =>
  ['global', 'local'].flatMap((space) =>
    ['add', 'min_max'].map((kind) => `__opencl_c_ext_${type}_${space}_atomic_${kind}`),
  );

export function languageOptions(version: number, fp64: boolean): string[] {
  const extensions = [
    ...EXTENSIONS,
    ...FEATURES,
    ...PARSED_ONLY,
    ...RUNTIME_FEATURES,
    ...(fp64 ? FP64_EXTENSIONS : []),
  ];
  // For 2.0, clang 20 leaves the features' macros to its header, while our header leaves them to clang.
  const features = [
    ...FEATURES,
    ...PARSED_ONLY,
    ...RUNTIME_FEATURES,
    ...FEATURE_MACROS,
    ...floatAtomicMacros('fp32'),
    ...(fp64 ? floatAtomicMacros('fp64') : []),
  ];
  const macros = [...EXTENSION_MACROS, ...(version >= 200 ? features : [])];
  return [
    `-cl-std=CL${(version / 100).toFixed(1)}`,
    `-cl-ext=-all,${extensions.map((extension) => `+${extension}`)}`,
    ...macros.map((macro) => `-D${macro}=1`),
    // With either of these, clang's header claims every extension that SPIR-V can express.
    '-U__SPIR__',
    '-U__SPIRV__',
    '-U__IMAGE_SUPPORT__',
    // `fma` is one instruction, except for doubles.
    '-DFP_FAST_FMAF=1',
    '-DFP_FAST_FMA_HALF=1',
    '-fdeclare-opencl-builtins',
    ...(fp64 ? [] : ['-cl-single-precision-constant']),
  ];
}

const vectorsOf = (scalar: string, lengths: number[]): string[] => [
  scalar,
  ...lengths.map((length) => `${scalar}${length}`),
];

/** cl_intel_subgroups and cl_intel_subgroups_short. Clang has them only in its 900 KB `opencl-c.h`. */
export function intelSubGroupDeclarations(fp64: boolean): string {
  const shuffled = ['float', 'int', 'uint', 'short', 'ushort'].flatMap((scalar) => vectorsOf(scalar, [2, 3, 4, 8, 16]));
  const shuffles = [...shuffled, 'long', 'ulong', 'half', ...(fp64 ? ['double'] : [])].flatMap((type) => [
    `${type} intel_sub_group_shuffle(${type}, uint)`,
    `${type} intel_sub_group_shuffle_xor(${type}, uint)`,
    `${type} intel_sub_group_shuffle_down(${type}, ${type}, uint)`,
    `${type} intel_sub_group_shuffle_up(${type}, ${type}, uint)`,
  ]);
  const blocks = Object.entries({ '': 'uint', _ui: 'uint', _us: 'ushort' }).flatMap(([suffix, scalar]) =>
    ['', 2, 4, 8, ...(scalar === 'ushort' ? [16] : [])].flatMap((length) => [
      `${scalar}${length} intel_sub_group_block_read${suffix}${length}(const global ${scalar} *)`,
      `${scalar}${length} intel_sub_group_block_read${suffix}${length}(read_only image2d_t, int2)`,
      `void intel_sub_group_block_write${suffix}${length}(global ${scalar} *, ${scalar}${length})`,
      `void intel_sub_group_block_write${suffix}${length}(write_only image2d_t, int2, ${scalar}${length})`,
    ]),
  );
  const shortCollectives = ['short', 'ushort'].flatMap((type) => [
    ...vectorsOf(type, [2, 3, 4, 8]).map((each) => `${each} intel_sub_group_broadcast(${each}, uint)`),
    ...['reduce', 'scan_inclusive', 'scan_exclusive'].flatMap((operation) =>
      ['add', 'min', 'max'].map((combiner) => `${type} intel_sub_group_${operation}_${combiner}(${type})`),
    ),
  ]);
  return [
    '#pragma OPENCL EXTENSION cl_khr_fp16 : enable',
    ...[...shuffles, ...blocks, ...shortCollectives].map(
      (declaration) => `__attribute__((overloadable)) ${declaration};`,
    ),
    '#pragma OPENCL EXTENSION cl_khr_fp16 : disable',
    'uint intel_sub_group_ballot(bool);',
  ].join('\n');
}

let baseHeader: string | undefined;

/** The text that comes before the user's. */
export function prelude(runtimeFeatures: boolean, declarations: string, keepsRestrict: boolean): string {
  baseHeader ??= readClangHeader('opencl-c-base.h');
  return [
    '#pragma clang system_header',
    baseHeader,
    declarations,
    ...[...PARSED_ONLY, ...(runtimeFeatures ? [] : RUNTIME_FEATURES)].map((macro) => `#undef ${macro}`),
    runtimeFeatures ? '#define __IMAGE_SUPPORT__ 1' : '',
    '#ifndef __OPENCL_VERSION__',
    '#define __OPENCL_VERSION__ 300',
    '#endif',
    keepsRestrict ? '' : WITHOUT_RESTRICT,
    '',
  ].join('\n');
}
