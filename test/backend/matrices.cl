// W is the sub-group size of the matrix unit. `A` holds a lane's share of a row of the first factor.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#if W == 8
#define A(rows) int##rows
#define UA(rows) uint##rows
#else
#define A(rows) short##rows
#define UA(rows) ushort##rows
#endif
#define SUB_GROUP __attribute__((intel_reqd_sub_group_size(W)))

#define PRODUCT(name, inner, TA, TB, TC, suffix)                                     \
  SUB_GROUP kernel void name##suffix(global TC *c, global TA *a, global TB *b) {     \
    int i = get_global_id(0);                                                        \
    c[i] = intel_sub_group_##name##_matrix_mad_k##inner(a[i], b[i], c[i]);           \
  }

PRODUCT(i8_i8, 32, A(8), int8, int8, _8)
PRODUCT(i8_u8, 32, A(4), uint8, int4, _4)
PRODUCT(u8_i8, 32, UA(), int8, int, _1)
PRODUCT(u8_u8, 32, UA(2), uint8, int2, _2)
PRODUCT(i4_i4, 64, A(), int8, int, _1)
PRODUCT(i4_u4, 64, A(2), uint8, int2, _2)
PRODUCT(u4_i4, 64, UA(8), int8, int8, _8)
PRODUCT(u4_u4, 64, UA(4), uint8, int4, _4)
PRODUCT(f16_f16, 16, A(8), int8, float8, _8)
PRODUCT(bf16_bf16, 16, A(2), int8, float2, _2)
#if W == 16
PRODUCT(f16_f16, 16, A(4), int8, half4, _4_narrow)
PRODUCT(bf16_bf16, 16, A(8), int8, short8, _8_narrow)
#endif

// Two tiles of rows share each tile of B, which is computed and not loaded.
SUB_GROUP kernel void tiles(global float8 *c, global A(8) *a, global int8 *b, int steps) {
  int i = get_global_id(0);
  float8 upper = 0, lower = c[W + i];
  for (int k = 0; k < steps; k++) {
    int8 negated = b[k * W + i] ^ (int)0x80008000;
    upper = intel_sub_group_f16_f16_matrix_mad_k16(a[2 * k * W + i], negated, upper);
    lower = intel_sub_group_f16_f16_matrix_mad_k16(a[(2 * k + 1) * W + i], negated, lower);
  }
  c[i] = upper;
  c[W + i] = lower;
}

// Constant and uniform operands, a sum that outlives its product, a branch, and a change of the rounding mode.
SUB_GROUP kernel void mixed(global int2 *c, global A(2) *a, global int8 *b, int steps) {
  int i = get_global_id(0);
  int2 sum = intel_sub_group_i8_i8_matrix_mad_k32(a[i], (int8)0x01020304, (int2)0), total = 0;
  for (int k = 0; k < steps; k++) {
    int2 next = intel_sub_group_i8_i8_matrix_mad_k32((A(2))(steps, 259), b[k * W + i], sum);
    total += sum ^ next;
    if (k & 1) sum = intel_sub_group_i8_i8_matrix_mad_k32(a[k * W + i], b[i], next);
    else sum.x = convert_float_rtz(next.y);
  }
  c[i] = sum + total;
}

// The same sums, in nested loops, from tiles that lie in memory row by row.
SUB_GROUP kernel void blocks(global float *c, global uint *a, global uint *b, int steps) {
  float8 sums[2] = {0, as_float8(intel_sub_group_block_read8((global uint *)c + 8 * W))};
  for (int outer = 0; outer < steps; outer += 2) {
    for (int k = outer; k < min(outer + 2, steps); k++) {
      int8 columns = as_int8(intel_sub_group_block_read8(b + 8 * W * k));
      for (int i = 0; i < 2; i++) {
#if W == 8
        int8 rows = as_int8(intel_sub_group_block_read8(a + 64 * (2 * k + i)));
#else
        short8 rows = as_short8(intel_sub_group_block_read_us8((global ushort *)(a + 64 * (2 * k + i))));
#endif
        sums[i] = intel_sub_group_f16_f16_matrix_mad_k16(rows, columns, sums[i]);
      }
    }
  }
  for (int i = 0; i < 2; i++) intel_sub_group_block_write8((global uint *)c + 8 * W * i, as_uint8(sums[i]));
}
