// Sine, cosine and tangent, of radians and of half turns.
#include "../two-over-pi.h"
#include "elementary.h"

INLINE ulong window(constant uint *words, uint shift)
{
    return (ulong)funnel(words[0], words[1], shift) << 32 | funnel(words[1], words[2], shift);
}

/// |x| in quarter turns, by Payne and Hanek's method: only 192 bits of 2/pi reach the quadrant and the rest.
INLINE Split angle_of_radians(Double x)
{
    Wide a = widen_magnitude(x);
    if (a.exponent < -1)
        return (Split){0, multiply(a, TWO_OVER_PI)};
    uint first_bit = a.exponent - 53 + TWO_OVER_PI_UNIT_BIT, shift = first_bit & 31;
    constant uint *words = TWO_OVER_PI_BITS + (first_bit >> 5);
    ulong mantissa = a.mantissa >> 11;
    Uint128 middle = full_product(mantissa, window(words + 2, shift));
    ulong low = middle.low + full_product(mantissa, window(words + 4, shift)).high;
    ulong high = middle.high + mantissa * window(words, shift) + (low < middle.low);

    // Past half a quadrant, count back from the next one. No double is within 2^-62 of a multiple of pi/2.
    ulong backwards = (long)(high << 2) >> 63;
    ulong head = (high << 2 | low >> 62) ^ backwards, tail = low << 2 ^ backwards;
    int zeros = clz(head);
    Wide rest = {head << zeros | tail >> 1 >> (63 - zeros), -1 - zeros, sign_of(backwards)};
    return (Split){(high >> 62) - backwards, rest};
}

INLINE Wide cosine(Split angle)
{
    return sine((Split){angle.whole + 1u, angle.rest});
}

INLINE Wide tangent(Split angle)
{
    Wide rise = sine(angle), run = cosine(angle);
    return choose(run.mantissa != 0, divide(rise, run), with_sign(POWER_OF_TWO(1024), rise.sign));
}

INLINE Double even(Double x, Wide value) { return is_finite(x) ? narrow(value) : DOUBLE_NAN; }
INLINE Double odd(Double x, Wide value) { return even(x, flipped(value, sign_of(x))); }

Double __clc_sin_f64(Double x) { return odd(x, sine(angle_of_radians(x))); }
Double __clc_cos_f64(Double x) { return even(x, cosine(angle_of_radians(x))); }
Double __clc_tan_f64(Double x) { return odd(x, tangent(angle_of_radians(x))); }
Double __clc_sinpi_f64(Double x) { return odd(x, sine(angle_of_half_turns(x))); }
Double __clc_cospi_f64(Double x) { return even(x, cosine(angle_of_half_turns(x))); }
Double __clc_tanpi_f64(Double x) { return odd(x, tangent(angle_of_half_turns(x))); }
