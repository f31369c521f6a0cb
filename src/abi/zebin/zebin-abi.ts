/** The ABI of Intel's runtimes, as the compiler sees it: the kernel says what it wants in its payload, and where. */

import type { Cursor } from '../../backend/ir/builder.ts';
import type { Operand } from '../../backend/ir/ir.ts';
import type {
  InputReads,
  InputRegisters,
  LaunchAbi,
  RaggedValue,
  SystemValue,
  ThreadSetup,
} from '../../backend/launch-abi.ts';
import { loadPayload } from '../../backend/lower/load-payload.ts';
import { constantIdSize } from '../../backend/lower/work-item-ids.ts';
import { threadIndexInHeader } from '../../backend/select/payload-registers.ts';
import type { Target } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import { POINTER_TAG } from '../../kernel/abi.ts';
import type { KernelArg } from '../../kernel/kernel.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import type { Shader, ShaderInfo } from '../../nir/shader.ts';
import { hasInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';
import { BoundBuffers } from './bound-buffers.ts';
import { CrossThreadData } from './cross-thread-data.ts';
import { localAlignment } from './describe-arguments.ts';
import { describeBindings } from './describe-images.ts';
import { lowerImages } from './lower/lower-images.ts';
import { lowerPrintf } from './lower/lower-printf.ts';
import { lowerProgramVariables } from './lower/lower-program-variables.ts';
import type { RuntimeValue } from './lower/runtime-value.ts';
import { type Arrival, receivePayload } from './receive-payload.ts';
import type { ZebinPayload } from './write-ze-info.ts';
import type { ZePayloadArgument, ZeSizeArgType } from './ze-info.ts';

const SYSTEM_VALUES: Record<SystemValue | RaggedValue, { type: ZeSizeArgType; axes: number }> = {
  groupCount: { type: 'group_count', axes: 3 },
  localSize: { type: 'local_size', axes: 3 },
  enqueuedLocalSize: { type: 'enqueued_local_size', axes: 3 },
  globalSize: { type: 'global_size', axes: 3 },
  globalOffset: { type: 'global_id_offset', axes: 3 },
  workDim: { type: 'work_dimensions', axes: 1 },
};

const X_FASTEST = [0, 1, 2];

/** Whether the kernel can tell which work-items share a thread. */
function seesSubgroups({ entry }: Shader): boolean {
  return hasInstr(
    entry!.body,
    ({ op, info }) => info.behaviour === 'convergent' || op === 'load_subgroup_id' || op === 'load_subgroup_invocation',
  );
}

/**
 * The runtime may tile the ids of a kernel that has images and no buffers, and lays such ids out for registers of 32
 * bytes whatever the GPU's size (`generateLocalIDsWithLayoutForImages`, in 26.27).
 */
function mayGetWrongIds(args: readonly KernelArg[], { grfBytes }: Target): boolean {
  const inMemory = args.filter(({ addressSpace }) => addressSpace === 'global' || addressSpace === 'constant');
  return grfBytes > 32 && inMemory.length > 0 && inMemory.every(({ image }) => image);
}

class ZebinThreads implements ThreadSetup<ZebinPayload> {
  readonly target: Target;
  readonly simd: SimdWidth;
  readonly givesLocalIds: boolean;
  readonly givesThreadIndex: boolean;
  readonly mayTileLocalIds: boolean;
  readonly buffers: BoundBuffers | undefined;
  private readonly info: ShaderInfo;
  private readonly args: readonly KernelArg[];
  private readonly requiredSimd: number;
  private readonly fencesImages: boolean;
  private readonly usesMatrixUnit: boolean;
  private readonly data: CrossThreadData;
  private settled: { entries: ZePayloadArgument[]; arrival: Arrival } | undefined;

  constructor(shader: Shader, args: readonly KernelArg[], target: Target, simd: SimdWidth) {
    const { info } = shader;
    this.target = target;
    this.simd = simd;
    this.info = info;
    this.args = args;
    this.requiredSimd = info.subgroupSize;
    this.fencesImages = hasInstr(shader.entry!.body, ({ op }) => op === 'image_fence');
    this.usesMatrixUnit = hasInstr(shader.entry!.body, ({ op }) => op === 'dpas_intel');
    this.data = new CrossThreadData(args);
    // A GPU that adds offsets to 64-bit addresses for free gains little from surfaces, and Intel uses none there.
    this.buffers = target.port.hasAddressOffsets ? undefined : new BoundBuffers(args, this.data, info.images.length);
    this.givesThreadIndex = !target.pushesRegisters;
    this.mayTileLocalIds = target.pushesRegisters && info.images.length > 0;
    // Sub-groups are promised in the order of the linear id, and only ids that we derive are sure to keep to that.
    // Where the thread's index is given, deriving them from a constant size is also cheaper than asking.
    this.givesLocalIds = this.givesThreadIndex
      ? constantIdSize(info)[0] === 0 && !seesSubgroups(shader) && !mayGetWrongIds(args, target)
      : !this.mayTileLocalIds || !seesSubgroups(shader);
  }

  /** The kernel's own shared memory, up to where any `local` argument may start. */
  private get ownSharedBytes(): number {
    const locals = this.args.filter(({ addressSpace }) => addressSpace === 'local');
    return alignUp(this.info.sharedSize, Math.max(1, ...locals.map(localAlignment)));
  }

  loadSystemValue(b: Builder, value: SystemValue | RaggedValue, axis: number): Instr {
    const { type, axes } = SYSTEM_VALUES[value];
    return loadPayload(b, this.data.allot({ arg_type: type, size: 4 * axes }, true) + 4 * axis);
  }

  loadRaggedValue(b: Builder, value: RaggedValue, axis: number): Instr {
    return this.loadSystemValue(b, value, axis);
  }

  loadRuntimeValue(b: Builder, item: RuntimeValue, index: number): Instr {
    if (item === 'printf_buffer') return loadPayload(b, this.data.allot({ arg_type: item, size: 8 }) + 4 * index);
    return loadPayload(b, this.data.allot({ arg_type: item, size: 4, arg_index: index }));
  }

  loadArgument(b: Builder, offset: number): Instr {
    const local = this.args.find((arg) => arg.addressSpace === 'local' && arg.offset === (offset & ~7));
    if (!local) return loadPayload(b, offset);
    // The runtime gives a bare offset, and counts it as if the kernel had no shared memory of its own.
    if (offset > local.offset) return b.int(POINTER_TAG.local << 30);
    return b.alu('iadd', loadPayload(b, offset), this.ownSharedBytes);
  }

  startThread(at: Cursor, reads: InputReads): InputRegisters {
    const { entries, dwords, sizeBytes } = this.data.settle(reads.dwords);
    const real = [...dwords.values()].sort((a, b) => a - b);
    const { uniforms, localIds, preamble, arrival } = receivePayload(at, real, sizeBytes, reads.localIdAxes);
    this.settled = { entries, arrival };
    const provisional: Operand[] = [];
    for (const [from, to] of dwords) provisional[from] = uniforms[to];
    return { uniforms: provisional, localIds, preamble, threadIndex: threadIndexInHeader };
  }

  describePayload(preambleBytes: number): ZebinPayload {
    const { entries, arrival } = this.settled!;
    const { requiredSimd, ownSharedBytes } = this;
    const size = this.info.workgroupSize[0] > 0 && [...this.info.workgroupSize];
    const { binding_table_indices, inline_samplers } = describeBindings(this.info);
    const attributes = {
      ...(size && { reqd_work_group_size: size }),
      ...(requiredSimd > 0 && { intel_reqd_sub_group_size: requiredSimd }),
      ...(preambleBytes > 0 && { intel_reqd_workgroup_walk_order: X_FASTEST }),
    };
    return {
      ...(Object.keys(attributes).length > 0 && { user_attributes: attributes }),
      execution_env: {
        simd_size: this.simd,
        grf_count: this.target.grfCount,
        subgroup_independent_forward_progress: true,
        ...(this.usesMatrixUnit && { has_dpas: true }),
        ...(this.fencesImages && { has_fence_for_image_access: true }),
        ...(ownSharedBytes > 0 && { slm_size: ownSharedBytes }),
        ...(size && { required_work_group_size: size }),
        ...(requiredSimd > 0 && { required_sub_group_size: requiredSimd }),
        ...(arrival.inlineBytes > 0 && { inline_data_payload_size: arrival.inlineBytes }),
        ...(preambleBytes > 0 && {
          offset_to_skip_per_thread_data_load: preambleBytes,
          work_group_walk_order_dimensions: X_FASTEST,
        }),
      },
      payload_arguments: [...entries, ...(this.buffers?.payloadArguments ?? [])],
      binding_table_indices: [...binding_table_indices!, ...(this.buffers?.tableEntries ?? [])],
      inline_samplers,
      per_thread_payload_arguments: arrival.idBytes ? [{ arg_type: 'local_id', offset: 0, size: arrival.idBytes }] : [],
    };
  }
}

export const ZEBIN_ABI: LaunchAbi<ZebinPayload> = {
  // `printf` comes first, while its strings are still variables.
  runtimePasses: { lowerPrintf, lowerImages, lowerProgramVariables },
  allowsRaggedGroups: true,
  allowsLargeFile: true,
  // Intel's runtime has only 32 bits for sizes and offsets, and its compiler adds them in 32.
  hasNarrowIds: true,
  setUpThreads: (shader, args, target, simd) => new ZebinThreads(shader, args, target, simd),
};
