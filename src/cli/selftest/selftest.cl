// The kernels of `clc selftest`. Each leans on one part of the hardware, so that a difference points at its cause.
// Each work-item reads random bits and writes four words, which do not depend on the order of work or the SIMD width.

#define CHECK(name) kernel void name(global uint4 *out, global const uint4 *in, local uint *shared, ulong key, short4 small)
#define ITEM ((get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0))
#define LOCAL_ITEM (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define GROUP_SIZE (get_local_size(0) * get_local_size(1))

// From 1 up to 2.
static float4 floats(uint4 bits) { return as_float4(bits >> 9 | 0x3f800000); }

static uint4 ids(void)
{
    return (uint4)(get_global_id(0) << 16 | get_global_id(1), get_local_id(0) << 16 | get_local_id(1),
                   get_group_id(0) << 24 | get_group_id(1) << 16 | get_num_groups(0) << 8 | get_num_groups(1),
                   get_local_size(0) << 16 | get_local_size(1) << 8 | get_work_dim());
}

CHECK(work_items) { out[ITEM] = ids(); }

CHECK(ragged_groups) { out[ITEM] = ids(); }

CHECK(arguments) { out[ITEM] = in[ITEM] ^ (uint4)(as_uint2(key), as_uint2(small)); }

CHECK(integers)
{
    uint4 v = in[ITEM];
    out[ITEM] = (uint4)(v.x * v.y + v.z + v.w, mul_hi(v.x, v.y) ^ rotate(v.z, v.w), v.x / (v.y >> 20 | 1) + clz(v.z),
                        (int)v.x % (int)(v.w >> 16 | 2) + popcount(v.y) + ((int)v.z >> (v.w & 31)));
}

CHECK(narrow_integers)
{
    uint4 v = in[ITEM];
    global uchar *bytes = (global uchar *)&out[ITEM];
    for (int i = 0; i < 4; i++) bytes[3 - i] = ((global const uchar *)&in[ITEM])[5 * i] + small.x;
    ((global short *)bytes)[3] = add_sat((short)v.x, (short)v.y);
    out[ITEM].zw = (uint2)(as_uint(convert_char4_sat(as_int4(v) >> 23)), as_uint(as_uchar4(v.x) * as_uchar4(v.y)));
}

CHECK(long_integers)
{
    ulong2 v = as_ulong2(in[ITEM]);
    out[ITEM] = as_uint4((ulong2)(v.x * v.y + key + (v.x >> (v.y & 63)), v.x / (v.y >> 30 | 1) ^ mul_hi(v.x, key)));
}

CHECK(exact_floats)
{
    float4 f = floats(in[ITEM]);
    out[ITEM] = (uint4)(as_uint(fma(f.x, f.y, -f.z)), as_uint(f.x * f.w), convert_int_rtn(f.y * -1024),
                        as_uint(convert_float(in[ITEM].x) + floor(f.z * 8)));
}

CHECK(math_unit)
{
    float4 f = floats(in[ITEM]);
    out[ITEM] = as_uint4((float4)(sqrt(f.x) / f.y, exp2(f.y), log2(f.z + 2), sin(f.w)));
}

CHECK(half_storage)
{
    vstore_half4(floats(in[ITEM]), 0, (global half *)&out[ITEM]);
    ushort2 finite = as_ushort2(in[ITEM].x & 0xbfffbfff);
    out[ITEM].zw = as_uint2(vload_half2(0, (private const half *)&finite));
}

CHECK(branches)
{
    uint4 v = in[ITEM];
    uint steps = 0;
    for (uint n = v.x % 97 + 1; n != 1; steps++) {
        if (steps == v.y % 128) break;
        if (n % 2 == 0) {
            n /= 2;
            continue;
        }
        n = 3 * n + 1;
        v.z += in[n % 64].w;
    }
    if (v.w % 5 == 0) return;
    out[ITEM] = (uint4)(steps, v.yzw);
}

constant uint PRIMES[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

CHECK(constant_data) { out[ITEM] = PRIMES[in[ITEM].x % 16] * in[ITEM]; }

CHECK(scratch)
{
    uint table[200];
    uint4 v = in[ITEM];
    for (uint i = 0; i < 200; i++) table[(i * 7 + v.x % 200) % 200] = i * v.y;
    out[ITEM] = (uint4)(table[v.x % 200], table[v.y % 200], table[v.z % 200], table[v.w % 200]);
}

CHECK(shared_memory)
{
    local uint fixed[256];
    uint me = LOCAL_ITEM;
    shared[me] = in[ITEM].x;
    fixed[me] = in[ITEM].y;
    for (uint step = 1; step < GROUP_SIZE; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = me >= step ? shared[me - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] += before;
    }
    out[ITEM].xy = (uint2)(shared[me], fixed[GROUP_SIZE - 1 - me]);
}

CHECK(global_barrier)
{
    out[ITEM].x = in[ITEM].x;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ITEM].y = out[ITEM + ((int)get_local_size(1) - 1 - 2 * (int)get_local_id(1)) * get_global_size(0)].x;
}

CHECK(atomics)
{
    uint4 v = in[ITEM];
    global uint *totals = (global uint *)out;
    if (LOCAL_ITEM == 0) shared[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(shared, v.x);
    atomic_add(&totals[v.y % 4], v.z);
    atomic_max((global int *)&totals[4 + v.y % 4], (int)v.w);
    atomic_xor(&totals[8], v.x);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM > 2) out[ITEM].x = shared[0];
}

#ifdef cl_khr_subgroups
CHECK(sub_groups)
{
    uint v = in[ITEM].x;
    if (LOCAL_ITEM == 0) shared[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = sub_group_reduce_add(v);
    uint last = sub_group_broadcast(sub_group_scan_inclusive_add(v), get_sub_group_size() - 1);
    if (get_sub_group_local_id() == 0) atomic_add(shared, sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = (uint4)(shared[0], sum - last, sub_group_any(v == sub_group_reduce_max(v)) != 0, 0);
}
#endif
