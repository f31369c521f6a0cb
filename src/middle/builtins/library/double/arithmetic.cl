// Correctly rounded arithmetic, and comparisons.
#include "wide.h"

/// x + y when either is not finite.
INLINE Double special_sum(Double x, Double y)
{
    return is_nan(x) | is_nan(y) | ((x ^ y) == TOP_BIT) ? DOUBLE_NAN : is_finite(x) ? y : x;
}

/// x * y when either is not finite.
INLINE Double special_product(Double x, Double y)
{
    bool is_invalid = is_nan(x) | is_nan(y) | is_zero(x) | is_zero(y);
    return is_invalid ? DOUBLE_NAN : flip_sign(DOUBLE_INFINITY, sign_of(x ^ y));
}

Double __clc_fadd_f64(Double x, Double y)
{
    if (is_finite(x) & is_finite(y))
        return narrow(add(widen(x), widen(y)));
    return special_sum(x, y);
}

Double __clc_fmul_f64(Double x, Double y)
{
    if (is_finite(x) & is_finite(y))
        return narrow(multiply(widen(x), widen(y)));
    return special_product(x, y);
}

Double __clc_fdiv_f64(Double x, Double y)
{
    if (is_finite(x) & is_ordinary(y))
        return narrow(divide(widen(x), widen(y)));
    bool is_invalid = is_nan(x) | is_nan(y) | (magnitude_of(x) == magnitude_of(y));
    return is_invalid ? DOUBLE_NAN : flip_sign(is_finite(y) ? DOUBLE_INFINITY : 0, sign_of(x ^ y));
}

Double __clc_fsqrt_f64(Double x)
{
    if (x - 1 < DOUBLE_INFINITY - 1)
        return narrow(square_root(widen(x)));
    return is_below_zero(x) ? DOUBLE_NAN : x;
}

INLINE Uint128 shift_right_sticky128(Uint128 n, uint count)
{
    if (count >= 64)
        return (Uint128){0, shift_right_sticky(n.high, count - 64) | (n.low != 0)};
    return (Uint128){n.high >> count, n.high << 1 << (63 - count) | shift_right_sticky(n.low, count)};
}

INLINE Uint128 negate_if(bool condition, Uint128 n)
{
    return (Uint128){condition ? ~n.high + (n.low == 0) : n.high, condition ? -n.low : n.low};
}

/// a * b + c with one truncation, for operands that came from doubles.
INLINE Wide fused_multiply_add(Wide a, Wide b, Wide c)
{
    // Both terms are 128 bits wide and leave two bits free, for a carry and for the sum's sign.
    Uint128 product = full_product(a.mantissa >> 1, b.mantissa >> 1), addend = {c.mantissa >> 2, 0};
    int product_exponent = a.exponent + b.exponent + 1, gap = product_exponent - c.exponent;
    uint product_sign = a.sign ^ b.sign;
    bool is_swapped = gap < 0;
    Uint128 fixed = {is_swapped ? addend.high : product.high, is_swapped ? 0 : product.low};
    Uint128 moved = {is_swapped ? product.high : addend.high, is_swapped ? product.low : 0};
    moved = negate_if(product_sign != c.sign, shift_right_sticky128(moved, abs(gap)));

    Uint128 sum = {fixed.high + moved.high + (fixed.low + moved.low < fixed.low), fixed.low + moved.low};
    uint sign = (is_swapped ? c.sign : product_sign) ^ sign_of(sum.high);
    sum = negate_if(sum.high >= TOP_BIT, sum);
    int exponent = max(product_exponent, c.exponent) + 2;
    if (sum.high == 0)
        return normalized(sum.low, exponent - 64, sum.low ? sign : product_sign & c.sign);
    int zeros = clz(sum.high);
    return (Wide){sum.high << zeros | shift_right_sticky(sum.low, 64 - zeros), exponent - zeros, sign};
}

Double __clc_ffma_f64(Double x, Double y, Double z)
{
    bool is_product_finite = is_finite(x) & is_finite(y);
    if (is_product_finite & is_finite(z))
        return narrow(fused_multiply_add(widen(x), widen(y), widen(z)));
    return is_product_finite ? z : special_sum(special_product(x, y), z);
}

/// An integer that orders as x does, with -0 just below +0.
INLINE long rank_of(Double x)
{
    return x ^ (ulong)((long)x >> 63) >> 1;
}

INLINE bool are_ordered(Double x, Double y) { return !is_nan(x) & !is_nan(y); }

int __clc_feq_f64(Double x, Double y) { return ((x == y) & !is_nan(x)) | is_zero(x | y); }
int __clc_fneu_f64(Double x, Double y) { return !__clc_feq_f64(x, y); }
int __clc_flt_f64(Double x, Double y) { return are_ordered(x, y) & (rank_of(x) < rank_of(y)) & !is_zero(x | y); }
int __clc_fge_f64(Double x, Double y) { return are_ordered(x, y) & ((rank_of(x) >= rank_of(y)) | is_zero(x | y)); }

Double __clc_fmin_f64(Double x, Double y) { return is_nan(x) | (!is_nan(y) & (rank_of(y) < rank_of(x))) ? y : x; }
Double __clc_fmax_f64(Double x, Double y) { return is_nan(x) | (!is_nan(y) & (rank_of(x) < rank_of(y))) ? y : x; }
