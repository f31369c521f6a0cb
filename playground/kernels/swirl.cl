// Twists an image about its centre. The sampler blends the four nearest pixels.
kernel void swirl(read_only image2d_t src, sampler_t sampler,
                  write_only image2d_t dst, float turns) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 size = convert_float2(get_image_dim(dst));
  float2 from_centre = convert_float2(at) + 0.5f - size / 2;

  float pull = max(1 - 2 * length(from_centre) / size.y, 0.0f);
  float angle = 2 * M_PI_F * turns * pull * pull;
  float2 across = (float2)(-from_centre.y, from_centre.x);
  float2 twisted = native_cos(angle) * from_centre + native_sin(angle) * across;
  write_imagef(dst, at, read_imagef(src, sampler, twisted + size / 2));
}
