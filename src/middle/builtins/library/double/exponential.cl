// Exponentials and hyperbolic functions.
#include "elementary.h"

Double __clc_exp_f64(Double x) { return unless_nan(x, natural_exp(widen(x))); }
Double __clc_exp2_f64(Double x) { return unless_nan(x, binary_exp(widen(x))); }
Double __clc_exp10_f64(Double x) { return unless_nan(x, binary_exp(multiply(widen(x), LOG2_10))); }

INLINE Wide exp_minus_one(Wide w)
{
    Split parts = exp2_parts(multiply(w, LOG2_E));
    return parts.whole ? subtract(power_of_parts(parts), ONE) : parts.rest;
}

Double __clc_expm1_f64(Double x)
{
    return unless_nan(x, exp_minus_one(widen(x)));
}

Double __clc_sinh_f64(Double x)
{
    Wide growth = exp_minus_one(widen_magnitude(x));
    return unless_nan(x, with_sign(scaled(add(growth, divide(growth, add(growth, ONE))), -1), sign_of(x)));
}

Double __clc_cosh_f64(Double x)
{
    Wide power = natural_exp(widen_magnitude(x));
    return unless_nan(x, scaled(add(power, divide(ONE, power)), -1));
}

Double __clc_tanh_f64(Double x)
{
    Wide growth = exp_minus_one(scaled(widen_magnitude(x), 1));
    return unless_nan(x, with_sign(divide(growth, add(growth, POWER_OF_TWO(1))), sign_of(x)));
}
