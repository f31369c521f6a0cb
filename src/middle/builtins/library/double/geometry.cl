// Lengths and directions. Narrower vectors arrive padded with zeros.
#include "wide.h"

INLINE Wide norm(ulong4 v)
{
    Wide squares = from_integer(0);
#pragma nounroll
    for (int i = 0; i < 4; i++, v = v.yzwx)
        squares = add(squares, multiply(widen_unbounded(v.x), widen_unbounded(v.x)));
    return square_root(squares);
}

INLINE bool has_nan(ulong4 v)
{
    return is_nan(v.x) | is_nan(v.y) | is_nan(v.z) | is_nan(v.w);
}

Double __clc_length_f64(ulong4 v)
{
    return has_nan(v) ? DOUBLE_NAN : narrow(norm(v));
}

ulong4 __clc_normalize_f64(ulong4 v)
{
    if (has_nan(v))
        return DOUBLE_NAN;
    Wide size = norm(v);
    size = choose(size.mantissa != 0, size, ONE);
#pragma nounroll
    for (int i = 0; i < 4; i++)
        v = (ulong4)(v.yzw, narrow(divide(widen_unbounded(v.x), size)));
    return v;
}
