// Powers and roots.
#include "float.h"

/// An unevaluated sum, for about twice a float's precision.
typedef struct {
    float high;
    float low;
} Pair;

/// Exact, unless |small| is above |large| and large is not zero.
INLINE Pair exact_sum(float large, float small)
{
    float high = large + small;
    return (Pair){high, (large - high) + small};
}

/// log2(a) to 29 bits, from the series of 2 atanh(s) at s = (m - 1) / (m + 1).
INLINE Pair precise_log2(float a)
{
    LogParts parts = log_parts_of(a);
    float f = parts.fraction, inverse = __nir_frcp(f + 2.0f);
    float s = f * inverse, s_low = fma(-s, f, fma(-2.0f, s, f)) * inverse, z = s * s;
    const float slope = 2.0f * LOG2_E_HIGH;
    float head = fma(s, slope, parts.exponent);
    float tail = fma(s_low, fma(z, slope, slope), fma(s, slope, parts.exponent - head));
    Pair sum = exact_sum(head, fma(s, fma(z, POLYNOMIAL(LOG2_RATIO_TAIL, z), 2.0f * LOG2_E_LOW), tail));
    return (Pair){with_log_specials(a, sum.high), sum.low};
}

/// a^y for a magnitude a. 0^0, inf^0 and 1^inf are NaN.
INLINE float power_of_magnitude(float a, Pair y)
{
    Pair logarithm = precise_log2(a);
    float high = y.high * logarithm.high;
    float low = fma(y.high, logarithm.low, fma(y.low, logarithm.high, fma(y.high, logarithm.high, -high)));
    // The product may have rounded up to 128 although the power is finite.
    bool is_large = high > 64.0f;
    float power = exp2_corrected(is_large ? high - 1.0f : high, low * M_LN2_F);
    return is_large ? power + power : power;
}

INLINE Pair pair_of_integer(int n)
{
    return exact_sum((float)(n & ~0xff), (float)(n & 0xff));
}

float __clc_powr_f32(float x, float y)
{
    float power = power_of_magnitude(fabs(x), (Pair){y, 0.0f});
    return x < 0.0f ? NAN : power;
}

float __clc_pow_f32(float x, float y)
{
    float a = fabs(x), power = power_of_magnitude(a, (Pair){y, 0.0f});
    if (sign_of(x)) {
        bool is_whole = trunc(y) == y, is_even = trunc(0.5f * y) == 0.5f * y;
        power = (a == 1.0f) & is_whole ? 1.0f : power;
        power = is_whole & !is_even ? -power : power;
        power = !is_whole & is_positive_finite(a) ? NAN : power;
    }
    return (x == 1.0f) | (y == 0.0f) ? 1.0f : power;
}

float __clc_pown_f32(float x, int n)
{
    float power = flip_sign(power_of_magnitude(fabs(x), pair_of_integer(n)), as_uint(x) & (uint)n << 31);
    return n == 0 ? 1.0f : power;
}

float __clc_rootn_f32(float x, int n)
{
    Pair degree = pair_of_integer(n);
    float inverse = __nir_frcp(degree.high);
    Pair y = {inverse, fma(-inverse, degree.low, fma(-inverse, degree.high, 1.0f)) * inverse};
    float root = flip_sign(power_of_magnitude(fabs(x), y), as_uint(x) & (uint)n << 31);
    return (n == 0) | ((x < 0.0f) & !(n & 1)) ? NAN : root;
}

float __clc_cbrt_f32(float x)
{
    float magnitude = fabs(x);
    bool is_tiny = magnitude < 0x1p-60f;
    float a = is_tiny ? magnitude * 0x1p72f : magnitude;
    // The hardware gives some 16 bits, and one Newton step the rest.
    float inverse_square = __nir_fexp2(__nir_flog2(a) * (-2.0f / 3.0f)), guess = a * inverse_square;
    float root = fma(fma(-(guess * guess), guess, a), inverse_square * (1.0f / 3.0f), guess);
    root = flip_sign(is_tiny ? root * 0x1p-24f : root, sign_of(x));
    return is_positive_finite(magnitude) ? root : x;
}

float __clc_hypot_f32(float x, float y)
{
    uint unit = clamp(as_uint(fmax(fabs(x), fabs(y))) & 0x7f800000, 1u << 23, 253u << 23);
    float shrink = as_float((254u << 23) - unit), a = x * shrink, b = y * shrink;
    float result = refined_root(fma(a, a, b * b)) * as_float(unit);
    return (fabs(x) == INFINITY) | (fabs(y) == INFINITY) ? INFINITY : result;
}
