// Twists an image. The sampler blends the four nearest pixels.
kernel void swirl(read_only image2d_t src, sampler_t sampler,
                  write_only image2d_t dst, float turns) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = convert_float2(get_image_dim(dst)) / 2;
  float2 out = convert_float2(at) + 0.5f - centre;

  float pull = max(1 - length(out) / centre.y, 0.0f);
  float angle = 2 * M_PI_F * turns * pull * pull;
  float2 from = centre + native_cos(angle) * out +
                native_sin(angle) * (float2)(-out.y, out.x);
  write_imagef(dst, at, read_imagef(src, sampler, from));
}
