#pragma OPENCL FP_CONTRACT OFF

#define RESULTS 30

static void compute(global ulong *out, double a, double b, double c) {
  long n = as_long(c);
  double results[] = {
    a + b, a - b, a * b, fma(a, b, c), fma(-a, fabs(b), -c), fmin(a, b), fmax(-a, b), a / b, sqrt(a), floor(a) * 0.1,
    a < b ? a + c : b, a >= b, (float)a, (double)as_float((uint)n), (double)n, (double)(ulong)n, (double)(int)n,
    (double)(uint)n, (double)(short)n, (double)(uchar)n, convert_float_rtz(a), clamp(a, 0.0, 1.0),
  };
  // Which NaN comes out is not defined, nor which zero is the lesser.
  for (int i = 0; i < 22; i++) {
    bool is_extreme = i == 5 || i == 6 || i == 21;
    out[i] = isnan(results[i]) ? 1 : is_extreme && results[i] == 0 ? 0 : as_ulong(results[i]);
  }
  out[22] = convert_int_sat(a);
  out[23] = convert_uint_sat_rtp(a);
  out[24] = convert_long_sat(a);
  out[25] = convert_ulong_sat(a);
  out[26] = convert_char_sat(a);
  out[27] = (a == b) + 2 * (a != b) + 4 * (a < b && b <= c);
  double sum = c;
  for (int i = 0; i <= (n & 3); i++) sum = sum * a + b;
  out[28] = isnan(sum) ? 1 : as_ulong(sum);
  out[29] = as_ulong(n & 1 ? c : (a < 1) * 2.0);
}

kernel void lanes(global ulong *out, global const double *in) {
  size_t i = get_global_id(0);
  compute(out + RESULTS * i, in[3 * i], in[3 * i + 1], in[3 * i + 2]);
}

kernel void scalars(global ulong *out, double a, uint gap, double b, double c) {
  compute(out, a, b, c);
}

kernel void addresses(global int *out, global const int *in, int back, long far) {
  int i = get_global_id(0);
  global const int *middle = in + 200000 + i;
  out[i] = middle[-3] + middle[back * i] + middle[far] + middle[-140000] + middle[(ushort)(i * 999)];
}

kernel void last_address(global int *out) {
  global int *at = out;
  for (int i = get_global_id(0); *(at = out + i) > 0; i += 32) *at = 7;
  *at = -1;
}

kernel void nested(global uint *out) {
  uint i = get_global_id(0);
  while (atomic_inc(out) < i) {
    if (out[1] > i) out[i] = 0;
  }
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void eight(global uint *out) {
  out[get_global_id(0)] = 1;
}
