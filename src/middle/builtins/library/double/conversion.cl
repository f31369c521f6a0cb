// Conversions to and from doubles, and rounding to whole numbers.
#include "wide.h"

/// For a value that a normal double holds exactly, or zero.
INLINE Double from_word(uint word, int exponent, uint sign)
{
    int zeros = clz(word);
    ulong bits = ((ulong)(exponent + 31 - zeros + 1022) << 52) + ((ulong)(word << (zeros & 31)) << 21);
    return flip_sign(word ? bits : 0, sign);
}

Double __clc_from_u32_f64(uint n) { return from_word(n, 0, 0); }
Double __clc_from_i32_f64(int n) { return from_word(abs(n), 0, n & SIGN_BIT); }
Double __clc_from_u64_f64(ulong n) { return narrow(normalized(n, 63, 0)); }
Double __clc_from_i64_f64(long n) { return narrow(from_integer(n)); }

Double __clc_from_f32_f64(uint bits)
{
    uint field = bits >> 23 & 0xff, fraction = bits & 0x7fffff;
    if (field == 0)
        return from_word(fraction, -149, bits & SIGN_BIT);
    return flip_sign((ulong)(field == 0xff ? 0x7ff : field + 1023 - 127) << 52 | (ulong)fraction << 29, bits & SIGN_BIT);
}

/// The top 32 bits of the mantissa, with a sticky bit. Denormals are far below any float, so they may pass as normal.
INLINE uint short_mantissa(Double x)
{
    return (uint)(x >> 21) | SIGN_BIT | ((uint)x << 11 != 0);
}

float __clc_to_f32_f64(Double x)
{
    float nearest = round_to_float(short_mantissa(x), exponent_field(x) - 1023, sign_of(x));
    return is_nan(x) ? NAN : nearest;
}

/// A float that rounds to the same half as x: an inexact one has its lowest bit set, so it is never a tie.
float __clc_to_odd_f32_f64(Double x)
{
    float odd = round_to_float(shift_right_sticky32(short_mantissa(x), 8) << 8, exponent_field(x) - 1023, sign_of(x));
    return is_nan(x) ? NAN : odd;
}

/// Truncates. The low bits are right for every integer type that holds the result.
ulong __clc_to_integer_f64(Double x)
{
    int exponent = exponent_field(x) - 1023;
    ulong whole = exponent < 0 ? 0 : (x << 11 | TOP_BIT) >> ((63 - exponent) & 63);
    return sign_of(x) ? -whole : whole;
}

/// The bits of x that lie after the binary point, for |x| from 1 up.
INLINE ulong fraction_mask(Double x)
{
    return 0xffffffffffffful >> clamp(exponent_field(x) - 1023, 0, 52);
}

/// Adds `bias` to the bits and drops the fraction; a magnitude below 1 becomes 1 if `reaches_one`, else 0.
INLINE Double round_whole(Double x, ulong bias, bool reaches_one)
{
    Double small = flip_sign(reaches_one ? DOUBLE_ONE : 0, sign_of(x));
    return exponent_field(x) < 1023 ? small : (x + bias) & ~fraction_mask(x);
}

Double __clc_ftrunc_f64(Double x) { return round_whole(x, 0, false); }
Double __clc_ffloor_f64(Double x) { return round_whole(x, sign_of(x) ? fraction_mask(x) : 0, is_below_zero(x)); }
Double __clc_fceil_f64(Double x) { return round_whole(x, sign_of(x) ? 0 : fraction_mask(x), (long)x > 0); }

Double __clc_fround_even_f64(Double x)
{
    ulong mask = fraction_mask(x), is_odd = (x & (mask + 1)) != 0;
    return round_whole(x, (mask + is_odd) >> 1 & mask, magnitude_of(x) > DOUBLE_ONE - (1ul << 52));
}
