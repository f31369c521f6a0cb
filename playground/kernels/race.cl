// Reverses each work-group's values, with a bug that a GPU shows
// only now and then. To mend it, bring the barrier back.
kernel void race(global const int *values, global int *out,
                 local int *tile) {
  uint id = get_local_id(0), last = get_local_size(0) - 1;
  tile[id] = values[get_global_id(0)];
  // barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[last - id];
}
