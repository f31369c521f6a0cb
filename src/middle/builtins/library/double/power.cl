// Powers, roots and lengths.
#include "elementary.h"

/// log2|x|. For zero and infinity it is so large that any factor but zero makes the power overflow or underflow.
INLINE Wide unbounded_log2(Double x)
{
    return choose(is_ordinary(x), binary_log(widen(x)), with_sign(POWER_OF_TWO(4096), is_zero(x) ? SIGN_BIT : 0));
}

INLINE Double signed_power(Double x, Wide logarithm, bool is_odd)
{
    return narrow(with_sign(binary_exp(logarithm), is_odd ? sign_of(x) : 0));
}

Double __clc_pow_f64(Double x, Double y)
{
    Wide exponent = widen(y);
    Split parts = split(exponent);
    bool is_whole = !parts.rest.mantissa;
    Double power = signed_power(x, multiply(exponent, unbounded_log2(x)), is_whole & parts.whole);
    bool is_invalid = is_nan(x) | is_nan(y) | (is_below_zero(x) & is_finite(x) & !is_whole);
    return (x == DOUBLE_ONE) | is_zero(y) ? DOUBLE_ONE : is_invalid ? DOUBLE_NAN : power;
}

Double __clc_powr_f64(Double x, Double y)
{
    bool is_indeterminate = (!is_ordinary(x) & is_zero(y)) | ((x == DOUBLE_ONE) & !is_finite(y));
    Double power = signed_power(x, multiply(widen(y), unbounded_log2(x)), false);
    return is_nan(x) | is_nan(y) | is_below_zero(x) | is_indeterminate ? DOUBLE_NAN : power;
}

Double __clc_pown_f64(Double x, int n)
{
    Double power = signed_power(x, multiply(from_integer(n), unbounded_log2(x)), n & 1);
    return is_nan(x) & (n != 0) ? DOUBLE_NAN : power;
}

Double __clc_rootn_f64(Double x, int n)
{
    if (is_nan(x) | (n == 0) | (is_below_zero(x) & !(n & 1)))
        return DOUBLE_NAN;
    return signed_power(x, divide(unbounded_log2(x), from_integer(n)), n & 1);
}

Double __clc_cbrt_f64(Double x)
{
    // Taking the exponent out first keeps the logarithm's bits for the fraction.
    Wide w = widen(x);
    int thirds = w.exponent / 3;
    Wide root = scaled(binary_exp(multiply(binary_log(scaled(w, -3 * thirds)), THIRD)), thirds);
    return is_ordinary(x) ? narrow(with_sign(root, w.sign)) : x;
}

Double __clc_rsqrt_f64(Double x)
{
    if (x - 1 < DOUBLE_INFINITY - 1)
        return narrow(divide(ONE, square_root(widen(x))));
    return is_zero(x) ? x | DOUBLE_INFINITY : x == DOUBLE_INFINITY ? 0 : DOUBLE_NAN;
}

Double __clc_hypot_f64(Double x, Double y)
{
    if (is_finite(x) & is_finite(y))
        return narrow(square_root(add(squared(widen(x)), squared(widen(y)))));
    return is_infinite(x) | is_infinite(y) ? DOUBLE_INFINITY : DOUBLE_NAN;
}
