// The error and gamma functions.
#include "elementary.h"

/// erfc(a) for a magnitude a.
INLINE Wide gaussian_tail(Wide a)
{
    Wide u = divide(POWER_OF_TWO(2), add(a, POWER_OF_TWO(2)));
    Wide series = POLYNOMIAL(ERFC_SCALED, subtract(POWER_OF_TWO(-1), u));
    return multiply(multiply(scaled(u, 1), series), natural_exp(negated(squared(a))));
}

Double __clc_erf_f64(Double x)
{
    Wide a = widen_magnitude(x);
    Wide result = a.exponent < -1 ? multiply(a, POLYNOMIAL(ERF_RATIO, squared(a))) : subtract(ONE, gaussian_tail(a));
    return unless_nan(x, with_sign(result, sign_of(x)));
}

Double __clc_erfc_f64(Double x)
{
    Wide tail = gaussian_tail(widen_magnitude(x));
    return unless_nan(x, sign_of(x) ? subtract(POWER_OF_TWO(1), tail) : tail);
}

/// ln(gamma(2 + t)) for |t| up to 1/2.
INLINE Wide log_gamma_near_two(Wide t)
{
    return multiply(t, POLYNOMIAL(LGAMMA_RATIO, t));
}

/// The factors between gamma(2 + t) and gamma(n + t). They divide when n is below 2.
INLINE Wide recurrence(int n, Wide t)
{
    Wide product = ONE;
#pragma nounroll
    for (int k = min(n, 2); k < max(n, 2); k++)
        product = multiply(product, k ? add(from_integer(k), t) : t);
    return product;
}

INLINE bool is_pole(Double x)
{
    return is_zero(x) | ((sign_of(x) != 0) & !split(widen(x)).rest.mantissa);
}

/// Away from the poles.
INLINE uint gamma_sign(Double x)
{
    Split parts = split(widen(x));
    return sign_of(x) & ((uint)parts.whole << 31 ^ parts.rest.sign);
}

Double __clc_tgamma_f64(Double x)
{
    if (is_nan(x) | is_pole(x))
        return is_zero(x) ? x | DOUBLE_INFINITY : DOUBLE_NAN;
    Wide w = widen(x);
    if (w.exponent >= 8)
        return sign_of(x) ? flip_sign(0, gamma_sign(x)) : DOUBLE_INFINITY;
    Split parts = split(w);
    Wide base = natural_exp(log_gamma_near_two(parts.rest)), steps = recurrence(parts.whole, parts.rest);
    return narrow(parts.whole < 2 ? divide(base, steps) : multiply(base, steps));
}

INLINE Wide log_gamma_of_magnitude(Wide a)
{
    bool is_large = a.exponent >= 3;
    Split parts = split(a);
    Wide logarithm = natural_log(is_large ? a : recurrence(parts.whole, parts.rest));
    if (!is_large)
        return add(log_gamma_near_two(parts.rest), flipped(logarithm, parts.whole < 2 ? SIGN_BIT : 0));
    // Stirling's series.
    Wide inverse = divide(ONE, a), tail = add(multiply(inverse, POLYNOMIAL(STIRLING_TAIL, squared(inverse))), STIRLING_OFFSET);
    return add(multiply(subtract(a, POWER_OF_TWO(-1)), subtract(logarithm, ONE)), tail);
}

Double __clc_lgamma_f64(Double x)
{
    if (!is_finite(x) | is_pole(x))
        return is_nan(x) ? x : DOUBLE_INFINITY;
    Wide a = widen_magnitude(x), result = log_gamma_of_magnitude(a);
    // Euler's reflection.
    if (sign_of(x))
        result = negated(add(result, natural_log(multiply(multiply(a, sine(angle_of_half_turns(x))), scaled(TWO_OVER_PI, -1)))));
    return narrow(with_sign(result, result.mantissa ? result.sign : 0));
}

int __clc_lgamma_sign_f64(Double x)
{
    return is_nan(x) ? 1 : is_pole(x) ? 0 : gamma_sign(x) ? -1 : 1;
}
