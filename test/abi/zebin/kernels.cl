kernel void ids(global uint *out) {
  size_t at = get_global_linear_id();
  out[4 * at] = get_local_id(0) | get_local_id(1) << 8 | get_local_id(2) << 16;
  out[4 * at + 1] = get_global_id(0) | get_global_id(1) << 8 | get_global_id(2) << 16;
  out[4 * at + 2] = get_local_linear_id();
  out[4 * at + 3] = get_num_groups(1) | get_work_dim() << 8;
}

kernel void ids_in_image(write_only image1d_t out) { write_imageui(out, get_local_id(0), 1); }

kernel void subgroups(global uint *out) {
  out[get_local_linear_id()] = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
}

kernel void both_shared(global int *out, local char *bytes, local int4 *vectors) {
  local int own[5];
  int i = get_local_id(0);
  own[i] = i + 1;
  bytes[i] = i + 11;
  vectors[i] = i + 21;
  barrier(CLK_LOCAL_MEM_FENCE);
  int *generic_pointer = i & 1 ? (int *)own : (int *)vectors;
  out[i] = own[4 - i] | bytes[4 - i] << 8 | vectors[4 - i].w << 16 | *generic_pointer << 24;
}

typedef struct { char tag; long wide; short list[5]; } Record;

kernel void values(char a, uchar unread, short b, global long *out, float3 c, Record d, int index) {
  out[0] = a, out[1] = b, out[2] = c.z, out[3] = d.tag, out[4] = d.wide, out[5] = d.list[index];
}

constant int SQUARES[] = { 0, 1, 4, 9, 16, 25, 36, 49, 64 };
constant int PRIMES[] = { 2, 3, 5, 7, 11, 13, 17, 19, 23 };

kernel void square(global int *io) { *io = SQUARES[*io]; }
kernel void null(global int *io) { *io = PRIMES[*io]; }
kernel void nothing(void) {}
