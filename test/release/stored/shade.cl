#include "gain.h"

typedef struct { float3 at; uchar id; } Light;

kernel void shade(global float *out, Light light, local float *tile) {
  size_t i = get_local_id(0);
  tile[i] = GAIN * (light.at.y + i) + light.id;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[get_local_size(0) - 1 - i] + BIAS;
}
