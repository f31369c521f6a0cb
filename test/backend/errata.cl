kernel void products(global float *o, float a, float b, float c, float d) {
  o[0] = fma(a, b, c) * fma(b, c, d) + fma(a, d, b) * fma(c, d, a);
}

kernel void bytes(global float *o, uchar a, uint w, char c) {
  o[0] = a;
  o[1] = w >> 24;
  o[2] = c;
}

kernel void scalars(global int *o, int a, int b, int c) {
  int x = a * 3 + b, y = (b ^ c) + 7, z = (a | c) >> 2;
  o[0] = (x ^ y) + ((x & y) | z);
}

kernel void shuffle(global uint *o) {
  size_t i = get_global_id(0);
  o[i] = intel_sub_group_shuffle(o[i], o[i + 64]) + 1;
}

kernel void choices(global int *o, global float *f) {
  size_t i = get_global_id(0);
  int x = o[i];
  float y = f[i];
#pragma unroll
  for (int n = 0; n < 8; n++) {
    x = x > n ? x * 3 : n;
    y = y > n ? y * 3 : n;
    if (n % 3 == 0) x = x & 4 ? x + 9 : 2;
  }
  o[i] = x;
  f[i] = y;
}

kernel void count(global int *o, local int *l) {
  size_t i = get_local_id(0);
  l[i] = o[i];
  for (int n = 0; n < l[i]; n++) atomic_inc(o + 64 + n);
}

kernel void handshake(global atomic_int *flag, global int *data) {
  data[0] = 1;
  atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
  data[1] = atomic_load_explicit(flag + 1, memory_order_acquire, memory_scope_device);
}

kernel void gather(global int *o, global int *a, global int *b) {
  size_t i = get_global_id(0);
  o[i] = (i & 1 ? a : b)[i];
}
