// Intel's runtime lays out the local ids of a kernel without buffers in tiles, for some sizes.

#define AT ((int2)(get_global_id(0), get_global_id(1)))

kernel void plain(write_only image2d_t out) { write_imageui(out, AT, get_local_linear_id()); }

kernel void by_sub_group(write_only image2d_t out)
{
    write_imageui(out, AT, get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id());
}
