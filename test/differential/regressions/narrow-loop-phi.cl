// Seed 2754, adl SIMD8: range analysis took a narrow loop phi for zero-extended, though its upper bits held junk
kernel void test(global uint *out, global const uint *in, local uint *lent, uint a, short c, long b, uchar4 d) {
  ushort word = 1;
  uchar byte = 2;
  uint sum = 0;
  for (uint i = 0; i < 2 + get_local_id(0); i++) {
    sum += word / 3 + (byte >> 1);
    word = word * 0x365d + in[i];
    byte -= in[i + 1];
  }
  out[get_global_id(0) + get_global_id(1) * get_global_size(0)] = sum;
}
