// Seed 26, adl SIMD32: a fused thread signalled a barrier in a block that none of its lanes had entered
kernel void test(global uint *out, global const uint *in, local uint *lent, uint a, short c, long b, uchar4 d) {
  uint lid = get_local_id(0), got = 0;
  for (uint round = 0; round < 6; round++) {
    if ((a + round + get_group_id(0)) % 3) {
      lent[lid] = in[lid] + round;
      barrier(CLK_LOCAL_MEM_FENCE);
      got ^= lent[get_local_size(0) - 1 - lid];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = got;
}
