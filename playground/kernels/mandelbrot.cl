#include "pixel.h"

// Colours each point by how soon z = z * z + c escapes.
kernel void mandelbrot(global uint *dst, int width, int height,
                       float cx, float cy, float span, int steps) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 c = (float2)(x - width / 2, y - height / 2);
  c = c * (span / width) + (float2)(cx, cy);

  float2 z = 0;
  int n = 0;
  for (; n < steps && dot(z, z) < 16; n++)
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

  float t = n < steps ? sqrt((float)n / steps) : 0;
  float3 color = (float3)(t * t * 1.9f, t * 1.1f, t * (3 - 3 * t));
  dst[y * width + x] = pack(255 * (float4)(color, 1));
}
