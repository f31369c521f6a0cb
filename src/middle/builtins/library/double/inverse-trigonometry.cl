// Arc sine, cosine and tangent, in radians and in half turns. Each is the polar angle of some point.
#include "elementary.h"

/// The angle of (x, y) in half turns.
INLINE Wide polar_angle(Wide y, Wide x)
{
    bool is_steep = (y.mantissa != 0) & is_smaller(x, y);
    Wide small = with_sign(choose(is_steep, x, y), 0), large = with_sign(choose(is_steep, y, x), 0);
    large = choose(large.mantissa != 0, large, ONE);
    // From a slope of 1/2 on, measure from the diagonal.
    bool is_diagonal = !is_smaller(scaled(small, 1), large);
    Wide slope = divide(choose(is_diagonal, subtract(small, large), small), choose(is_diagonal, add(small, large), large));
    Wide rest = multiply(slope, POLYNOMIAL(ATANPI_RATIO, squared(slope)));

    int eighths = is_steep ? 2 - is_diagonal : is_diagonal;
    rest = flipped(rest, (is_steep ? SIGN_BIT : 0) ^ x.sign);
    return with_sign(add(scaled(from_integer(x.sign ? 4 - eighths : eighths), -2), rest), y.sign);
}

/// sqrt(1 - x^2).
INLINE Wide other_leg(Double x)
{
    return square_root(multiply(subtract(ONE, widen(x)), add(ONE, widen(x))));
}

INLINE Double arc_sine(Double x, Wide half_turn)
{
    return magnitude_of(x) > DOUBLE_ONE ? DOUBLE_NAN : narrow(multiply(polar_angle(widen(x), other_leg(x)), half_turn));
}

INLINE Double arc_cosine(Double x, Wide half_turn)
{
    return magnitude_of(x) > DOUBLE_ONE ? DOUBLE_NAN : narrow(multiply(polar_angle(other_leg(x), widen(x)), half_turn));
}

INLINE Double arc_tangent(Double y, Double x, Wide half_turn)
{
    Wide angle = polar_angle(widen_unbounded(y), widen_unbounded(x));
    return is_nan(x) | is_nan(y) ? DOUBLE_NAN : narrow(multiply(angle, half_turn));
}

Double __clc_asin_f64(Double x) { return arc_sine(x, PI); }
Double __clc_asinpi_f64(Double x) { return arc_sine(x, ONE); }
Double __clc_acos_f64(Double x) { return arc_cosine(x, PI); }
Double __clc_acospi_f64(Double x) { return arc_cosine(x, ONE); }
Double __clc_atan_f64(Double x) { return arc_tangent(x, DOUBLE_ONE, PI); }
Double __clc_atanpi_f64(Double x) { return arc_tangent(x, DOUBLE_ONE, ONE); }
Double __clc_atan2_f64(Double y, Double x) { return arc_tangent(y, x, PI); }
Double __clc_atan2pi_f64(Double y, Double x) { return arc_tangent(y, x, ONE); }
