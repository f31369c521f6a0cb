// The working format of all double code: 64 bits of mantissa, an exponent that does not overflow, and no special
// values. Its operations truncate and keep a sticky bit. On operands that came from doubles, one operation and
// narrow() is therefore correctly rounded; a longer formula has some ten guard bits.
//
// Doubles themselves travel as their bits, so that the library needs no double arithmetic of its own.
#pragma once
#include "../common.h"

typedef ulong Double;

#define DOUBLE_ONE 0x3ff0000000000000ul
#define DOUBLE_INFINITY 0x7ff0000000000000ul
#define DOUBLE_NAN 0x7ff8000000000000ul
#define TOP_BIT 0x8000000000000000ul

/// mantissa * 2^(exponent - 63). The mantissa's top bit is set, or it is zero with a hugely negative exponent.
typedef struct {
    ulong mantissa;
    int exponent;
    /// Zero or SIGN_BIT.
    uint sign;
} Wide;

#define ZERO_EXPONENT (-0x100000)
#define POWER_OF_TWO(n) ((Wide){TOP_BIT, n, 0})
#define ONE POWER_OF_TWO(0)

INLINE uint high_word(ulong bits) { return bits >> 32; }
INLINE uint sign_of(Double x) { return high_word(x) & SIGN_BIT; }
INLINE int exponent_field(Double x) { return high_word(x) >> 20 & 0x7ff; }
INLINE Double magnitude_of(Double x) { return x & ~TOP_BIT; }
INLINE Double flip_sign(Double x, uint sign) { return x ^ (ulong)sign << 32; }
INLINE bool is_zero(Double x) { return magnitude_of(x) == 0; }
INLINE bool is_finite(Double x) { return exponent_field(x) != 0x7ff; }
INLINE bool is_infinite(Double x) { return magnitude_of(x) == DOUBLE_INFINITY; }
INLINE bool is_nan(Double x) { return magnitude_of(x) > DOUBLE_INFINITY; }
INLINE bool is_below_zero(Double x) { return x > TOP_BIT; }
/// Finite and not zero.
INLINE bool is_ordinary(Double x) { return is_finite(x) & !is_zero(x); }

INLINE ulong shift_right_sticky(ulong bits, uint count)
{
    count = min(count, 63u);
    ulong kept = bits >> count;
    return kept | (kept << count != bits);
}

INLINE Wide normalized(ulong mantissa, int exponent, uint sign)
{
    int zeros = clz(mantissa);
    return (Wide){mantissa << (zeros & 63), mantissa ? exponent - zeros : ZERO_EXPONENT, sign};
}

INLINE Wide from_integer(long n)
{
    return normalized(n < 0 ? -(ulong)n : n, 63, high_word(n) & SIGN_BIT);
}

/// Infinity becomes 2^1024, which is large enough to give most functions their limit.
INLINE Wide widen(Double x)
{
    Wide w = {x << 11 | TOP_BIT, exponent_field(x) - 1023, sign_of(x)};
    if (exponent_field(x) == 0)
        w = normalized(x << 11, -1022, w.sign);
    return w;
}

/// The nearest double, ties to even.
INLINE Double narrow(Wide w)
{
    int field = w.exponent + 1022;
    if (field < 0) {
        w.mantissa = shift_right_sticky(w.mantissa, -field);
        field = 0;
    }
    // The leading bit adds one to the field, and a carry out of the rounding adds another.
    ulong kept = w.mantissa >> 11;
    uint round_up = (((uint)w.mantissa & 0x7ff) + ((uint)kept & 1) + 0x3ff) >> 11;
    return flip_sign(w.exponent > 1023 ? DOUBLE_INFINITY : ((ulong)field << 52) + kept + round_up, w.sign);
}

INLINE Wide with_sign(Wide w, uint sign) { return (Wide){w.mantissa, w.exponent, sign}; }
INLINE Wide flipped(Wide w, uint sign) { return with_sign(w, w.sign ^ sign); }
INLINE Wide negated(Wide w) { return flipped(w, SIGN_BIT); }
INLINE Wide scaled(Wide w, int doublings) { return (Wide){w.mantissa, w.exponent + doublings, w.sign}; }
INLINE Wide widen_magnitude(Double x) { return with_sign(widen(x), 0); }
/// Makes infinity so large that no double counts beside it.
INLINE Wide widen_unbounded(Double x) { return scaled(widen(x), is_finite(x) ? 0 : 4096); }

INLINE Wide choose(bool condition, Wide a, Wide b)
{
    return (Wide){condition ? a.mantissa : b.mantissa, condition ? a.exponent : b.exponent, condition ? a.sign : b.sign};
}

/// Whether |a| < |b|.
INLINE bool is_smaller(Wide a, Wide b)
{
    return (a.exponent < b.exponent) | ((a.exponent == b.exponent) & (a.mantissa < b.mantissa));
}

INLINE Wide add(Wide a, Wide b)
{
    bool is_swapped = is_smaller(a, b);
    Wide large = choose(is_swapped, b, a), small = choose(is_swapped, a, b);
    ulong aligned = shift_right_sticky(small.mantissa, large.exponent - small.exponent + 1);
    ulong sum = (large.mantissa >> 1) + (a.sign == b.sign ? aligned : -aligned);
    return normalized(sum, large.exponent + 1, sum ? large.sign : a.sign & b.sign);
}

INLINE Wide subtract(Wide a, Wide b)
{
    return add(a, negated(b));
}

typedef struct {
    ulong high;
    ulong low;
} Uint128;

INLINE Uint128 full_product(ulong a, ulong b)
{
    ulong low = (ulong)(uint)a * (uint)b;
    ulong middle = (ulong)high_word(a) * (uint)b + high_word(low);
    ulong other_middle = (ulong)(uint)a * high_word(b) + (uint)middle;
    return (Uint128){(ulong)high_word(a) * high_word(b) + high_word(middle) + high_word(other_middle),
                     other_middle << 32 | (uint)low};
}

INLINE Wide multiply(Wide a, Wide b)
{
    Uint128 product = full_product(a.mantissa, b.mantissa);
    bool is_full = product.high >= TOP_BIT;
    ulong mantissa = is_full ? product.high : product.high << 1;
    return (Wide){mantissa | (product.low != 0), a.exponent + b.exponent + is_full, a.sign ^ b.sign};
}

/// A long division under way. Its digits are signed and need only be close, so floats can estimate them; the
/// remainder stays below the divisor in size, so it is exact although its terms wrap around.
typedef struct {
    ulong quotient;
    long remainder;
    ulong divisor;
    float inverse;
} Division;

#define MAX_DIGIT_BITS 16

INLINE Division start_division(Wide a, Wide b)
{
    return (Division){0, a.mantissa >> 1, b.mantissa >> 1, __nir_frcp((float)high_word(b.mantissa >> 1))};
}

INLINE Division next_digit(Division d, int bits)
{
    long digit = (int)rint((float)(int)high_word(d.remainder) * d.inverse * (float)(1 << bits));
    d.quotient = (d.quotient << bits) + digit;
    d.remainder = ((ulong)d.remainder << bits) - digit * d.divisor;
    return d;
}

/// Turns the nearest quotient into the truncated one.
INLINE Division finish_division(Division d)
{
    bool is_over = d.remainder < 0;
    d.quotient -= is_over;
    d.remainder += is_over ? d.divisor : 0;
    return d;
}

/// The divisor is not zero.
INLINE Wide divide(Wide a, Wide b)
{
    Division d = finish_division(next_digit(next_digit(next_digit(next_digit(start_division(a, b), 15), 16), 16), 16));
    bool is_full = d.quotient >= TOP_BIT;
    ulong mantissa = is_full ? d.quotient : d.quotient << 1;
    return (Wide){mantissa | (d.remainder != 0), a.exponent - b.exponent - !is_full, a.sign ^ b.sign};
}

/// The root of |w|, to 56 bits and a sticky one. Each Newton step adds 18 bits, as a digit that floats estimate.
INLINE Wide square_root(Wide w)
{
    ulong radicand = w.exponent & 1 ? w.mantissa : w.mantissa >> 1;
    float head = (float)(high_word(radicand) | 1), inverse = __nir_frsq(head);
    ulong root = (uint)rint(head * inverse * 16.0f);
    long remainder = (radicand >> 24) - root * root;
    root = (root << 18) + (int)rint((float)(int)remainder * inverse * 0x1p13f);
    remainder = (radicand << 12) - root * root;
    root = (root << 18) + (int)rint((float)(int)(remainder >> 12) * inverse * 0x1p7f);
    remainder = (radicand << 48) - root * root;
    ulong mantissa = (root - (remainder < 0)) << 8 | (remainder != 0);
    return (Wide){w.mantissa ? mantissa : 0, w.exponent >> 1, 0};
}
