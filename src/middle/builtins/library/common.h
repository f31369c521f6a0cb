// What every file of the library shares. docs/builtins.md has the rules that the library follows.
#pragma once
// Compensated sums depend on every rounding, so only an explicit fma() may fuse.
#pragma OPENCL FP_CONTRACT OFF
// Conditions are joined by & and |, because && and || would branch.
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"

#define INLINE static inline __attribute__((always_inline))
#define LENGTH(array) ((int)(sizeof(array) / sizeof(array[0])))
#define SIGN_BIT 0x80000000u

// The hardware's approximations. We count on 1 ULP from frcp, 2 from frsq and fexp2, and 3 from fsqrt. From flog2
// we take special values and first guesses only.
#define NIR_OP __attribute__((overloadable, const))
NIR_OP float __nir_frcp(float x);
NIR_OP float __nir_frsq(float x);
NIR_OP float __nir_fsqrt(float x);
NIR_OP float __nir_fexp2(float x);
NIR_OP float __nir_flog2(float x);

/// The 32 bits that start `shift` bits into high:low, for a shift below 32.
INLINE uint funnel(uint high, uint low, uint shift)
{
    return high << shift | low >> 1 >> (31 - shift);
}

/// Shifts right, and sets the lowest bit if a set bit was lost, which is all that rounding needs to know.
INLINE uint shift_right_sticky32(uint bits, uint count)
{
    count = min(count, 31u);
    uint kept = bits >> count;
    return kept | (kept << count != bits);
}

/// The float nearest to mantissa * 2^(exponent - 31), ties to even. The mantissa's top bit is set.
INLINE float round_to_float(uint mantissa, int exponent, uint sign)
{
    int field = exponent + 126;
    if (field < 0) {
        mantissa = shift_right_sticky32(mantissa, -field);
        field = 0;
    }
    // The leading bit adds one to the field, and a carry out of the rounding adds another.
    uint kept = mantissa >> 8;
    uint bits = ((uint)field << 23) + kept + (((mantissa & 0xff) + (kept & 1) + 0x7f) >> 8);
    return as_float((exponent > 127 ? 0x7f800000 : bits) | sign);
}
