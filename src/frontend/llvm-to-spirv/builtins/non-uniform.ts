/** The sub-group functions that involve only the active work-items, and so may stand in divergent control flow. */

import { Capability, GroupOperation, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { unsupported } from '../../../support/errors.ts';
import { I1, I32, type Type, vectorType } from '../../llvm/types.ts';
import { resize } from '../arithmetic.ts';
import { extractMember } from '../composites.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';
import { type Builtin, type BuiltinCall, type BuiltinTable, idsOf, tableOf } from './builtin-call.ts';
import { OPERATIONS, truthOf } from './groups.ts';
import { readVariable } from './work-items.ts';

const { GroupNonUniformBallot: BALLOT, GroupNonUniformVote: VOTE } = Capability;

function nonUniform(e: Emitter, capability: number, opcode: number, type: Type, ...operands: number[]): Val {
  e.module.requireVersion(1, 3);
  e.module.require(capability);
  return e.value(opcode, type, e.u32(Scope.Subgroup), ...operands);
}

/** The instruction takes the function's arguments, after any `literals`. */
function plain(capability: number, opcode: number, ...literals: number[]): Builtin {
  return ({ e, args, type }) => nonUniform(e, capability, opcode, type, ...literals, ...idsOf(args));
}

/** SPIR-V has a boolean result where OpenCL C has an `int`. */
function asking(builtin: Builtin): Builtin {
  return (call) => resize(call.e, builtin({ ...call, type: I1 })!, call.type);
}

/** The same for the first argument. */
function ofPredicate(builtin: Builtin): Builtin {
  return (call) => builtin({ ...call, args: call.args.with(0, { type: I1, ids: [truthOf(call.e, call.args[0])] }) });
}

/** The last argument is the size of a cluster. */
function clustered(builtin: Builtin): Builtin {
  return (call) => {
    if (!Number.isInteger(Math.log2(call.e.known(call.args.at(-1)!) ?? 0)))
      throw unsupported(`${call.name} with a cluster size that is not a constant power of two`);
    return builtin(call);
  };
}

const ofAnyKind = (integer: number, float = integer) => ({ signed: integer, unsigned: integer, float });

const COMBINERS: Record<string, Record<BuiltinCall['kind'], number>> = {
  add: ofAnyKind(Op.GroupNonUniformIAdd, Op.GroupNonUniformFAdd),
  mul: ofAnyKind(Op.GroupNonUniformIMul, Op.GroupNonUniformFMul),
  min: { signed: Op.GroupNonUniformSMin, unsigned: Op.GroupNonUniformUMin, float: Op.GroupNonUniformFMin },
  max: { signed: Op.GroupNonUniformSMax, unsigned: Op.GroupNonUniformUMax, float: Op.GroupNonUniformFMax },
  and: ofAnyKind(Op.GroupNonUniformBitwiseAnd),
  or: ofAnyKind(Op.GroupNonUniformBitwiseOr),
  xor: ofAnyKind(Op.GroupNonUniformBitwiseXor),
  logical_and: ofAnyKind(Op.GroupNonUniformLogicalAnd),
  logical_or: ofAnyKind(Op.GroupNonUniformLogicalOr),
  logical_xor: ofAnyKind(Op.GroupNonUniformLogicalXor),
};

function combinations(prefix: string, capability: number, operation: number): [string, Builtin][] {
  return Object.entries(COMBINERS).map(([name, opcodes]) => {
    const combine: Builtin = (call) => plain(capability, opcodes[call.kind], operation)(call);
    return [`${prefix}_${name}`, name.startsWith('logical') ? asking(ofPredicate(combine)) : combine];
  });
}

const ballot = ofPredicate(plain(BALLOT, Op.GroupNonUniformBallot));

const rotate: Builtin = (call) => {
  call.e.module.requireExtension('SPV_KHR_subgroup_rotate');
  return plain(Capability.GroupNonUniformRotateKHR, Op.GroupNonUniformRotateKHR)(call);
};

/** Before SPIR-V 1.5 a broadcast needs a constant lane, and a shuffle does the same for any other. */
const broadcast: Builtin = (call) =>
  call.e.known(call.args[1]) === undefined
    ? plain(Capability.GroupNonUniformShuffle, Op.GroupNonUniformShuffle)(call)
    : plain(BALLOT, Op.GroupNonUniformBroadcast)(call);

const MASKS = {
  get_sub_group_eq_mask: 'SubgroupEqMask',
  get_sub_group_ge_mask: 'SubgroupGeMask',
  get_sub_group_gt_mask: 'SubgroupGtMask',
  get_sub_group_le_mask: 'SubgroupLeMask',
  get_sub_group_lt_mask: 'SubgroupLtMask',
} as const;

export const NON_UNIFORM_FUNCTIONS: BuiltinTable = {
  sub_group_elect: asking(plain(Capability.GroupNonUniform, Op.GroupNonUniformElect)),
  sub_group_non_uniform_all: asking(ofPredicate(plain(VOTE, Op.GroupNonUniformAll))),
  sub_group_non_uniform_any: asking(ofPredicate(plain(VOTE, Op.GroupNonUniformAny))),
  sub_group_non_uniform_all_equal: asking(plain(VOTE, Op.GroupNonUniformAllEqual)),

  sub_group_shuffle: plain(Capability.GroupNonUniformShuffle, Op.GroupNonUniformShuffle),
  sub_group_shuffle_xor: plain(Capability.GroupNonUniformShuffle, Op.GroupNonUniformShuffleXor),
  sub_group_shuffle_up: plain(Capability.GroupNonUniformShuffleRelative, Op.GroupNonUniformShuffleUp),
  sub_group_shuffle_down: plain(Capability.GroupNonUniformShuffleRelative, Op.GroupNonUniformShuffleDown),
  sub_group_rotate: rotate,
  sub_group_clustered_rotate: clustered(rotate),

  sub_group_non_uniform_broadcast: broadcast,
  sub_group_broadcast_first: plain(BALLOT, Op.GroupNonUniformBroadcastFirst),
  sub_group_ballot: ballot,
  intel_sub_group_ballot: (call) => extractMember(call.e, ballot({ ...call, type: vectorType(I32, 4) })!, [0]),
  sub_group_inverse_ballot: asking(plain(BALLOT, Op.GroupNonUniformInverseBallot)),
  sub_group_ballot_bit_extract: asking(plain(BALLOT, Op.GroupNonUniformBallotBitExtract)),
  sub_group_ballot_bit_count: plain(BALLOT, Op.GroupNonUniformBallotBitCount, GroupOperation.Reduce),
  sub_group_ballot_inclusive_scan: plain(BALLOT, Op.GroupNonUniformBallotBitCount, GroupOperation.InclusiveScan),
  sub_group_ballot_exclusive_scan: plain(BALLOT, Op.GroupNonUniformBallotBitCount, GroupOperation.ExclusiveScan),
  sub_group_ballot_find_lsb: plain(BALLOT, Op.GroupNonUniformBallotFindLSB),
  sub_group_ballot_find_msb: plain(BALLOT, Op.GroupNonUniformBallotFindMSB),
  ...tableOf(MASKS, (name) => ({ e, type }) => {
    e.module.requireVersion(1, 3);
    e.module.require(BALLOT);
    return readVariable(e, name, type);
  }),

  ...Object.fromEntries([
    ...Object.entries(OPERATIONS).flatMap(([name, operation]) =>
      combinations(`sub_group_non_uniform_${name}`, Capability.GroupNonUniformArithmetic, operation),
    ),
    ...combinations(
      'sub_group_clustered_reduce',
      Capability.GroupNonUniformClustered,
      GroupOperation.ClusteredReduce,
    ).map(([name, builtin]) => [name, clustered(builtin)]),
  ]),
};
