#include "shapes.h"

static constant int steps[4] = {1000, 1001, 1002, 1003};
__attribute__((noinline)) static int scale(int x) { return steps[x]; }

kernel void measure(global int *out) {
  int id = get_global_id(0);
  box flat = {1, 10 + id, 2}, small = {2, 2 + id, 4};
  out += 9 * id;
  out[0] = area(flat);
  out[1] = scale(id);
  out[2] = primes[id];
  out[3] = area(grown(small, 1));
  widen(&small);
  out[4] = small.width;
  out[5] = classify((ulong)id << 32);
  out[6] = own_scale(id);
  out[7] = own_place();
  out[8] = sparse[id] + unsized[id];
}
