// Logarithms and inverse hyperbolic functions.
#include "elementary.h"

#define MINUS_INFINITY (DOUBLE_INFINITY | TOP_BIT)

INLINE Double with_log_specials(Double x, Wide logarithm)
{
    return is_zero(x) ? MINUS_INFINITY : x < DOUBLE_INFINITY ? narrow(logarithm) : sign_of(x) ? DOUBLE_NAN : x;
}

Double __clc_log_f64(Double x) { return with_log_specials(x, natural_log(widen(x))); }
Double __clc_log2_f64(Double x) { return with_log_specials(x, binary_log(widen(x))); }
Double __clc_log10_f64(Double x) { return with_log_specials(x, multiply(binary_log(widen(x)), LOG10_2)); }

/// ln(1 + w), for w above -1.
INLINE Wide log_one_plus(Wide w)
{
    Split parts = log2_parts(add(w, ONE));
    return multiply(log2_of_parts(choose(parts.whole == 0, w, parts.rest), parts.whole), LN_2);
}

Double __clc_log1p_f64(Double x)
{
    const Double minus_one = DOUBLE_ONE | TOP_BIT;
    if (is_ordinary(x) & (x < minus_one))
        return narrow(log_one_plus(widen(x)));
    return x == minus_one ? MINUS_INFINITY : x > minus_one ? DOUBLE_NAN : x;
}

Double __clc_asinh_f64(Double x)
{
    Wide a = widen_magnitude(x), square = squared(a);
    Wide result = log_one_plus(add(a, divide(square, add(ONE, square_root(add(square, ONE))))));
    return is_finite(x) ? narrow(with_sign(result, sign_of(x))) : x;
}

Double __clc_acosh_f64(Double x)
{
    Wide t = subtract(widen(x), ONE), result = log_one_plus(add(t, square_root(multiply(t, add(t, POWER_OF_TWO(1))))));
    return x == DOUBLE_INFINITY ? x : (x >= DOUBLE_ONE) & (x < DOUBLE_INFINITY) ? narrow(result) : DOUBLE_NAN;
}

Double __clc_atanh_f64(Double x)
{
    if (magnitude_of(x) >= DOUBLE_ONE)
        return magnitude_of(x) == DOUBLE_ONE ? flip_sign(DOUBLE_INFINITY, sign_of(x)) : DOUBLE_NAN;
    Wide a = widen_magnitude(x);
    return narrow(with_sign(scaled(log_one_plus(divide(scaled(a, 1), subtract(ONE, a))), -1), sign_of(x)));
}
