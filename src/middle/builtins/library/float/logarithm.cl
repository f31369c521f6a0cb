// Logarithms and inverse hyperbolic functions.
#include "float.h"

float __clc_log_f32(float x)
{
    return natural_log(x);
}

float __clc_log2_f32(float x)
{
    LogParts parts = log_parts_of(x);
    float f = parts.fraction;
    float tail = f * fma(f * M_LOG2E_F, POLYNOMIAL(LOG_TAIL, f), LOG2_E_LOW);
    return with_log_specials(x, parts.exponent + fma(f, LOG2_E_HIGH, tail));
}

float __clc_log10_f32(float x)
{
    LogParts parts = log_parts_of(x);
    float f = parts.fraction;
    float tail = fma(f * M_LOG10E_F, f * POLYNOMIAL(LOG_TAIL, f), parts.exponent * LOG10_2_LOW);
    return with_log_specials(x, fma(parts.exponent, LOG10_2_HIGH, fma(f, M_LOG10E_F, tail)));
}

/// ln(1 + x) + doublings * ln(2).
INLINE float log_one_plus(float x, float doublings)
{
    float sum = 1.0f + x, lost = x - (sum - 1.0f);
    int excess = excess_exponent_bits(sum);
    float shrink = as_float(as_uint(1.0f) - min(excess, 126 << 23));
    float fraction = fma(lost, shrink, as_float(as_uint(sum) - excess) - 1.0f);
    return with_log_specials(sum, log_of_parts((LogParts){fraction, fma((float)excess, 0x1p-23f, doublings)}));
}

float __clc_log1p_f32(float x)
{
    float result = log_one_plus(x, 0.0f);
    return x == 0.0f ? x : result;
}

/// Above this, asinh(x) and acosh(x) round to ln(2x).
#define FAR 0x1p13f

float __clc_asinh_f32(float x)
{
    float a = fabs(x), near = fma(a * a, __nir_frcp(1.0f + refined_root(fma(a, a, 1.0f))), a);
    return flip_sign(log_one_plus(a > FAR ? a - 1.0f : near, a > FAR ? 1.0f : 0.0f), sign_of(x));
}

float __clc_acosh_f32(float x)
{
    float t = x - 1.0f, near = t + refined_root(fma(t, t, t + t));
    float result = log_one_plus(x > FAR ? t : near, x > FAR ? 1.0f : 0.0f);
    return x >= 1.0f ? result : NAN;
}

float __clc_atanh_f32(float x)
{
    // 2a / (1 - a), split so that the reciprocal's error weighs little for a small a.
    float a = fabs(x), twice = a + a, ratio = fma(twice * a, __nir_frcp(1.0f - a), twice);
    float result = flip_sign(0.5f * log_one_plus(ratio, 0.0f), sign_of(x));
    return a <= 1.0f ? result : NAN;
}
