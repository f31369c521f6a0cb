kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }

typedef struct { char tag; long big; short pair[2]; } Record;

kernel void values(global long *out, float3 v, Record r, uchar last, global int *absent, local int *scratch)
{
    scratch[0] = r.pair[1];
    vstore4((long4)(v.z, r.tag + r.big, scratch[0] + last, absent == 0), 0, out);
}

kernel void sizes(global uint *out)
{
    if (get_global_linear_id() == 0)
        vstore4((uint4)(get_work_dim(), get_global_id(0), get_local_size(0), get_num_groups(0)), 0, out);
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global uint *out) { *out = get_local_size(0); }

kernel void spin(global uint *out, uint rounds)
{
    uint x = *out;
    for (uint i = 0; i < rounds; i++) x = x * x + i;
    *out = x;
}

kernel void invert(read_only image2d_t from, sampler_t how, write_only image2d_t to)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1 - read_imagef(from, how, (float2)(at.x + 1.5f, 0.5f)));
}
