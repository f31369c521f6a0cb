/** What the work-items of a sub-group or a work-group do together. */

import { Capability, GroupOperation, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { I1, scalarOf, type Type, vectorType } from '../../llvm/types.ts';
import { compareWith, resize } from '../arithmetic.ts';
import { compose } from '../composites.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';
import { type Builtin, type BuiltinCall, type BuiltinTable, idsOf, tableOf } from './builtin-call.ts';

export const OPERATIONS: Record<string, number> = {
  reduce: GroupOperation.Reduce,
  scan_inclusive: GroupOperation.InclusiveScan,
  scan_exclusive: GroupOperation.ExclusiveScan,
};

const COMBINERS: Record<string, Record<BuiltinCall['kind'], number>> = {
  add: { signed: Op.GroupIAdd, unsigned: Op.GroupIAdd, float: Op.GroupFAdd },
  min: { signed: Op.GroupSMin, unsigned: Op.GroupUMin, float: Op.GroupFMin },
  max: { signed: Op.GroupSMax, unsigned: Op.GroupUMax, float: Op.GroupFMax },
};

export const truthOf = (e: Emitter, value: Val): number =>
  (value.type.key === I1.key ? value : compareWith(e, 'ne', value, 0)).ids[0];

/** The functions that exist for both kinds of group. */
function collectives(prefix: string, scope: number): BuiltinTable {
  const collective = (e: Emitter, opcode: number, type: Type, ...operands: number[]) => {
    e.module.require(Capability.Groups);
    return e.value(opcode, type, e.u32(scope), ...operands);
  };
  const vote =
    (opcode: number): Builtin =>
    ({ e, args, type }) =>
      resize(e, collective(e, opcode, I1, truthOf(e, args[0])), type);

  const table: BuiltinTable = {
    [`${prefix}_all`]: vote(Op.GroupAll),
    [`${prefix}_any`]: vote(Op.GroupAny),
    [`${prefix}_broadcast`]: ({ e, args: [value, ...ids], type }) => {
      const localId = ids.length > 1 ? compose(e, vectorType(ids[0].type, ids.length), ids) : ids[0];
      return collective(e, Op.GroupBroadcast, type, value.ids[0], localId.ids[0]);
    },
  };
  for (const [operationName, operation] of Object.entries(OPERATIONS)) {
    for (const [combinerName, opcodes] of Object.entries(COMBINERS)) {
      table[`${prefix}_${operationName}_${combinerName}`] = ({ e, args, type, kind }) =>
        collective(e, opcodes[kind], type, operation, args[0].ids[0]);
    }
  }
  return table;
}

const INTEL_SHUFFLES = {
  intel_sub_group_shuffle: Op.SubgroupShuffleINTEL,
  intel_sub_group_shuffle_xor: Op.SubgroupShuffleXorINTEL,
  intel_sub_group_shuffle_up: Op.SubgroupShuffleUpINTEL,
  intel_sub_group_shuffle_down: Op.SubgroupShuffleDownINTEL,
};

function requireIntel(e: Emitter, capability: number): void {
  e.module.requireExtension('SPV_INTEL_subgroups');
  e.module.require(capability);
}

const blockRead: Builtin = ({ e, args: [pointer], type }) => {
  requireIntel(e, Capability.SubgroupBufferBlockIOINTEL);
  return e.value(Op.SubgroupBlockReadINTEL, type, e.pointer(pointer, scalarOf(type)));
};

const blockWrite: Builtin = ({ e, args: [pointer, value] }) => {
  requireIntel(e, Capability.SubgroupBufferBlockIOINTEL);
  e.statement(Op.SubgroupBlockWriteINTEL, [e.pointer(pointer, scalarOf(value.type)), value.ids[0]]);
  return undefined;
};

const BLOCK_SUFFIXES = ['', '_ui', '_us', '_uc', '_ul'].flatMap((type) =>
  ['', 2, 4, 8, 16].map((length) => `${type}${length}`),
);

export const GROUP_FUNCTIONS: BuiltinTable = {
  ...collectives('work_group', Scope.Workgroup),
  ...collectives('sub_group', Scope.Subgroup),
  ...collectives('intel_sub_group', Scope.Subgroup),
  ...tableOf(INTEL_SHUFFLES, (opcode) => ({ e, args, type }) => {
    requireIntel(e, Capability.SubgroupShuffleINTEL);
    return e.value(opcode, type, ...idsOf(args));
  }),
  ...Object.fromEntries(BLOCK_SUFFIXES.map((suffix) => [`intel_sub_group_block_read${suffix}`, blockRead])),
  ...Object.fromEntries(BLOCK_SUFFIXES.map((suffix) => [`intel_sub_group_block_write${suffix}`, blockWrite])),
};
