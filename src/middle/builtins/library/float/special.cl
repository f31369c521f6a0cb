// The error and gamma functions.
#include "angle.h"

float __clc_erf_f32(float x)
{
    float a = fabs(x), near = x * POLYNOMIAL(ERF_RATIO, x * x);
    float far = 1.0f - __nir_fexp2(POLYNOMIAL(LOG2_ERFC, fmin(a, 4.0f) - 1.0f));
    return a > 1.0f ? flip_sign(far, sign_of(x)) : near;
}

float __clc_erfc_f32(float x)
{
    float a = fmin(fabs(x), 10.5f), inverse = __nir_frcp(a + 2.0f);
    float scaled = POLYNOMIAL(ERFC_SCALED, fma(a, inverse, -0.5f)) * inverse;
    // e^(-a^2), with the rounding errors of the square and of the change of base as a correction.
    float t = a * a * -M_LOG2E_F, tiny = fma(t, -LN_2_LOW, fma(t, -LN_2_HIGH, -(a * a))) - fma(a, a, -(a * a));
    float tail = fma(scaled, tiny, scaled) * __nir_fexp2(t);
    return x > 0.0f ? tail : x < 0.0f ? 2.0f - tail : x + 1.0f;
}

/// ln(gamma(2 + t)) for |t| up to 1/2.
INLINE float log_gamma_near_two(float t)
{
    return t * POLYNOMIAL(LGAMMA_RATIO, t);
}

/// The factors between gamma(2 + t) and gamma(n + t), times `product`. They divide when n is below 2.
INLINE float recurrence(float n, float t, float product)
{
#pragma nounroll
    for (float k = fmin(n, 2.0f), end = fmax(n, 2.0f); k < end; k++)
        product *= k + t;
    return product;
}

INLINE bool is_negative_whole(float x)
{
    return (x < 0.0f) & (floor(x) == x);
}

INLINE bool is_gamma_negative(float x)
{
    return (sign_of(x) != 0) & ((x == 0.0f) | (floor(x) != 2.0f * floor(0.5f * x)));
}

float __clc_tgamma_f32(float x)
{
    float nearest = rint(x), t = x - nearest, n = clamp(nearest, -50.0f, 37.0f);
    // The product overflows before the result leaves the range of floats.
    float shrink = fabs(n) > 16.0f ? 0x1p-80f : 1.0f, product = recurrence(n, t, shrink);
    float base = natural_exp(log_gamma_near_two(t));
    float result = fabs(n < 2.0f ? base / product * shrink : base * product * (n > 16.0f ? 0x1p80f : 1.0f));
    result = x == INFINITY ? x : flip_sign(result, is_gamma_negative(x) ? SIGN_BIT : 0);
    return is_negative_whole(x) ? NAN : result;
}

INLINE float log_gamma_of_magnitude(float a)
{
    if (a >= 8.0f) {
        // Stirling's series.
        float inverse = __nir_frcp(a), tail = fma(inverse, POLYNOMIAL(STIRLING_TAIL, inverse * inverse), STIRLING_OFFSET_HIGH);
        return fma(a - 0.5f, natural_log(a) - 1.0f, tail);
    }
    float n = rint(a), t = a - n, steps = natural_log(recurrence(n, t, 1.0f));
    return log_gamma_near_two(t) + (n < 2.0f ? -steps : steps);
}

float __clc_lgamma_f32(float x)
{
    float a = fabs(x), result = log_gamma_of_magnitude(a);
    // Euler's reflection; for a tiny argument both signs give -ln|x|.
    if (x < -0x1p-30f)
        result = is_negative_whole(x) ? INFINITY : -natural_log(fabs(sine(angle_of_half_turns(a))) * a * M_1_PI_F) - result;
    return result;
}

int __clc_lgamma_sign_f32(float x)
{
    return (x == 0.0f) | is_negative_whole(x) ? 0 : is_gamma_negative(x) ? -1 : 1;
}
