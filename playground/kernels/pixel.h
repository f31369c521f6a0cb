// A pixel is a uint that holds red, green, blue and alpha, from the low byte up.
static inline float4 unpack(uint pixel) {
  return convert_float4(as_uchar4(pixel));
}

static inline uint pack(float4 color) {
  return as_uint(convert_uchar4_sat(color + 0.5f));
}
