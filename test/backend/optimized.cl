// Kernels that the optimiser reshapes. Each lane writes one result.

kernel void open_loop(global uint *out, global const uint *in, int first, int last)
{
    uint sum = 0;
    for (int i = first; i < last; i += 3)
        sum = sum * 5 + in[i + get_global_id(0)];
    for (int i = last; i > first; i--)
        sum = sum * 3 + in[i];
    out[get_global_id(0)] = sum;
}

kernel void tree_sum(global uint *out, global const uint *in)
{
    local uint cells[32];
    uint l = get_local_id(0);
    cells[l] = in[l];
    for (uint span = 16; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < span)
            cells[l] += cells[l + span];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = cells[0];
}

kernel void tickets(global uint *out, global const uint *in, global uint *counter, uint step)
{
    size_t i = get_global_id(0);
    if (in[i] & 16)
        out[i] = atomic_add(counter, step);
}

kernel void logic(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    uint x = in[i], y = in[i + 1], z = in[i + 2];
    out[i] = ((x & y) | (~x & z)) + 3 * (y ^ (x | ~z)) + 5 * (x & ~y & z);
}

kernel void divide(global uint *out, global const uint *in, int d)
{
    size_t i = get_global_id(0);
    int n = in[i];
    out[i] = n / d + 3 * (n % d) + 5 * (in[i] / (in[i + 1] >> 9 | 1)) + 7 * (in[i] % (uint)d);
}

__attribute__((intel_reqd_sub_group_size(16)))
kernel void lanes(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    uint2 v = vload2(i, in);
    out[i] = (v.x ^ sub_group_broadcast(v.y, 3)) + (sub_group_broadcast(v.x, 9) >> 24);
}

kernel void neighbours(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    out[i] = in[4 * i] - in[4 * i + 1] + in[4 * i + 2] * 3 - in[4 * i + 3];
}

// 64 sums and a tile of 64 values, which in the order written need more registers than there are.
__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void tile(global float *out, global const float *in, int steps)
{
    float sums[8][8] = { 0 };
    for (int step = 0; step < steps; step++) {
        global const float *p = in + step + get_global_id(0);
        float tile[8][8];
        _Pragma("unroll") for (int i = 0; i < 64; i++)
            tile[i / 8][i % 8] = p[i];
        _Pragma("unroll") for (int row = 0; row < 8; row++)
            _Pragma("unroll") for (int i = 0; i < 64; i++)
                sums[row][i / 8] = fma(tile[i % 8][i / 8], row + 2.0f, sums[row][i / 8]);
    }
    float total = 0;
    _Pragma("unroll") for (int i = 0; i < 64; i++)
        total += sums[i / 8][i % 8];
    out[get_global_id(0)] = total;
}
