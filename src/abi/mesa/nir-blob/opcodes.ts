// Mesa 24.1's numbering. It sorts opcodes by name, so every release that adds one changes the rest.

import type { IntrinsicOp } from '../../../nir/intrinsics.ts';

/** `nir_op`, in order. */
export const ALU_NAMES: readonly string[] = `
  amul b16all_fequal16 b16all_fequal2 b16all_fequal3 b16all_fequal4 b16all_fequal5 b16all_fequal8 b16all_iequal16
  b16all_iequal2 b16all_iequal3 b16all_iequal4 b16all_iequal5 b16all_iequal8 b16any_fnequal16 b16any_fnequal2
  b16any_fnequal3 b16any_fnequal4 b16any_fnequal5 b16any_fnequal8 b16any_inequal16 b16any_inequal2 b16any_inequal3
  b16any_inequal4 b16any_inequal5 b16any_inequal8 b16csel b2b1 b2b16 b2b32 b2b8 b2f16 b2f32 b2f64 b2i1 b2i16 b2i32
  b2i64 b2i8 b32all_fequal16 b32all_fequal2 b32all_fequal3 b32all_fequal4 b32all_fequal5 b32all_fequal8
  b32all_iequal16 b32all_iequal2 b32all_iequal3 b32all_iequal4 b32all_iequal5 b32all_iequal8 b32any_fnequal16
  b32any_fnequal2 b32any_fnequal3 b32any_fnequal4 b32any_fnequal5 b32any_fnequal8 b32any_inequal16 b32any_inequal2
  b32any_inequal3 b32any_inequal4 b32any_inequal5 b32any_inequal8 b32csel b32fcsel_mdg b8all_fequal16 b8all_fequal2
  b8all_fequal3 b8all_fequal4 b8all_fequal5 b8all_fequal8 b8all_iequal16 b8all_iequal2 b8all_iequal3 b8all_iequal4
  b8all_iequal5 b8all_iequal8 b8any_fnequal16 b8any_fnequal2 b8any_fnequal3 b8any_fnequal4 b8any_fnequal5
  b8any_fnequal8 b8any_inequal16 b8any_inequal2 b8any_inequal3 b8any_inequal4 b8any_inequal5 b8any_inequal8 b8csel
  ball_fequal16 ball_fequal2 ball_fequal3 ball_fequal4 ball_fequal5 ball_fequal8 ball_iequal16 ball_iequal2
  ball_iequal3 ball_iequal4 ball_iequal5 ball_iequal8 bany_fnequal16 bany_fnequal2 bany_fnequal3 bany_fnequal4
  bany_fnequal5 bany_fnequal8 bany_inequal16 bany_inequal2 bany_inequal3 bany_inequal4 bany_inequal5 bany_inequal8
  bcsel bfi bfm bit_count bitfield_insert bitfield_reverse bitfield_select bitnz bitnz16 bitnz32 bitnz8 bitz bitz16
  bitz32 bitz8 cube_amd extr_agx extract_i16 extract_i8 extract_u16 extract_u8 f2f16 f2f16_rtne f2f16_rtz f2f32 f2f64
  f2fmp f2i1 f2i16 f2i32 f2i64 f2i8 f2imp f2snorm_16_v3d f2u1 f2u16 f2u32 f2u64 f2u8 f2ump f2unorm_16_v3d fabs fadd
  fall_equal16 fall_equal2 fall_equal3 fall_equal4 fall_equal5 fall_equal8 fany_nequal16 fany_nequal2 fany_nequal3
  fany_nequal4 fany_nequal5 fany_nequal8 fceil fclamp_pos_mali fcos fcos_amd fcos_mdg fcsel fcsel_ge fcsel_gt fddx
  fddx_coarse fddx_fine fddx_must_abs_mali fddy fddy_coarse fddy_fine fddy_must_abs_mali fdiv fdot16 fdot16_replicated
  fdot2 fdot2_replicated fdot3 fdot3_replicated fdot4 fdot4_replicated fdot5 fdot5_replicated fdot8 fdot8_replicated
  fdph fdph_replicated feq feq16 feq32 feq8 fexp2 ffloor ffma ffmaz ffract fge fge16 fge32 fge8 find_lsb fisfinite
  fisfinite32 fisnormal flog2 flrp flt flt16 flt32 flt8 fmax fmin fmod fmul fmulz fneg fneu fneu16 fneu32 fneu8 fpow
  fquantize2f16 frcp frem frexp_exp frexp_sig fround_even frsq fsat fsat_signed_mali fsign fsin fsin_agx fsin_amd
  fsin_mdg fsqrt fsub fsum2 fsum3 fsum4 ftrunc i2f16 i2f32 i2f64 i2fmp i2i1 i2i16 i2i32 i2i64 i2i8 i2imp i32csel_ge
  i32csel_gt iabs iadd iadd3 iadd_sat iand ibfe ibitfield_extract idiv ieq ieq16 ieq32 ieq8 ifind_msb ifind_msb_rev
  ige ige16 ige32 ige8 ihadd ilt ilt16 ilt32 ilt8 imad imad24_ir3 imadsh_mix16 imadshl_agx imax imin imod imsubshl_agx
  imul imul24 imul24_relaxed imul_2x32_64 imul_32x16 imul_high ine ine16 ine32 ine8 ineg inot insert_u16 insert_u8
  interleave_agx ior irem irhadd ishl ishr isign isub isub_sat ixor ldexp mov mqsad_4x8 msad_4x8
  pack_2x16_to_snorm_2x8_v3d pack_2x16_to_unorm_10_2_v3d pack_2x16_to_unorm_2x10_v3d pack_2x16_to_unorm_2x8_v3d
  pack_2x32_to_2x16_v3d pack_32_2x16 pack_32_2x16_split pack_32_4x8 pack_32_4x8_split pack_32_to_r11g11b10_v3d
  pack_4x16_to_4x8_v3d pack_64_2x32 pack_64_2x32_split pack_64_4x16 pack_double_2x32_dxil pack_half_2x16
  pack_half_2x16_rtz_split pack_half_2x16_split pack_sint_2x16 pack_snorm_2x16 pack_snorm_4x8 pack_uint_2x16
  pack_uint_32_to_r10g10b10a2_v3d pack_unorm_2x16 pack_unorm_4x8 pack_uvec2_to_uint pack_uvec4_to_uint sdot_2x16_iadd
  sdot_2x16_iadd_sat sdot_4x8_iadd sdot_4x8_iadd_sat seq sge shfr slt sne sudot_4x8_iadd sudot_4x8_iadd_sat u2f16
  u2f32 u2f64 u2fmp u2u1 u2u16 u2u32 u2u64 u2u8 uabs_isub uabs_usub uadd_carry uadd_sat ubfe ubitfield_extract uclz
  udiv udot_2x16_uadd udot_2x16_uadd_sat udot_4x8_uadd udot_4x8_uadd_sat ufind_msb ufind_msb_rev uge uge16 uge32 uge8
  uhadd ult ult16 ult32 ult8 umad24 umad24_relaxed umax umax_4x8_vc4 umin umin_4x8_vc4 umod umul24 umul24_relaxed
  umul_2x32_64 umul_32x16 umul_high umul_low umul_unorm_4x8_vc4 unpack_32_2x16 unpack_32_2x16_split_x
  unpack_32_2x16_split_y unpack_32_4x8 unpack_64_2x32 unpack_64_2x32_split_x unpack_64_2x32_split_y unpack_64_4x16
  unpack_double_2x32_dxil unpack_half_2x16 unpack_half_2x16_flush_to_zero unpack_half_2x16_split_x
  unpack_half_2x16_split_x_flush_to_zero unpack_half_2x16_split_y unpack_half_2x16_split_y_flush_to_zero
  unpack_snorm_2x16 unpack_snorm_4x8 unpack_unorm_2x16 unpack_unorm_4x8 urhadd urol uror usadd_4x8_vc4 ushr
  ussub_4x8_vc4 usub_borrow usub_sat vec16 vec2 vec3 vec4 vec5 vec8`
  .trim()
  .split(/\s+/);

/** A constant index of an intrinsic. */
export type IndexName =
  | 'access'
  | 'alignMul'
  | 'alignOffset'
  | 'atomicOp'
  | 'base'
  | 'clusterSize'
  | 'destType'
  | 'dstAccess'
  | 'executionScope'
  | 'memoryModes'
  | 'memoryScope'
  | 'memorySemantics'
  | 'paramIdx'
  | 'range'
  | 'reductionOp'
  | 'srcAccess'
  | 'writeMask';

/** `nir_intrinsic_op`, then the constant indices in the order in which they are stored. */
export const INTRINSIC_CODES: Readonly<Partial<Record<IntrinsicOp, readonly [number, ...IndexName[]]>>> = {
  load_param: [337, 'paramIdx'],
  load_work_dim: [521],
  load_workgroup_id: [522],
  load_workgroup_size: [527],
  load_num_workgroups: [333],
  load_base_global_invocation_id: [212],
  load_global_invocation_id: [288],
  load_global_invocation_index: [290],
  load_local_invocation_id: [320],
  load_local_invocation_index: [321],
  load_num_subgroups: [330],
  load_subgroup_id: [457],
  load_subgroup_size: [462],
  load_subgroup_invocation: [459],
  load_constant_base_ptr: [240],
  load_reloc_const_intel: [391, 'paramIdx'],
  load_kernel_input: [312, 'base', 'range', 'alignMul', 'alignOffset'],
  load_uniform: [495, 'base', 'range', 'destType'],
  load_deref: [252, 'access'],
  store_deref: [589, 'writeMask', 'access'],
  memcpy_deref: [533, 'dstAccess', 'srcAccess'],
  deref_atomic: [91, 'access', 'atomicOp'],
  deref_atomic_swap: [92, 'access', 'atomicOp'],
  deref_mode_is: [94, 'memoryModes'],
  load_deref_block_intel: [253, 'access'],
  store_deref_block_intel: [590, 'writeMask', 'access'],
  load_global: [278, 'access', 'alignMul', 'alignOffset'],
  load_global_constant: [284, 'access', 'alignMul', 'alignOffset'],
  load_shared: [433, 'base', 'alignMul', 'alignOffset'],
  load_scratch: [427, 'alignMul', 'alignOffset'],
  store_global: [591, 'writeMask', 'access', 'alignMul', 'alignOffset'],
  store_shared: [608, 'base', 'writeMask', 'alignMul', 'alignOffset'],
  store_scratch: [607, 'alignMul', 'alignOffset', 'writeMask'],
  global_atomic: [129, 'atomicOp'],
  global_atomic_swap: [134, 'atomicOp'],
  shared_atomic: [572, 'base', 'atomicOp'],
  shared_atomic_swap: [573, 'base', 'atomicOp'],
  load_global_block_intel: [282, 'access', 'alignMul', 'alignOffset'],
  load_shared_block_intel: [436, 'base', 'alignMul', 'alignOffset'],
  store_global_block_intel: [594, 'writeMask', 'access', 'alignMul', 'alignOffset'],
  store_shared_block_intel: [610, 'base', 'writeMask', 'alignMul', 'alignOffset'],
  barrier: [45, 'executionScope', 'memoryScope', 'memorySemantics', 'memoryModes'],
  ballot: [34],
  vote_any: [635],
  vote_all: [634],
  read_first_invocation: [550],
  read_invocation: [551],
  shuffle: [574],
  shuffle_xor: [577],
  shuffle_up: [576],
  shuffle_down: [575],
  reduce: [553, 'reductionOp', 'clusterSize'],
  inclusive_scan: [171, 'reductionOp'],
  exclusive_scan: [109, 'reductionOp'],
};

/** System values that Mesa allows only 32 bits, where we also allow 64. */
export const NARROW_SYSTEM_VALUES: ReadonlySet<string> = new Set([
  'load_work_dim',
  'load_workgroup_id',
  'load_workgroup_size',
  'load_num_workgroups',
  'load_local_invocation_id',
  'load_local_invocation_index',
  'load_num_subgroups',
  'load_subgroup_id',
  'load_subgroup_size',
  'load_subgroup_invocation',
  'load_reloc_const_intel',
]);
