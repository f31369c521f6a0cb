// Narrow values and blocks on their way to and from memory. Each lane writes up to four results.

#define ID get_global_id(0)

kernel void swap_bytes(global uchar4 *out, global const uchar4 *in)
{
    uchar4 p = in[ID], q = in[ID + 1];
    out[4 * ID] = p.zyxw;
    out[4 * ID + 1] = (uchar4)(q.w, p.x + q.y, 200, p.y);
    for (uint i = 0; i < (q.x & 3); i++)
        p = (uchar4)(p.w, p.x, p.y + 1, p.z);
    out[4 * ID + 2] = p;
    out[4 * ID + 3] = as_uchar4((ushort2)(as_ushort2(q).y, as_short2(in[ID]).x >> 3));
}

kernel void overlapping_fields(global uint4 *out, global const uint4 *in)
{
    uint4 v = in[ID];
    out[ID] = (uint4)((v.x & 0x1ffff) | v.y << 16, (v.x & 511) | (v.y & 255) << 8 | v.z << 24, v.w >> 16 | v.z << 15, 0);
}

kernel void round_to_half(global half *out, global const float *in)
{
    float x = in[ID], y = in[ID + 32];
    vstore_half4_rtz((float4)(x, -x, y, in[0]), 2 * ID, out);
    vstore_half2_rtp((float2)(x, y), 4 * ID + 2, out);
    vstore_half2_rtn((float2)(x, y), 4 * ID + 3, out);
}

kernel void half_products(global half *out, global const half *in)
{
    float4 v = vload_half4(ID, in + 1);
    vstore_half4((float4)(v.x * v.y, v.y + v.w, v.z * v.w, v.x * v.y * v.w), 2 * ID, out);
}

kernel void uniform_table(global uint *out, global const uint *in, int first)
{
    uint sum = ID;
    for (int i = 0; i < 29; i++)
        sum = sum * 3 + in[first + i];
    // Only some lanes get here, and with a place that depends on a uniform branch.
    if (in[ID] & 16) {
        int at = first;
        while (in[at] & 4)
            at++;
        for (int i = 0; i < 8; i++)
            sum = sum * 5 + in[at + i];
    }
    out[4 * ID] = sum;
}

__attribute__((intel_reqd_sub_group_size(16)))
kernel void block_rows(global uint *out, global const uint *in, int pitch)
{
    int row = ID / 16;
    uint4 sum = 0;
    for (int i = 0; i < pitch; i++)
        sum = sum * 3 + intel_sub_group_block_read4(in + (row + i) * pitch + 1);
    intel_sub_group_block_write4(out + row * 64, sum + row);
}

kernel void short_maths(global short8 *out, global const short4 *in)
{
    short4 v = in[ID];
    uchar4 u = as_uchar4(v.zw);
    char4 c = as_char4(v.xy);
    out[ID] = (short8)(max((short)(v.x + v.y), (short)-5) >> 2, min(as_ushort(v.z), (ushort)40000), rhadd(v.z, v.w),
                       rhadd(u.y, u.w) - min(c.y, c.z), (ushort)(v.x * 3 - v.w) >> 3, ~c.w ^ (u.z << 7),
                       v.x < 0 ? c.x : v.y * v.z, rhadd(as_ushort(v.x), as_ushort(v.y)));
}

// Each of these needs more than a word on the way.
kernel void wide_maths(global short8 *out, global const short4 *in)
{
    short4 v = in[ID];
    int sum = v.x + v.y;
    out[ID] = (short8)(sum >> 1, min(sum, 100), max((int)v.z, (int)as_ushort(v.w)), min((uint)v.z, 70000u),
                       abs(v.x * v.w), v.y << (v.z & 31), as_short2(sum * 5));
}

kernel void round_to_float(global float4 *out, global const int *in)
{
    int x = in[ID];
    out[ID] = ID % 2 ? (float4)(convert_float_rtz(x), convert_float_rtp(x), convert_float_rtn(x), 0)
                     : (float4)(convert_float_rtz((uint)x), convert_float_rtp((uint)x), convert_float_rtn((uint)x), 0);
}

__attribute__((intel_reqd_sub_group_size(16)))
kernel void word_blocks(global ushort *out, global const ushort *in)
{
    int row = ID / 16;
    ushort8 v = intel_sub_group_block_read_us8(in + row * 6) + intel_sub_group_block_read_us(in + 2);
    v.s3 = 7;
    intel_sub_group_block_write_us8(out + row * 128, v);
}

kernel void any_alignment(global uchar *out, global const uchar *in, uint skip)
{
    vstore8(vload8(ID, in) + vload8(ID, in + 512 + skip), ID, out);
    vstore4(vload8(ID, in + 257).odd, ID, out + 256);
}

kernel void unknown_alignment(global uchar *out, global const uchar *in, uint skip)
{
    vstore16(vload16(ID, in + skip), ID, out + 2);
}
