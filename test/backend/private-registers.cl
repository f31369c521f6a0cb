#define ID get_global_id(0)

kernel void sort(global uint *out, global const uint *in, int n)
{
    uint v[12];
    for (int i = 0; i < n; i++) {
        uint x = in[ID + 7 * i];
        int j = i;
        for (; j > 0 && v[j - 1] > x; j--)
            v[j] = v[j - 1];
        v[j] = x;
    }
    uint hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 31 + v[i];
    out[ID] = hash;
}

kernel void look_up(global uint *out, global const uint *in, int n)
{
    uint table[16], x = ID;
    for (int i = 0; i < 16; i++)
        table[i] = in[ID + i];
    for (int i = 0; i < n; i++)
        x = x * 5 + table[x >> 7 & 15];
    out[ID] = x;
}

// Each store would have to test all the elements.
kernel void count(global uint *out, global const uint *in, int n)
{
    uint bins[16] = {0};
    for (int i = 0; i < n; i++)
        bins[in[ID + i] & 15]++;
    out[ID] = bins[n & 15];
}

#define FILL(name, type, size)                                       \
    kernel void name(global uint *out, global const uint *in, int n) \
    {                                                                \
        type v[size];                                                \
        for (int i = 0; i < n; i++)                                  \
            v[i] = in[ID + i];                                       \
        out[ID] = v[in[ID] % n];                                     \
    }
FILL(bytes, uchar, 100)
FILL(crowded, uint, 64)
