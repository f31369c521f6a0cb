// Montgomery multiplication in the 381-bit base field of BLS12-381, unrolled, and inlined 36 times.
#define LIMBS 12
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

typedef struct { uint limb[LIMBS]; } element;

constant uint MODULUS[LIMBS] = {0xffffaaab, 0xb9feffff, 0xb153ffff, 0x1eabfffe, 0xf6b0f624, 0x6730d2a0,
                                0xf38512bf, 0x64774b84, 0x434bacd7, 0x4b1ba7b6, 0x397fe69a, 0x1a0111ea};
#define NEGATIVE_INVERSE 0xfffcfffdu

static uint multiply_add(uint x, uint y, uint z, uint *carry)
{
    ulong sum = (ulong)x * y + z + *carry;
    *carry = sum >> 32;
    return sum;
}

static inline __attribute__((always_inline)) element multiply(element x, element y)
{
    element t = {{0}}, reduced;
    EACH(i, LIMBS) {
        uint top = 0, carry = 0;
        EACH(j, LIMBS) t.limb[j] = multiply_add(x.limb[j], y.limb[i], t.limb[j], &top);
        uint m = t.limb[0] * NEGATIVE_INVERSE;
        multiply_add(m, MODULUS[0], t.limb[0], &carry);
        EACH(j, LIMBS - 1) t.limb[j] = multiply_add(m, MODULUS[j + 1], t.limb[j + 1], &carry);
        t.limb[LIMBS - 1] = top + carry;
    }
    long borrow = 0;
    EACH(j, LIMBS) {
        borrow += (long)t.limb[j] - MODULUS[j];
        reduced.limb[j] = borrow;
        borrow >>= 32;
    }
    EACH(j, LIMBS) t.limb[j] = borrow ? t.limb[j] : reduced.limb[j];
    return t;
}

#define STEP x = multiply(x, y); y = multiply(y, x);
#define STEPS STEP STEP STEP STEP STEP STEP

kernel void field(global element *xs, global const element *ys)
{
    element x = xs[get_global_id(0)], y = ys[get_global_id(0)];
    STEPS STEPS STEPS
    xs[get_global_id(0)] = y;
}
