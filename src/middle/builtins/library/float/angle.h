// Sines and cosines of an angle that is split into quarter turns and a small rest.
#pragma once
#include "float.h"

/// quadrant * pi/2 + rest, with |rest| at most a little over pi/4. Only the quadrant's low two bits count.
typedef struct {
    uint quadrant;
    float rest;
} Angle;

/// The angle of `a` half turns.
INLINE Angle angle_of_half_turns(float a)
{
    float within_turn = fma(-2.0f, rint(0.5f * a), a);
    float shifted = fma(within_turn, 2.0f, ROUNDER), rest = fma(shifted - ROUNDER, -0.5f, within_turn);
    return (Angle){as_uint(shifted), fma(rest, 2.0f * HALF_PI_HIGH, rest * (2.0f * HALF_PI_LOW))};
}

INLINE float sine(Angle angle)
{
    float r = angle.rest, z = r * r;
    float odd = fma(r * z, POLYNOMIAL(SIN_TAIL, z), r), even = fma(z, POLYNOMIAL(COS_TAIL, z), 1.0f);
    return flip_sign(angle.quadrant & 1 ? even : odd, angle.quadrant << 30 & SIGN_BIT);
}

INLINE float cosine(Angle angle)
{
    return sine((Angle){angle.quadrant + 1, angle.rest});
}

INLINE float tangent(Angle angle)
{
    float r = angle.rest, z = r * r, t = fma(r * z, POLYNOMIAL(TAN_TAIL, z), r), inverse = __nir_frcp(t);
    return angle.quadrant & 1 ? -inverse : t;
}
