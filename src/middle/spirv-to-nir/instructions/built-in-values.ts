/** The built-in variables of kernels, as Mesa's system values. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import type { IntrinsicOp } from '../../../nir/intrinsics.ts';
import { BuiltIn } from '../../../spirv/enums.ts';
import { enumName } from '../../../spirv/grammar.ts';
import type { FunctionContext } from '../function-context.ts';
import { componentOf, type SpirvType } from '../types.ts';

export const systemValue = (b: Builder, op: IntrinsicOp, bitSize = 32): Instr =>
  b.intrinsic(op, [], undefined, bitSize);

export const systemVector = (b: Builder, op: IntrinsicOp, bitSize = 32): Instr[] =>
  b.channels(b.intrinsic(op, [], undefined, bitSize, 3));

export const workItemsInGroup = (b: Builder): Instr =>
  systemVector(b, 'load_workgroup_size').reduce((product, size) => b.alu('imul', product, size));

/** The last sub-group of a work-group may be smaller than the SIMD width. */
export function workItemsInSubGroup(b: Builder): Instr {
  const width = systemValue(b, 'load_subgroup_size');
  const before = b.alu('imul', systemValue(b, 'load_subgroup_id'), width);
  return b.alu('umin', width, b.alu('isub', workItemsInGroup(b), before));
}

/** A bit for each lane that a sub-group can have. */
export const allLanes = (b: Builder): Instr => b.alu('ushr', -1, b.alu('ineg', systemValue(b, 'load_subgroup_size')));

/** `bits`, shifted so that its bit 0 is this lane's. */
export const fromThisLane = (b: Builder, bits: number): Instr =>
  b.alu('ishl', bits, systemValue(b, 'load_subgroup_invocation'));

/** A set of lanes as OpenCL's `uint4`. */
export const laneSet = (b: Builder, bits: Instr): Instr[] => [bits, b.int(0), b.int(0), b.int(0)];

function globalSize(b: Builder): Instr[] {
  const sizes = systemVector(b, 'load_workgroup_size');
  return systemVector(b, 'load_num_workgroups').map((count, i) => b.alu('imul', b.u2u(count, 64), b.u2u(sizes[i], 64)));
}

const VALUES: Record<number, (b: Builder) => Instr[]> = {
  [BuiltIn.WorkDim]: (b) => [systemValue(b, 'load_work_dim')],
  [BuiltIn.NumWorkgroups]: (b) => systemVector(b, 'load_num_workgroups'),
  [BuiltIn.WorkgroupSize]: (b) => systemVector(b, 'load_workgroup_size'),
  [BuiltIn.EnqueuedWorkgroupSize]: (b) => systemVector(b, 'load_workgroup_size'),
  [BuiltIn.WorkgroupId]: (b) => systemVector(b, 'load_workgroup_id'),
  [BuiltIn.LocalInvocationId]: (b) => systemVector(b, 'load_local_invocation_id'),
  [BuiltIn.LocalInvocationIndex]: (b) => [systemValue(b, 'load_local_invocation_index')],
  [BuiltIn.GlobalInvocationId]: (b) => systemVector(b, 'load_global_invocation_id', 64),
  [BuiltIn.GlobalLinearId]: (b) => [systemValue(b, 'load_global_invocation_index', 64)],
  [BuiltIn.GlobalOffset]: (b) => systemVector(b, 'load_base_global_invocation_id'),
  [BuiltIn.GlobalSize]: globalSize,
  [BuiltIn.SubgroupSize]: (b) => [workItemsInSubGroup(b)],
  [BuiltIn.SubgroupMaxSize]: (b) => [systemValue(b, 'load_subgroup_size')],
  [BuiltIn.NumSubgroups]: (b) => [systemValue(b, 'load_num_subgroups')],
  [BuiltIn.NumEnqueuedSubgroups]: (b) => [systemValue(b, 'load_num_subgroups')],
  [BuiltIn.SubgroupId]: (b) => [systemValue(b, 'load_subgroup_id')],
  [BuiltIn.SubgroupLocalInvocationId]: (b) => [systemValue(b, 'load_subgroup_invocation')],
  [BuiltIn.SubgroupEqMask]: (b) => laneSet(b, fromThisLane(b, 1)),
  [BuiltIn.SubgroupGeMask]: (b) => laneSet(b, b.alu('iand', fromThisLane(b, -1), allLanes(b))),
  [BuiltIn.SubgroupGtMask]: (b) => laneSet(b, b.alu('iand', fromThisLane(b, -2), allLanes(b))),
  [BuiltIn.SubgroupLeMask]: (b) => laneSet(b, b.alu('inot', fromThisLane(b, -2))),
  [BuiltIn.SubgroupLtMask]: (b) => laneSet(b, b.alu('inot', fromThisLane(b, -1))),
};

const WITH_NARROW_IDS: typeof VALUES = {
  ...VALUES,
  [BuiltIn.GlobalInvocationId]: (b) => systemVector(b, 'load_global_invocation_id'),
  [BuiltIn.GlobalSize]: (b) => systemVector(b, 'load_global_size'),
};

/** These differ where the last groups may be smaller. */
const WITH_RAGGED_GROUPS: typeof VALUES = {
  ...WITH_NARROW_IDS,
  [BuiltIn.EnqueuedWorkgroupSize]: (b) => systemVector(b, 'load_enqueued_workgroup_size'),
  [BuiltIn.NumEnqueuedSubgroups]: (b) => {
    const width = systemValue(b, 'load_subgroup_size');
    const items = systemVector(b, 'load_enqueued_workgroup_size').reduce((product, size) =>
      b.alu('imul', product, size),
    );
    return [b.alu('udiv', b.alu('iadd', items, b.alu('iadd', width, -1)), width)];
  },
};

export function builtInValue(context: FunctionContext, builtIn: number, type: SpirvType): Instr[] {
  const { b } = context;
  if (!VALUES[builtIn]) throw context.unsupported(`the built-in variable ${enumName('BuiltIn', builtIn)}`);
  context.expect(componentOf(type).kind === 'int');
  const { allowsRaggedGroups, hasNarrowIds } = context.module.shader.info;
  const table = allowsRaggedGroups ? WITH_RAGGED_GROUPS : hasNarrowIds ? WITH_NARROW_IDS : VALUES;
  const values = table[builtIn](b).map((value) => b.u2u(value, type.bitSize));
  return context.checkShape(values, type);
}
