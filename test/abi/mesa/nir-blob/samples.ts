import { ALU_OPS } from '../../../../src/nir/alu-ops.ts';

const everyAluOp = [...ALU_OPS].map(([op, { result, srcs }], i) => {
  const source = op.match(/^(?:[iu]2[iu]|f2f)32/) ? 64 : 32;
  const operands = srcs.map(({ bitSize }) => `%v${bitSize || source}`);
  return `%${i} = ${op}.${result.bitSize || 32} ${operands.join(', ')}`;
});

/** NIR as text, which between them use every form of instruction. */
export const SAMPLES = {
  'control flow': `info workgroupSize 8 2 1
    info subgroupSize 16
    info argsSize 24
    info sharedSize 70000
    info scratchSize 12
    kernel sum() {
      %n = load_kernel_input.32 0 (base=300, alignMul=4)
      loop {
        %i = phi.32 0, %next
        %sum = phi.32 undef, %kept
        %done = uge.1 %i, %n
        if %done {
          break
        }
        %odd = ieq.1 %i, 1
        if %odd {
          %more = fadd.32 %sum, 1.5
          %big = flt.1 100.0, %more
          if %big {
            break
          }
        } else {
          %less = fmul.32 %sum, 0.1 (contract)
        }
        %kept = phi.32 %more, %less
        %next = iadd.32 %i, 1 (noSignedWrap, noUnsignedWrap)
      }
      %result = phi.32 %sum, %more
      store_shared %result, 0 (alignMul=4)
    }`,

  'ALU operations': `%v32 = load_subgroup_id.32
    %v1 = ieq.1 %v32, 0
    %v8 = u2u8.8 %v32
    %v16 = u2u16.16 %v32
    %v64 = u2u64.64 %v32
    ${everyAluOp.join('\n')}
    ${['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `%${name} = iadd.32 %v32, 7`).join('\n')}`,

  'constants and vectors': `%a = vec.64x8 -1, 262143, 262144, -262144, -262145, 0x3ff0000000000000, 0x123456789abcdef0, 0x80000000
    %b = vec.32x4 -1, 0x80000000, 0x3f800000, 0x12345678
    %c = vec.16x3 -1, 0x7fff, undef
    %d = vec.8x2 -1, 1
    %e = load_shared.8x16 0 (alignMul=16)
    %f = mov.8 %e (component=13)
    %g = load_shared.32x4 0 (alignMul=16, alignOffset=4)
    %h = mov.32 %g (component=3)`,

  intrinsics: `%id = load_global_invocation_id.64x3
    %at = mov.64 %id
    %lane = load_subgroup_invocation.32
    %a = load_global.32x2 %at (access=4, alignMul=131072, alignOffset=8)
    store_global %a, %at (access=1, alignMul=8)
    store_scratch %a, %lane (alignMul=4)
    %b = global_atomic.32 %at, %lane (atomicOp=umax)
    %c = shared_atomic_swap.32 %lane, %b, 1 (atomicOp=cmpxchg)
    barrier (executionScope=4, memoryScope=6, memorySemantics=3, memoryModes=mem_shared|mem_global)
    %d = reduce.32 %c (reductionOp=imin)
    %e = shuffle_xor.32 %d, 1
    %f = load_global_block_intel.32x8 %at (alignMul=16)
    store_shared_block_intel %f, 0 (alignMul=16)
    %g = load_constant_base_ptr.64`,

  'a library': `var tile mem_shared 40000 16
    function first(64, 32x3) {
      var t function_temp 16 16
      %out = load_param.64
      %v = load_param.32x3 (paramIdx=1)
      %t = deref_var.64 (variable=t)
      store_deref %t, %v (mode=function_temp, alignMul=4)
      call %t (callee=second)
      call %v, %out (callee=elsewhere)
      memcpy_deref %out, %t, 12:64 (mode=mem_generic, alignMul=2, srcMode=function_temp, srcAlignMul=1)
    }
    function second(64) {
      %p = load_param.64
      %tile = deref_var.64 (variable=tile)
      %a = deref_atomic.32 %tile, 1 (mode=mem_shared, alignMul=4, atomicOp=iadd)
      %b = deref_mode_is.1 %p (mode=mem_global)
      %c = load_deref.16x2 %p (mode=mem_constant, alignMul=4)
    }`,
};
