// Sine, cosine and tangent, of radians and of half turns.
#include "../two-over-pi.h"
#include "angle.h"

/// Payne and Hanek's reduction: multiplies by only those 96 bits of 2/pi that reach the quadrant and the rest.
INLINE Angle angle_of_large(float a)
{
    uint mantissa = (as_uint(a) & 0x7fffff) | 0x800000;
    uint first_bit = (as_uint(a) >> 23) - 127 - 24 + TWO_OVER_PI_UNIT_BIT, shift = first_bit & 31;
    uint4 words = vload4(0, TWO_OVER_PI_BITS + (first_bit >> 5));
    ulong quarters = (ulong)mantissa * funnel(words.y, words.z, shift) + mul_hi(mantissa, funnel(words.z, words.w, shift));
    uint high = (uint)(quarters >> 32) + mantissa * funnel(words.x, words.y, shift), low = (uint)quarters;

    // Past half a quadrant, count back from the next one.
    uint backwards = (int)(high << 2) >> 31, fraction = (high ^ backwards) & 0x3fffffff;
    float head = (float)(fraction >> 6) * 0x1p-24f;
    float tail = fma((float)(fraction & 63), 0x1p32f, (float)(low ^ backwards));
    float rest = fma(head, HALF_PI_HIGH, fma(head, HALF_PI_LOW, tail * (HALF_PI_HIGH * 0x1p-62f)));
    return (Angle){(high >> 30) - backwards, a == INFINITY ? NAN : flip_sign(rest, backwards & SIGN_BIT)};
}

INLINE Angle angle_of_radians(float a)
{
    float shifted = fma(a, M_2_PI_F, ROUNDER), count = shifted - ROUNDER;
    Angle angle = {as_uint(shifted), fma(count, -HALF_PI_LOWEST, fma(count, -HALF_PI_LOW, fma(count, -HALF_PI_HIGH, a)))};
    if (a > 0x1p17f)
        angle = angle_of_large(a);
    return angle;
}

float __clc_sin_f32(float x)
{
    return flip_sign(sine(angle_of_radians(fabs(x))), sign_of(x));
}

float __clc_cos_f32(float x)
{
    return cosine(angle_of_radians(fabs(x)));
}

float2 __clc_sincos_f32(float x)
{
    Angle angle = angle_of_radians(fabs(x));
    return (float2){flip_sign(sine(angle), sign_of(x)), cosine(angle)};
}

float __clc_tan_f32(float x)
{
    return flip_sign(tangent(angle_of_radians(fabs(x))), sign_of(x));
}

// Adding zero turns -0 into the +0 that the specification asks for at the roots.

float __clc_sinpi_f32(float x)
{
    return flip_sign(sine(angle_of_half_turns(fabs(x))) + 0.0f, sign_of(x));
}

float __clc_cospi_f32(float x)
{
    return cosine(angle_of_half_turns(fabs(x))) + 0.0f;
}

float __clc_tanpi_f32(float x)
{
    Angle angle = angle_of_half_turns(fabs(x));
    // Roots and poles are positive in the first half of a turn and negative in the second.
    float on_axis = flip_sign(angle.quadrant & 1 ? INFINITY : 0.0f, angle.quadrant << 30 & SIGN_BIT);
    float elsewhere = tangent(angle);
    return flip_sign(angle.rest == 0.0f ? on_axis : elsewhere, sign_of(x));
}
