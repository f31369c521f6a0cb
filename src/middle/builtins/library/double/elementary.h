// Exponential, logarithm and sine of wide numbers. Polynomials run in fixed point, where a term costs one multiply.
#pragma once
#include "wide.h"

#include "coefficients.h"

/// w * 2^64, for |w| up to 1/2.
INLINE long to_fixed(Wide w)
{
    long magnitude = w.exponent > -2 ? LONG_MAX : w.mantissa >> min(-1 - w.exponent, 63);
    return w.sign ? -magnitude : magnitude;
}

/// A polynomial with a positive value. The argument is scaled by 2^64, and the coefficients by 2^62.
INLINE Wide horner(constant long *coefficients, int count, long t)
{
    long sum = coefficients[0];
#pragma nounroll
    for (int i = 1; i < count; i++)
        sum = mul_hi(sum, t) + coefficients[i];
    return normalized(sum, 1, 0);
}

#define POLYNOMIAL(coefficients, t) horner(coefficients, LENGTH(coefficients), to_fixed(t))

INLINE Wide squared(Wide w)
{
    return multiply(w, w);
}

/// whole + rest, with |rest| at most 1/2. Only the low bits of a huge whole part are kept.
typedef struct {
    int whole;
    Wide rest;
} Split;

INLINE Split split(Wide w)
{
    if (w.exponent < -1)
        return (Split){0, w};
    int exponent = min(w.exponent, 62);
    long fraction = w.mantissa << (exponent + 1);
    uint whole = (w.mantissa >> 1 >> (62 - exponent)) + (fraction < 0);
    return (Split){w.sign ? -whole : whole, flipped(scaled(from_integer(fraction), -64), w.sign)};
}

/// 2^w as 2^whole * (1 + rest). Beyond 2^13 in size, w only has to overflow or underflow.
INLINE Split exp2_parts(Wide w)
{
    Split parts = split((Wide){w.mantissa, min(w.exponent, 13), w.sign});
    return (Split){parts.whole, multiply(parts.rest, POLYNOMIAL(EXP2M1_RATIO, parts.rest))};
}

INLINE Wide power_of_parts(Split parts)
{
    return normalized(TOP_BIT + (to_fixed(parts.rest) >> 1), parts.whole, 0);
}

INLINE Wide binary_exp(Wide w) { return power_of_parts(exp2_parts(w)); }
INLINE Wide natural_exp(Wide w) { return binary_exp(multiply(w, LOG2_E)); }

/// log2((1 + f) * 2^doublings) for 1 + f in [sqrt(1/2), sqrt(2)], by the series of 2 atanh(f / (2 + f)).
INLINE Wide log2_of_parts(Wide f, int doublings)
{
    Wide s = divide(f, normalized(TOP_BIT + (to_fixed(f) >> 2), 1, 0));
    return add(from_integer(doublings), scaled(multiply(s, POLYNOMIAL(LOG2_RATIO, squared(s))), 1));
}

/// w as 2^whole * (1 + rest), for log2_of_parts.
INLINE Split log2_parts(Wide w)
{
    bool is_halved = w.mantissa > SQRT_2.mantissa;
    Wide rest = normalized(is_halved ? -w.mantissa : w.mantissa - TOP_BIT, -is_halved, is_halved ? SIGN_BIT : 0);
    return (Split){w.exponent + is_halved, rest};
}

/// Of |w|, which is not zero.
INLINE Wide binary_log(Wide w)
{
    Split parts = log2_parts(w);
    return log2_of_parts(parts.rest, parts.whole);
}

INLINE Wide natural_log(Wide w) { return multiply(binary_log(w), LN_2); }

/// The sine of an angle in quarter turns. Its roots are +0.
INLINE Wide sine(Split angle)
{
    bool is_cosine = angle.whole & 1;
    Wide series = horner(is_cosine ? COS_QUARTERS : SIN_QUARTERS_RATIO, LENGTH(COS_QUARTERS), to_fixed(squared(angle.rest)));
    Wide value = choose(is_cosine, series, multiply(series, angle.rest));
    return with_sign(value, value.mantissa ? value.sign ^ ((uint)angle.whole << 30 & SIGN_BIT) : 0);
}

INLINE Split angle_of_half_turns(Double x)
{
    return split(scaled(widen_magnitude(x), 1));
}

/// The result, unless the argument was NaN.
INLINE Double unless_nan(Double x, Wide result)
{
    return is_nan(x) ? DOUBLE_NAN : narrow(result);
}
