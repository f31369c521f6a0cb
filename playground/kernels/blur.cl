#include "pixel.h"

// Replaces each pixel with the mean of a square around it.
kernel void blur(global const uint *src, global uint *dst,
                 int width, int height, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;

  float4 sum = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1) * width;
    for (int dx = -radius; dx <= radius; dx++)
      sum += unpack(src[row + clamp(x + dx, 0, width - 1)]);
  }
  int side = 2 * radius + 1;
  dst[y * width + x] = pack(sum / (side * side));
}
