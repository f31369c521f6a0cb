#if !defined(BRW_KERNEL_H) && !defined(CLC_KERNEL_TYPES)
#define CLC_KERNEL_TYPES

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MESA_SHADER_COMPUTE = 5 };

enum brw_shader_reloc_type { BRW_SHADER_RELOC_TYPE_U32, BRW_SHADER_RELOC_TYPE_MOV_IMM };

/* Ids 0 and 1 are the low and high half of the constant data's address. */
struct brw_shader_reloc {
   uint32_t id;
   enum brw_shader_reloc_type type;
   uint32_t offset, delta;
};

/* Offsets count from the first argument, which is 32 bytes into the push data. */
struct brw_kernel_arg_desc {
   uint16_t offset, size;
};

struct brw_push_const_block {
   unsigned dwords, regs, size;
};

struct brw_cs_prog_data {
   struct {
      unsigned nr_params, stage, curb_read_length, total_scratch, total_shared;
      unsigned program_size, const_data_size, const_data_offset, num_relocs;
      const struct brw_shader_reloc *relocs;
      bool uses_atomic_load_store;
   } base;
   unsigned local_size[3], prog_offset[3], prog_mask, prog_spilled;
   bool uses_barrier, uses_num_work_groups;
   struct {
      struct brw_push_const_block cross_thread, per_thread;
   } push;
};

struct brw_kernel {
   struct brw_cs_prog_data prog_data;
   uint16_t args_size, arg_count;
   const struct brw_kernel_arg_desc *args;
   const void *code;
};

#endif

static const struct brw_shader_reloc plain_relocs[] = {
   {0}, /* Unused: ISO C has no empty arrays. */
};
static const struct brw_kernel_arg_desc plain_args[] = {
   { 0, 8 },
   { 16, 17 },
   { 48, 8 },
};

#if 0  /* BEGIN KERNEL ASSEMBLY */

or(1)           cr0<1>UD        cr0<0,1,0>UD    0x00000480UD    { align1 WE_all 1N A@1 };
sync nop(1)                     null<0,1,0>UB                   { align1 WE_all 1N A@1 };
and(1)          g1<1>UD         g0<0,1,0>UD     0xffffffc0UD    { align1 WE_all 1N };
send(1)         g2UD            g1UD            nullUD          0x0220d500      0x00000000
                            ugm MsgDesc: (load, state, block, 16 x d32) mlen 1 ex_mlen 0 rlen 2 { align1 WE_all 1N @1 $0 };
add(1)          g4<1>UD         g1<0,1,0>UD     0x00000040UD    { align1 WE_all 1N compacted };
send(1)         g5UD            g4UD            nullUD          0x0210c500      0x00000000
                            ugm MsgDesc: (load, state, block, 8 x d32) mlen 1 ex_mlen 0 rlen 1 { align1 WE_all 1N @1 $1 };
mov(8)          g6<1>UW         0x76543210UV                    { align1 WE_all 1Q };
mov(8)          g7<1>UD         0x00000000UD                    { align1 WE_all 1Q };
mov(2)          g7.10<1>UB      g0.11<0,1,0>UB                  { align1 WE_all 1N };
mov(1)          g1<1>F          g2.6<0,1,0>UW                   { align1 WE_all 1N $0.dst compacted };
mov(1)          g1.1<1>UD       g0.8<0,1,0>UB                   { align1 WE_all 1N F@1 };
mov(1)          g1.2<1>D        g2.6<0,1,0>UW                   { align1 WE_all 1N };
mov(1)          g1.3<1>F        g5<0,1,0>UB                     { align1 WE_all 1N @1 $1.dst compacted };
mov(1)          g1.4<1>UD       0x40400000UD                    { align1 WE_all 1N F@1 };
mov(8)          g127<1>UD       g0<8,8,1>UD                     { align1 WE_all 1Q };
sync nop(1)                     null<0,1,0>UB                   { align1 WE_all 1N I@2 };
math inv(1)     g1<1>F          g1<0,1,0>F                      { align1 WE_all 1N $2 };
mad(8)          g8<1>D          g6<8,8,1>UW     g1.1<0,1,0>D    0x0008UW { align1 1Q $2.dst };
mad(1)          g1.1<1>D        g5.4<0,1,0>D    g1.2<0,1,0>D    0x0004UW { align1 WE_all 1N };
mov(8)          g9<1>F          g8<8,8,1>UD                     { align1 1Q I@2 compacted };
mul(1)          g1.5<1>F        g1<0,1,0>F      0x3f000000F /* 0.5F */ { align1 WE_all 1N I@1 compacted };
mad(8)          g10<1>F         g1.5<0,1,0>F    g9<8,8,1>F      g1<0,1,0>F { align1 1Q F@1 };
mov(8)          g11<1>UD        g10<8,8,1>F                     { align1 1Q F@1 };
mul(8)          g12<1>D         g11<8,8,1>D     g1.4<0,1,0>UW   { align1 1Q I@1 };
add(8)          g13<1>D         g8<8,8,1>D      -g12<8,8,1>D    { align1 1Q I@1 compacted };
mov(8)          g14<1>F         g13<16,8,2>UW                   { align1 1Q I@1 };
shl(8)          g15<1>UD        g13<16,8,2>UW   0x00000002UD    { align1 1Q };
mov(8)          g16<1>D         g13<16,8,2>UW                   { align1 1Q };
add(8)          g17<1>F         g3.5<0,1,0>F    g14<8,8,1>F     { align1 1Q F@1 compacted };
add(8)          g18<1>D         g15<8,8,1>D     g5.4<0,1,0>D    { align1 1Q I@2 compacted };
not(8)          g19<1>UD        g16<8,8,1>UD                    { align1 1Q I@2 };
add(8)          g20<2>D         g3<0,1,0>D      g15<8,8,1>D     { align1 1Q };
mad(8)          g22<1>F         g1.3<0,1,0>F    g17<8,8,1>F     g1.4<0,1,0>F { align1 1Q F@1 };
mad(8)          g23<1>D         g1.1<0,1,0>D    g19<8,8,1>D     0x0004UW { align1 1Q I@2 };
cmp.l.f0.0(8)   g24<1>D         g20<8,4,2>UD    g3<0,1,0>UD     { align1 1Q I@2 };
send(8)         nullUD          g18UD           g22UD           0x02001506      0x00000040
                            slm MsgDesc: (store, shared, vector, 1 x d32) mlen 1 ex_mlen 1 rlen 0 { align1 1Q @1 $3 };
sync allwr(1)                   null<0,1,0>UB                   { align1 WE_all 1N };
send(1)         g25UD           g0UD            nullUD          0x0210011f      0x00000000
                            slm MsgDesc: (fence, shared) mlen 1 ex_mlen 0 rlen 1 { align1 WE_all 1N $4 };
add(8)          g20.1<2>D       g3.1<0,1,0>D    -g24<8,8,1>D    { align1 1Q I@1 };
mov(1)          null<1>UD       g25<0,1,0>UD                    { align1 WE_all 1N $4.dst };
send(1)         nullUD          g7UD            nullUD          0x02000004      0x00000000
                            gateway MsgDesc: (barrier) mlen 1 ex_mlen 0 rlen 0 { align1 WE_all 1N $5 };
sync bar(1)                     null<0,1,0>UB                   { align1 WE_all 1N };
send(8)         g26UD           g23UD           nullUD          0x02101502      0x00000000
                            slm MsgDesc: (load, shared, vector, 1 x d32) mlen 1 ex_mlen 0 rlen 1 { align1 1Q $6 };
add(8)          g27<1>F         g26<8,8,1>F     0x42c80000F /* 100F */ { align1 1Q $6.dst };
send(8)         nullUD          g20UD           g27UD           0x04001586      0x00000040
                            ugm MsgDesc: (store, global, vector, 1 x d32) mlen 2 ex_mlen 1 rlen 0 { align1 1Q @1 $7 };
send(8)         nullUD          g127UD          nullUD          0x02000000      0x00000000
                            gateway MsgDesc: (end) mlen 1 ex_mlen 0 rlen 0 { align1 WE_all 1Q A@1 EOT };

#endif /* END KERNEL ASSEMBLY */
static const uint32_t plain_code[] = {
    0x80000966, 0x80018220, 0x02008000, 0x00000480,
    0x80000901, 0x00000000, 0x00000000, 0x00000000,
    0x80000065, 0x01058220, 0x02000004, 0xffffffc0,
    0x80009031, 0x02140000, 0xfa00010c, 0x00340000,
    0xe2040040, 0x04010103, 0x80009131, 0x050c0000,
    0xfa00040c, 0x00300000, 0x80030061, 0x06054010,
    0x00000000, 0x76543210, 0x80030061, 0x07054220,
    0x00000000, 0x00000000, 0x80010061, 0x07550000,
    0x0000005c, 0x00000000, 0x22012061, 0x0011027f,
    0x80001161, 0x01250020, 0x00000044, 0x00000000,
    0x80000061, 0x01450160, 0x00000264, 0x00000000,
    0x62019161, 0x0011059f, 0x80001161, 0x01854220,
    0x00000000, 0x40400000, 0x80030061, 0x7f050220,
    0x00460005, 0x00000000, 0x80001a01, 0x00000000,
    0x00000000, 0x00000000, 0x80004238, 0x01050aa0,
    0x10000104, 0x00000000, 0x0003225b, 0x08048968,
    0x06010605, 0x00080124, 0x8000005b, 0x01248660,
    0x06010584, 0x00040144, 0x61091a61, 0x00100806,
    0xe2011941, 0x3f0101a8, 0x0003115b, 0x0a0402a0,
    0x0a0a01a4, 0x01040905, 0x00031161, 0x0b050a20,
    0x00460a05, 0x00000000, 0x00031941, 0x0c050660,
    0x01460b05, 0x00000144, 0xa10d1940, 0x0c200802,
    0x00031961, 0x0e0501a0, 0x00560d06, 0x00000000,
    0x00030069, 0x0f058120, 0x02560d06, 0x00000002,
    0x00030061, 0x10050160, 0x00560d06, 0x00000000,
    0x21111140, 0x0e010370, 0xa1121a40, 0x05100f0a,
    0x00031a64, 0x13050220, 0x00461005, 0x00000000,
    0x00030040, 0x14060660, 0x06000304, 0x00460f05,
    0x0003115b, 0x160402a0, 0x0a0a0164, 0x01841105,
    0x00031a5b, 0x17048660, 0x0e090124, 0x00041305,
    0x00031a70, 0x18050260, 0x52441406, 0x00000304,
    0x00039331, 0x00000000, 0xea0c120c, 0x0004160c,
    0x80000001, 0x00000000, 0x30000000, 0x00000000,
    0x80004431, 0x190c0000, 0xe23e000c, 0x00000000,
    0x00031940, 0x14260660, 0x06000324, 0x02461805,
    0x80002461, 0x00010220, 0x00001904, 0x00000000,
    0x80004531, 0x00000000, 0x3008070c, 0x00000000,
    0x80000001, 0x00000000, 0xe0000000, 0x00000000,
    0x00034631, 0x1a0c0000, 0xea04170c, 0x00040000,
    0x00032640, 0x1b058aa0, 0x0a461a05, 0x42c80000,
    0x00039731, 0x00000000, 0xfb0c1414, 0x00041b0c,
    0x80030931, 0x00000004, 0x30007f0c, 0x00000000,
};
static const struct brw_kernel plain = {
   .prog_data = {
      .base.nr_params = 22,
      .base.stage = MESA_SHADER_COMPUTE,
      .base.curb_read_length = 3,
      .base.total_scratch = 0,
      .base.total_shared = 0,
      .base.program_size = 672,
      .base.const_data_size = 0,
      .base.const_data_offset = 0,
      .base.num_relocs = 0,
      .base.relocs = plain_relocs,
      .base.uses_atomic_load_store = false,
      .local_size = { 0, 0, 0 },
      .prog_offset = { 0, 0, 0 },
      .prog_mask = 1,
      .prog_spilled = 0,
      .uses_barrier = true,
      .uses_num_work_groups = false,
      .push.per_thread.dwords = 0,
      .push.per_thread.regs = 0,
      .push.per_thread.size = 0,
      .push.cross_thread.dwords = 22,
      .push.cross_thread.regs = 3,
      .push.cross_thread.size = 96,
   },
   .args_size = 56,
   .arg_count = 3,
   .args = plain_args,
   .code = plain_code,
};
static const char plain_sha1[] = "dcae764067c019e37b367ab1eb63a824513d1c2e";
