// Functions whose results are exact or correctly rounded.
#include "float.h"

float __clc_ldexp_f32(float x, int n)
{
    return scale(x, n);
}

float __clc_frexp_f32(float x)
{
    float a = fabs(x), fraction = flip_sign(as_float(as_uint(parts_of(a).mantissa) - (1 << 23)), sign_of(x));
    return is_positive_finite(a) ? fraction : x;
}

int __clc_frexp_exponent_f32(float x)
{
    float a = fabs(x);
    return is_positive_finite(a) ? parts_of(a).exponent + 1 : 0;
}

int __clc_ilogb_f32(float x)
{
    float a = fabs(x);
    return is_positive_finite(a) ? parts_of(a).exponent : a == 0.0f ? FP_ILOGB0 : INT_MAX;
}

float __clc_logb_f32(float x)
{
    float a = fabs(x);
    return is_positive_finite(a) ? (float)parts_of(a).exponent : a == 0.0f ? -INFINITY : a;
}

/// A truncating division of magnitudes. Only the quotient's low bits are kept.
typedef struct {
    uint quotient;
    float remainder;
} Division;

/// Long division with signed digits of up to 20 bits. A digit need only be close: fma keeps the remainder exact.
INLINE Division divide_magnitudes(float a, float b)
{
    Division result = {0, (a < INFINITY) & (b > 0.0f) ? a : NAN};
    if (result.remainder >= b) {
        Parts dividend = parts_of(a), divisor = parts_of(b);
        float rest = dividend.mantissa, inverse = __nir_frcp(divisor.mantissa);
        int gap = dividend.exponent - divisor.exponent;
        do {
            int step = min(gap, 20);
            rest *= power_of_two(step);
            float digit = rint(rest * inverse);
            rest = fma(-digit, divisor.mantissa, rest);
            result.quotient = (result.quotient << step) + (int)digit;
            gap -= step;
        } while (gap > 0);
        // At most one divisor too many or too few is left.
        int excess = rest < 0.0f ? -1 : rest >= divisor.mantissa;
        result.quotient += excess;
        rest = fma((float)-excess, divisor.mantissa, rest);
        result.remainder = rest * power_of_two(divisor.exponent >> 1) * power_of_two((divisor.exponent + 1) >> 1);
    }
    return result;
}

INLINE Division divide_to_nearest(float a, float b)
{
    Division down = divide_magnitudes(a, b);
    float shortfall = b - down.remainder;
    bool is_up = (down.remainder > shortfall) | ((down.remainder == shortfall) & down.quotient);
    return (Division){down.quotient + is_up, is_up ? -shortfall : down.remainder};
}

float __clc_fmod_f32(float x, float y)
{
    return flip_sign(divide_magnitudes(fabs(x), fabs(y)).remainder, sign_of(x));
}

float __clc_remainder_f32(float x, float y)
{
    return flip_sign(divide_to_nearest(fabs(x), fabs(y)).remainder, sign_of(x));
}

int __clc_remquo_quotient_f32(float x, float y)
{
    int low_bits = divide_to_nearest(fabs(x), fabs(y)).quotient & 0x7f;
    return sign_of(x) == sign_of(y) ? low_bits : -low_bits;
}

INLINE int integer_mantissa(Parts parts)
{
    return (as_int(parts.mantissa) & 0x7fffff) | 0x800000;
}

/// Rounds `digits` * 2^(exponent - 26) given the sign of what it lacks, which is less than one digit.
INLINE float round_digits(uint digits, int remainder, int exponent, uint sign)
{
    digits -= remainder < 0;
    int zeros = clz(digits);
    return round_to_float(digits << zeros | (remainder != 0), exponent + 5 - zeros, sign);
}

float __clc_rounded_divide_f32(float x, float y)
{
    float a = fabs(x), b = fabs(y);
    Parts dividend = parts_of(a), divisor = parts_of(b);
    float inverse = __nir_frcp(divisor.mantissa);
    // The remainder is small, so it is exact although its terms wrap around.
    uint digits = (uint)(dividend.mantissa * inverse * 0x1p26f), unit = integer_mantissa(divisor);
    int remainder = ((uint)integer_mantissa(dividend) << 26) - digits * unit;
    int missing = (int)rint((float)remainder * inverse * 0x1p-23f);
    int exponent = dividend.exponent - divisor.exponent;
    float quotient = round_digits(digits + missing, remainder - missing * unit, exponent, sign_of(x) ^ sign_of(y));
    // With a zero, an infinity or a NaN, the size of the other operand does not matter.
    float special = x * __nir_frcp(is_positive_finite(b) ? flip_sign(1.0f, sign_of(y)) : y);
    return is_positive_finite(a) & is_positive_finite(b) ? quotient : special;
}

float __clc_rounded_sqrt_f32(float x)
{
    Parts parts = parts_of(x);
    int is_odd = parts.exponent & 1;
    float radicand = is_odd ? 2.0f * parts.mantissa : parts.mantissa, inverse = __nir_frsq(radicand);
    uint square = (uint)integer_mantissa(parts) << (25 + is_odd), digits = (uint)(radicand * inverse * 0x1p24f);
    digits += (int)rint((float)(int)(square - digits * digits) * inverse * 0x1p-25f);
    int remainder = square - digits * digits;
    float root = round_digits(digits, remainder, (parts.exponent >> 1) + 2, 0);
    return is_positive_finite(x) ? root : x < 0.0f ? NAN : x;
}
