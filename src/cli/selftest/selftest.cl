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

CHECK(global_fence)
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

// More values than the registers hold, at every width.
CHECK(spills)
{
    global const uint *words = (global const uint *)in + ITEM;
#define ROW(n) vload16(n, words)
    uint16 a = ROW(0), b = ROW(1), c = ROW(2), d = ROW(3), e = ROW(4), f = ROW(5), g = ROW(6), h = ROW(7);
    for (int i = 0; i < small.z; i++) a += h, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g;
    uint8 sum = h.lo + h.hi;
    out[ITEM] = sum.lo + sum.hi;
}

#ifdef __opencl_c_integer_dot_product_input_4x8bit
CHECK(dot_products)
{
    uint4 v = in[ITEM];
    out[ITEM] = (uint4)(dot(as_uchar4(v.x), as_uchar4(v.y)), dot(as_char4(v.x), as_char4(v.y)),
                        dot(as_uchar4(v.z), as_char4(v.w)), dot_acc_sat(as_char4(v.x), as_char4(v.w), (int)v.z));
}
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
CHECK(halves)
{
    half4 a = convert_half4(floats(in[ITEM])), b = a.yzwx;
    out[ITEM] = (uint4)(as_uint2(a * b), as_uint2(fmax(a, b) - a.x));
}
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CHECK(doubles)
{
    double2 d = as_double2(as_ulong2(in[ITEM]) >> 12 | 0x3ff0000000000000);
    out[ITEM] = as_uint4((double2)(d.x * d.y, d.x - floats(in[ITEM]).z));
}
#endif

#ifdef __opencl_c_program_scope_global_variables
global uint table[512] = {[509] = 7, 8, 9};
global uint *global tail = &table[509];

CHECK(program_variables)
{
    table[ITEM] = in[ITEM].x;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ITEM].xy = (uint2)(table[ITEM ^ 1], tail[in[ITEM].y % 3]);
}
#endif

#ifdef __IMAGE_SUPPORT__
constant sampler_t BORDERED = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

static uint packed(float4 colour) { return as_uint(convert_uchar4_rte(255 * colour)); }

// The picture has 32 by 32 pixels.
kernel void nearest_pixels(global uint4 *out, global const uint4 *in, read_only image2d_t picture, sampler_t repeating)
{
    int2 at = as_int2(in[ITEM].xy % 40) - 4;
    float2 centre = convert_float2(at) + 0.5f;
    out[ITEM] = (uint4)(packed(read_imagef(picture, BORDERED, centre)), packed(read_imagef(picture, BORDERED, at)),
                        packed(read_imagef(picture, repeating, centre / 32)),
                        packed(read_imagef(picture, at & (get_image_dim(picture) - 1))));
}

kernel void filtered_pixels(global uint4 *out, global const uint4 *in, read_only image2d_t picture)
{
    out[ITEM] = convert_uint4_rte(255 * read_imagef(picture, SMOOTH, convert_float2(in[ITEM].xy % 140) / 4 - 1));
}

// Without a buffer, the runtime may lay out the local ids in tiles.
kernel void written_pixels(read_only image2d_t picture, write_only image2d_t canvas)
{
    int2 at = (int2)(get_global_id(0) - get_global_offset(0), get_global_id(1) - get_global_offset(1));
    write_imageui(canvas, at, ids() ^ packed(read_imagef(picture, at & 31)));
}
#endif
