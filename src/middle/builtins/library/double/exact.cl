// Exponents and remainders, whose results are exact.
#include "wide.h"

Double __clc_ldexp_f64(Double x, int n)
{
    return is_finite(x) ? narrow(scaled(widen(x), clamp(n, -4096, 4096))) : x;
}

Double __clc_frexp_f64(Double x)
{
    return is_ordinary(x) ? narrow((Wide){widen(x).mantissa, -1, sign_of(x)}) : x;
}

int __clc_frexp_exponent_f64(Double x)
{
    return is_ordinary(x) ? widen(x).exponent + 1 : 0;
}

int __clc_ilogb_f64(Double x)
{
    return is_ordinary(x) ? widen(x).exponent : is_zero(x) ? FP_ILOGB0 : INT_MAX;
}

Double __clc_logb_f64(Double x)
{
    if (is_ordinary(x))
        return narrow(from_integer(widen(x).exponent));
    return is_zero(x) ? DOUBLE_INFINITY | TOP_BIT : magnitude_of(x);
}

/// Only the quotient's low bits are kept.
typedef struct {
    uint quotient;
    Wide remainder;
} Remainder;

INLINE bool has_remainder(Double x, Double y)
{
    return is_finite(x) & !is_zero(y) & !is_nan(y);
}

INLINE Remainder divide_magnitudes(Wide a, Wide b)
{
    int gap = a.exponent - b.exponent;
    if (gap < 0 || !b.mantissa)
        return (Remainder){0, a};
    Division d = start_division(a, b);
    do {
        int step = min(gap, MAX_DIGIT_BITS);
        d = next_digit(d, step);
        gap -= step;
    } while (gap > 0);
    d = finish_division(d);
    return (Remainder){d.quotient, normalized(d.remainder, b.exponent + 1, 0)};
}

INLINE Remainder divide_to_nearest(Double x, Double y)
{
    Wide divisor = with_sign(widen_unbounded(y), 0), midpoint = scaled(divisor, -1);
    Remainder down = divide_magnitudes(widen_magnitude(x), divisor);
    if (down.quotient & 1 ? !is_smaller(down.remainder, midpoint) : is_smaller(midpoint, down.remainder))
        return (Remainder){down.quotient + 1, subtract(down.remainder, divisor)};
    return down;
}

Double __clc_fmod_f64(Double x, Double y)
{
    Wide rest = divide_magnitudes(widen_magnitude(x), widen_magnitude(y)).remainder;
    return has_remainder(x, y) ? narrow(flipped(rest, sign_of(x))) : DOUBLE_NAN;
}

Double __clc_remainder_f64(Double x, Double y)
{
    return has_remainder(x, y) ? narrow(flipped(divide_to_nearest(x, y).remainder, sign_of(x))) : DOUBLE_NAN;
}

int __clc_remquo_quotient_f64(Double x, Double y)
{
    int low_bits = has_remainder(x, y) ? divide_to_nearest(x, y).quotient & 0x7f : 0;
    return sign_of(x ^ y) ? -low_bits : low_bits;
}
