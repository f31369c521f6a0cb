// SHA3-256 of one 64-byte message per work-item, with all 24 rounds of Keccak-f[1600] unrolled.
constant ulong ROUND_CONSTANTS[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};
constant ulong ROTATIONS[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43,
                                25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

kernel void keccak(global const ulong *messages, global ulong *digests)
{
    ulong a[25], b[25], column[5];
    EACH(i, 25) a[i] = i < 8 ? messages[get_global_id(0) * 8 + i] : 0;
    a[8] = 6;
    a[16] = 1UL << 63;
    EACH(round, 24) {
        EACH(x, 5) column[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        EACH(i, 25) {
            int x = i % 5, y = i / 5;
            ulong mixed = a[i] ^ column[(x + 4) % 5] ^ rotate(column[(x + 1) % 5], 1UL);
            b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(mixed, ROTATIONS[i]);
        }
        EACH(i, 25) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
        a[0] ^= ROUND_CONSTANTS[round];
    }
    EACH(i, 4) digests[get_global_id(0) * 4 + i] = a[i];
}
