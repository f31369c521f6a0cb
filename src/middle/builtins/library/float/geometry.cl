// Lengths and directions without overflow or underflow. Narrower vectors arrive padded with zeros, beside the plain
// sum of their squares, which is all that the common case needs.
#include "float.h"

INLINE bool is_safe(float squares)
{
    return as_uint(squares) - as_uint(0x1p-100f) < as_uint(INFINITY) - as_uint(0x1p-100f);
}

float __clc_length_f32(float squares, float4 v)
{
    float unit = 1.0f;
    if (!is_safe(squares)) {
        unit = squares < 1.0f ? 0x1p-100f : 0x1p70f;
        v *= squares < 1.0f ? 0x1p100f : 0x1p-70f;
        squares = dot(v, v);
    }
    return __nir_fsqrt(squares) * unit;
}

float4 __clc_normalize_f32(float squares, float4 v)
{
    if (!is_safe(squares)) {
        float4 scaled = v * (squares < 1.0f ? 0x1p100f : 0x1p-66f);
        // Infinite components share the direction equally.
        v = dot(scaled, scaled) == INFINITY ? select(0.0f * v, sign(v), isinf(v)) : scaled;
        squares = dot(v, v);
        squares = squares == 0.0f ? 1.0f : squares;
    }
    return v * __nir_frsq(squares);
}
