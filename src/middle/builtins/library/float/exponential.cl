// Exponentials and hyperbolic functions.
#include "float.h"

float __clc_exp_f32(float x)
{
    return natural_exp(x);
}

float __clc_exp10_f32(float x)
{
    float t = x * LOG2_10_HIGH;
    return exp2_corrected(t, fma(t, -LOG10_2_LOW, fma(t, -LOG10_2_HIGH, x)) * M_LN10_F);
}

/// A number as steps * ln(2) + rest, with |rest| at most ln(2) / 2.
typedef struct {
    int steps;
    float rest;
} Reduced;

INLINE Reduced reduce_by_ln2(float x)
{
    float shifted = fma(x, M_LOG2E_F, ROUNDER), steps = shifted - ROUNDER;
    return (Reduced){as_int(shifted) - as_int(ROUNDER), fma(steps, -LN_2_LOW, fma(steps, -LN_2_HIGH, x))};
}

/// Below this, a function that starts as x + O(x^2) rounds to x.
#define NEGLIGIBLE 0x1p-25f

float __clc_expm1_f32(float x)
{
    Reduced reduced = reduce_by_ln2(clamp(x, -20.0f, 89.0f));
    float r = reduced.rest, small = fma(r * POLYNOMIAL(EXPM1_TAIL, r), r, r);
    // Half of 2^steps, which itself may overflow when the result does not.
    float power = power_of_two(reduced.steps - 1);
    float result = 2.0f * fma(small, power, power - 0.5f);
    return fabs(x) >= NEGLIGIBLE ? result : x;
}

/// (e^a + sign * e^-a) / 2 by the addition formulas, which need no division and do not cancel near zero.
INLINE float hyperbolic(float a, float sign)
{
    Reduced reduced = reduce_by_ln2(fmin(a, 89.5f));
    float r = reduced.rest, z = r * r;
    float rising = power_of_two(reduced.steps - 2), falling = sign * power_of_two(-2 - min(reduced.steps, 100));
    float even = rising + falling, odd = rising - falling;
    float tails = fma(even, POLYNOMIAL(COSH_TAIL, z), odd * r * POLYNOMIAL(SINH_TAIL, z));
    return 2.0f * fma(tails, z, fma(odd, r, even));
}

float __clc_sinh_f32(float x)
{
    float a = fabs(x), result = flip_sign(hyperbolic(a, -1.0f), sign_of(x));
    return a >= NEGLIGIBLE ? result : x;
}

float __clc_cosh_f32(float x)
{
    float result = hyperbolic(fabs(x), 1.0f);
    return x == x ? result : x;
}

float __clc_tanh_f32(float x)
{
    float a = fabs(x), z = a * a;
    float near = fma(a * z, POLYNOMIAL(TANH_TAIL, z), a);
    float far = fma(-2.0f, __nir_frcp(__nir_fexp2(a * (2.0f * M_LOG2E_F)) + 1.0f), 1.0f);
    return flip_sign(a < 0.625f ? near : far, sign_of(x));
}
