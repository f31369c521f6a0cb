// Each work-group sums its values in shared memory, and prints.
kernel void sums(global const float *values, global float *totals,
                 local float *partial) {
  uint id = get_local_id(0), group = get_group_id(0);
  partial[id] = values[get_global_id(0)];

  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      partial[id] += partial[id + step];
  }
  if (id == 0) {
    totals[group] = partial[0];
    printf("group %u: %.1f\n", group, partial[0]);
  }
}
