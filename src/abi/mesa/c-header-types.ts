/**
 * What a self-contained header has in place of Mesa's `brw_kernel.h`: the fields that headers set, by the same names.
 * Any number of such headers can be included together, also after Mesa's own.
 */
export const SELF_CONTAINED_TYPES = `#if !defined(BRW_KERNEL_H) && !defined(CLC_KERNEL_TYPES)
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
`;
