#include "intel/compiler/brw_kernel.h"

static const struct brw_shader_reloc gfx12_clc_shade_relocs[] = {
};
static const struct brw_kernel_arg_desc gfx12_clc_shade_args[] = {
   { 0, 8 },
   { 16, 17 },
   { 48, 8 },
};

#if 0  /* BEGIN KERNEL ASSEMBLY */

or(1)           cr0<1>UD        cr0<0,1,0>UD    0x00000480UD    { align1 WE_all 1N @1 };
sync nop(1)                     null<0,1,0>UB                   { align1 WE_all 1N @1 };
mov(8)          g5<1>UW         0x76543210UV                    { align1 WE_all 1Q };
mov(8)          g6<1>UD         0x00000000UD                    { align1 WE_all 1Q };
and(1)          g6.2<1>UD       g0.2<0,1,0>UD   0x7f000000UD    { align1 WE_all 1N };
mov(1)          g4<1>F          g1.6<0,1,0>UW                   { align1 WE_all 1N compacted };
mad(8)          g7<1>D          g5<8,8,1>UW     g3.6<0,1,0>D    0x0008UW { align1 1Q @4 };
mov(1)          g1<1>D          g1.6<0,1,0>UW                   { align1 WE_all 1N };
mov(1)          g1.1<1>F        g3<0,1,0>UB                     { align1 WE_all 1N compacted };
mov(1)          g1.2<1>UD       0x40400000UD                    { align1 WE_all 1N };
mov(8)          g127<1>UD       g0<8,8,1>UD                     { align1 WE_all 1Q };
math inv(1)     g1.3<1>F        g4<0,1,0>F                      { align1 WE_all 1N @2 $0 };
mov(8)          g8<1>F          g7<8,8,1>UD                     { align1 1Q compacted };
mad(1)          g1.4<1>D        g3.4<0,1,0>D    g1<0,1,0>D      0x0004UW { align1 WE_all 1N $0.dst };
mul(1)          g1.5<1>F        g1.3<0,1,0>F    0x3f000000F /* 0.5F */ { align1 WE_all 1N };
mad(8)          g9<1>F          g1.5<0,1,0>F    g8<8,8,1>F      g1.3<0,1,0>F { align1 1Q @1 };
mov(8)          g10<1>UD        g9<8,8,1>F                      { align1 1Q @1 };
mul(8)          g11<1>D         g10<8,8,1>D     g1<0,1,0>UW     { align1 1Q @1 };
add(8)          g12<1>D         g7<8,8,1>D      -g11<8,8,1>D    { align1 1Q @1 compacted };
mov(8)          g13<1>F         g12<16,8,2>UW                   { align1 1Q @1 };
shl(8)          g14<1>UD        g12<16,8,2>UW   0x00000002UD    { align1 1Q };
mov(8)          g15<1>D         g12<16,8,2>UW                   { align1 1Q };
add(8)          g16<1>F         g2.5<0,1,0>F    g13<8,8,1>F     { align1 1Q @3 compacted };
add(8)          g17<1>D         g14<8,8,1>D     g3.4<0,1,0>D    { align1 1Q @3 compacted };
not(8)          g18<1>UD        g15<8,8,1>UD                    { align1 1Q @3 };
add(8)          g19<2>D         g2<0,1,0>D      g14<8,8,1>D     { align1 1Q };
mad(8)          g21<1>F         g1.1<0,1,0>F    g16<8,8,1>F     g1.2<0,1,0>F { align1 1Q @4 };
mad(8)          g22<1>D         g1.4<0,1,0>D    g18<8,8,1>D     0x0004UW { align1 1Q @3 };
cmp.l.f0.0(8)   g23<1>D         g19<8,4,2>UD    g2<0,1,0>UD     { align1 1Q @3 };
send(8)         nullUD          g17UD           g21UD           0x02026efe      0x00000040
                            dp data 1 MsgDesc: (store, shared, vector, 1 x d32) mlen 1 ex_mlen 1 rlen 0 { align1 1Q @3 $1 };
sync allwr(1)                   null<0,1,0>UB                   { align1 WE_all 1N };
send(1)         g24UD           g0UD            nullUD          0x0219e0fe      0x00000000
                            data MsgDesc: (fence, shared) mlen 1 ex_mlen 0 rlen 1 { align1 WE_all 1N $2 };
add(8)          g19.1<2>D       g2.1<0,1,0>D    -g23<8,8,1>D    { align1 1Q @1 };
mov(1)          null<1>UD       g24<0,1,0>UD                    { align1 WE_all 1N $2.dst };
send(1)         nullUD          g6UD            nullUD          0x02000004      0x00000000
                            gateway MsgDesc: (barrier) mlen 1 ex_mlen 0 rlen 0 { align1 WE_all 1N $3 };
sync bar(1)                     null<0,1,0>UB                   { align1 WE_all 1N };
send(8)         g25UD           g22UD           nullUD          0x02106efe      0x00000000
                            dp data 1 MsgDesc: (load, shared, vector, 1 x d32) mlen 1 ex_mlen 0 rlen 1 { align1 1Q $4 };
add(8)          g26<1>F         g25<8,8,1>F     0x42c80000F /* 100F */ { align1 1Q $4.dst };
send(8)         nullUD          g19UD           g26UD           0x04066efd      0x00000040
                            dp data 1 MsgDesc: (store, global, vector, 1 x d32) mlen 2 ex_mlen 1 rlen 0 { align1 1Q @1 $5 };
send(8)         nullUD          g127UD          nullUD          0x02000000      0x00000000
                            thread_spawner MsgDesc: (end) mlen 1 ex_mlen 0 rlen 0 { align1 WE_all 1Q @1 EOT };

#endif /* END KERNEL ASSEMBLY */
static const uint32_t gfx12_clc_shade_code[] = {
    0x80000166, 0x80018220, 0x02008000, 0x00000480,
    0x80000101, 0x00000000, 0x00000000, 0x00000000,
    0x80030061, 0x05054010, 0x00000000, 0x76543210,
    0x80030061, 0x06054220, 0x00000000, 0x00000000,
    0x80000065, 0x06458220, 0x02000044, 0x7f000000,
    0x22040061, 0x0011017f, 0x0003045b, 0x07048968,
    0x06010505, 0x000803c4, 0x80000061, 0x01050160,
    0x00000164, 0x00000000, 0x62010061, 0x00110367,
    0x80000061, 0x01454220, 0x00000000, 0x40400000,
    0x80030061, 0x7f050220, 0x00460005, 0x00000000,
    0x8000a038, 0x01650aa0, 0x10000404, 0x00000000,
    0x61080061, 0x00100706, 0x8000205b, 0x01848660,
    0x06010384, 0x00040104, 0x80000041, 0x01a58aa0,
    0x0a000164, 0x3f000000, 0x0003015b, 0x090402a0,
    0x0a0a01a4, 0x01640805, 0x00030161, 0x0a050a20,
    0x00460905, 0x00000000, 0x00030141, 0x0b050660,
    0x01460a05, 0x00000104, 0xa10c0140, 0x0b200702,
    0x00030161, 0x0d0501a0, 0x00560c06, 0x00000000,
    0x00030069, 0x0e058120, 0x02560c06, 0x00000002,
    0x00030061, 0x0f050160, 0x00560c06, 0x00000000,
    0x21100340, 0x0d010270, 0xa1110340, 0x03100e0a,
    0x00030364, 0x12050220, 0x00460f05, 0x00000000,
    0x00030040, 0x13060660, 0x06000204, 0x00460e05,
    0x0003045b, 0x150402a0, 0x0a0a0124, 0x01441005,
    0x0003035b, 0x16048660, 0x0e090184, 0x00041205,
    0x00030370, 0x17050260, 0x52441306, 0x00000204,
    0x0003b131, 0x00000000, 0xcdfc110c, 0x009a150c,
    0x80000001, 0x00000000, 0x30000000, 0x00000000,
    0x80004231, 0x180c0000, 0xa1fc000c, 0x02780000,
    0x00030140, 0x13260660, 0x06000224, 0x02461705,
    0x80002261, 0x00010220, 0x00001804, 0x00000000,
    0x80004331, 0x00000000, 0x3008060c, 0x00000000,
    0x80000001, 0x00000000, 0xe0000000, 0x00000000,
    0x00034431, 0x190c0000, 0xcdfc160c, 0x001a0000,
    0x00032440, 0x1a058aa0, 0x0a461905, 0x42c80000,
    0x00039531, 0x00000000, 0xcdfa1314, 0x019a1a0c,
    0x80030131, 0x00000004, 0x70007f0c, 0x00000000,
};
static const struct brw_kernel gfx12_clc_shade = {
   .prog_data = {
      .base.nr_params = 23,
      .base.stage = MESA_SHADER_COMPUTE,
      .base.curb_read_length = 3,
      .base.total_scratch = 0,
      .base.total_shared = 0,
      .base.program_size = 592,
      .base.const_data_size = 0,
      .base.const_data_offset = 0,
      .base.num_relocs = 0,
      .base.relocs = gfx12_clc_shade_relocs,
      .base.uses_atomic_load_store = false,
      .local_size = { 0, 0, 0 },
      .prog_offset = { 0, 0, 0 },
      .prog_mask = 1,
      .prog_spilled = 0,
      .uses_barrier = true,
      .uses_num_work_groups = false,
      .push.per_thread.dwords = 7,
      .push.per_thread.regs = 1,
      .push.per_thread.size = 32,
      .push.cross_thread.dwords = 16,
      .push.cross_thread.regs = 2,
      .push.cross_thread.size = 64,
   },
   .args_size = 56,
   .arg_count = 3,
   .args = gfx12_clc_shade_args,
   .code = gfx12_clc_shade_code,
};
const char *gfx12_clc_shade_sha1 = "c4781754362ad23d8ab175ae8aba92b086ad453d";
