// Building blocks of the float functions.
#pragma once
#include "../common.h"
#include "coefficients.h"

#define POLYNOMIAL(coefficients, t) horner(coefficients, LENGTH(coefficients), t)

INLINE float horner(constant float *coefficients, int count, float t)
{
    float sum = coefficients[0];
#pragma unroll
    for (int i = 1; i < count; i++)
        sum = fma(sum, t, coefficients[i]);
    return sum;
}

INLINE uint sign_of(float x)
{
    return as_uint(x) & SIGN_BIT;
}

INLINE float flip_sign(float x, uint sign)
{
    return as_float(as_uint(x) ^ sign);
}

/// 2^n, for n in [-126, 127].
INLINE float power_of_two(int n)
{
    return as_float((uint)(n + 127) << 23);
}

/// True unless x is zero, negative, infinite or NaN.
INLINE bool is_positive_finite(float x)
{
    return as_uint(x) - 1 < 0x7f7fffffu;
}

/// Adding this rounds a small float to an integer, and leaves that integer in the sum's low bits.
#define ROUNDER 0x1.8p23f

/// a / b to little over half an ULP, for finite operands whose quotient and 1 / b are normal.
INLINE float refined_quotient(float a, float b)
{
    float inverse = __nir_frcp(b), guess = a * inverse;
    return fma(fma(-guess, b, a), inverse, guess);
}

/// sqrt(x) to little over half an ULP, for x zero, negative, or finite and above 2^-75.
INLINE float refined_root(float x)
{
    float inverse = __nir_frsq(x + 0x1p-100f), guess = x * inverse;
    return fma(fma(-guess, guess, x), 0.5f * inverse, guess);
}

/// A positive finite float as mantissa * 2^exponent, with the mantissa in [1, 2).
typedef struct {
    float mantissa;
    int exponent;
} Parts;

INLINE Parts parts_of(float magnitude)
{
    bool is_denormal = magnitude < FLT_MIN;
    uint bits = as_uint(is_denormal ? magnitude * 0x1p24f : magnitude);
    return (Parts){as_float((bits & 0x7fffff) | 0x3f800000), (int)(bits >> 23) - (is_denormal ? 151 : 127)};
}

/// x * 2^n, rounded once.
INLINE float scale(float x, int n)
{
    int last = clamp(n, -126, 127);
    if (last != n) {
        // The largest step comes last: if an earlier one rounds, the result is zero anyway.
        int rest = clamp(n - last, -252, 254);
        x = x * power_of_two(rest >> 1) * power_of_two(rest - (rest >> 1));
    }
    return x * power_of_two(last);
}

/// 2^t * e^tiny.
INLINE float exp2_corrected(float t, float tiny)
{
    float power = __nir_fexp2(t);
    // Where the power is zero or infinite the correction may be NaN or of any sign; fmax then drops it.
    return fmax(fma(power, tiny, power), 0.5f * power);
}

INLINE float natural_exp(float x)
{
    float t = x * M_LOG2E_F;
    return exp2_corrected(t, fma(t, -LN_2_LOW, fma(t, -LN_2_HIGH, x)));
}

/// A positive finite float as (1 + fraction) * 2^exponent, with 1 + fraction in [sqrt(1/2), sqrt(2)).
typedef struct {
    float fraction;
    float exponent;
} LogParts;

/// The bits to take from a positive normal float to bring it into [sqrt(1/2), sqrt(2)).
INLINE int excess_exponent_bits(float x)
{
    return (int)(as_uint(x) - as_uint(M_SQRT1_2_F)) & ~0x7fffff;
}

INLINE LogParts log_parts_of(float x)
{
    bool is_denormal = x < FLT_MIN;
    float normal = is_denormal ? x * 0x1p24f : x;
    int excess = excess_exponent_bits(normal);
    return (LogParts){as_float(as_uint(normal) - excess) - 1.0f, fma((float)excess, 0x1p-23f, is_denormal ? -24.0f : 0.0f)};
}

INLINE float log_of_parts(LogParts parts)
{
    float f = parts.fraction;
    return fma(parts.exponent, LN_2_HIGH, fma(f * POLYNOMIAL(LOG_TAIL, f), f, f));
}

/// The hardware's logarithm is right for zero, infinity, NaN and negative numbers, whatever the base.
INLINE float with_log_specials(float x, float logarithm)
{
    return is_positive_finite(x) ? logarithm : __nir_flog2(x);
}

INLINE float natural_log(float x)
{
    return with_log_specials(x, log_of_parts(log_parts_of(x)));
}
