// Arc sine, cosine and tangent, in radians and in half turns.
#include "float.h"

/// The measures of one radian and of a right angle in a function's unit.
typedef struct {
    float radian;
    float right_angle;
} Unit;

#define RADIANS ((Unit){1.0f, M_PI_2_F})
#define HALF_TURNS ((Unit){M_1_PI_F, 0.5f})

/// asin(a) up to a = 1/2. Beyond, where that series is slow, acos(a) / 2.
INLINE float folded_asin(float a)
{
    float folded = fma(a, -0.5f, 0.5f), root = refined_root(folded);
    float s = a > 0.5f ? root : a, z = a > 0.5f ? folded : a * a;
    return fma(s * z, POLYNOMIAL(ASIN_TAIL, z), s);
}

INLINE float arc_sine(float x, Unit unit)
{
    float a = fabs(x), angle = folded_asin(a), unfolded = fma(angle, -2.0f * unit.radian, unit.right_angle);
    return flip_sign(a > 0.5f ? unfolded : angle * unit.radian, sign_of(x));
}

INLINE float arc_cosine(float x, Unit unit)
{
    float a = fabs(x), angle = flip_sign(folded_asin(a), sign_of(x));
    float near_end = fma(angle, 2.0f * unit.radian, x < 0.0f ? 2.0f * unit.right_angle : 0.0f);
    float near_middle = fma(angle, -unit.radian, unit.right_angle);
    return a > 0.5f ? near_end : near_middle;
}

/// atan(t) for t in [0, 1].
INLINE float octant_angle(float t)
{
    float z = t * t;
    return fma(t * z, POLYNOMIAL(ATAN_TAIL, z), t);
}

INLINE float unfold_octant(float angle, bool is_steep, Unit unit)
{
    float complement = fma(angle, -unit.radian, unit.right_angle);
    return is_steep ? complement : angle * unit.radian;
}

INLINE float arc_tangent(float x, Unit unit)
{
    float a = fabs(x), inverse = __nir_frcp(a);
    return flip_sign(unfold_octant(octant_angle(a > 1.0f ? inverse : a), a > 1.0f, unit), sign_of(x));
}

INLINE float polar_angle(float y, float x, Unit unit)
{
    float rise = fabs(y), run = fabs(x);
    bool is_steep = rise > run;
    float angle = unfold_octant(octant_angle((is_steep ? run : rise) / (is_steep ? rise : run)), is_steep, unit);
    // This covers 0 / 0 and inf / inf too.
    angle = rise == run ? (run == 0.0f ? 0.0f : 0.5f * unit.right_angle) : angle;
    return flip_sign(sign_of(x) ? 2.0f * unit.right_angle - angle : angle, sign_of(y));
}

float __clc_asin_f32(float x) { return arc_sine(x, RADIANS); }
float __clc_asinpi_f32(float x) { return arc_sine(x, HALF_TURNS); }
float __clc_acos_f32(float x) { return arc_cosine(x, RADIANS); }
float __clc_acospi_f32(float x) { return arc_cosine(x, HALF_TURNS); }
float __clc_atan_f32(float x) { return arc_tangent(x, RADIANS); }
float __clc_atanpi_f32(float x) { return arc_tangent(x, HALF_TURNS); }
float __clc_atan2_f32(float y, float x) { return polar_angle(y, x, RADIANS); }
float __clc_atan2pi_f32(float y, float x) { return polar_angle(y, x, HALF_TURNS); }
