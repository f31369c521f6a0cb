/** Votes, ballots, shuffles, scans and block accesses: of sub-groups, and where the scope says so, of work-groups. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import { identityOf } from '../../../nir/identity.ts';
import type { Instr } from '../../../nir/instr.ts';
import type { IntrinsicOp } from '../../../nir/intrinsics.ts';
import { GroupOperation, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { componentOf, type SpirvType } from '../types.ts';
import { allLanes, fromThisLane, laneSet, systemValue } from './built-in-values.ts';
import { pointerOf } from './pointers.ts';
import { workGroupBroadcast, workGroupScan } from './work-group.ts';

/** Gets the operands after the scope, if there is one. */
type Operation = (context: FunctionContext, operands: number[], type: SpirvType) => Instr[];

const SCANS: Record<number, IntrinsicOp> = {
  [GroupOperation.Reduce]: 'reduce',
  [GroupOperation.InclusiveScan]: 'inclusive_scan',
  [GroupOperation.ExclusiveScan]: 'exclusive_scan',
};

function scoped(ofSubGroup: Operation, ofWorkGroup?: Operation): Handler {
  return (context, { operands: [scopeId, ...rest] }, type) => {
    const scope = context.constant(scopeId);
    if (scope === Scope.Subgroup) return ofSubGroup(context, rest, type);
    if (scope === Scope.Workgroup && ofWorkGroup) return ofWorkGroup(context, rest, type);
    throw context.invalid('has a scope that kernels cannot use');
  };
}

function unscoped(operation: Operation): Handler {
  return (context, { operands }, type) => operation(context, operands, type);
}

/** Applies `move` to each component. Lanes exchange numbers, so a boolean travels as one. */
function eachComponent(context: FunctionContext, id: number, move: (value: Instr, i: number) => Instr): Instr[] {
  const { b } = context;
  return context
    .components(id)
    .map((value, i) => (value.bitSize > 1 ? move(value, i) : b.alu('ine', move(b.alu('b2i32', value), i), 0)));
}

const laneOperand = (context: FunctionContext, id: number): Instr => context.b.u2u(context.scalar(id, 'int'), 32);
const thisLane = (b: Builder): Instr => systemValue(b, 'load_subgroup_invocation');
const shuffle = (b: Builder, value: Instr, lane: Instr): Instr =>
  b.intrinsic('shuffle', [value, lane], undefined, value.bitSize);
const firstOf = (b: Builder, value: Instr): Instr =>
  b.intrinsic('read_first_invocation', [value], undefined, value.bitSize);
export const ballotOf = (b: Builder, condition: Instr): Instr => b.intrinsic('ballot', [condition], undefined, 32);
const hasLane = (b: Builder, bits: Instr, lane: Instr): Instr =>
  b.alu('ine', b.alu('iand', b.alu('ushr', bits, lane), 1), 0);
const lanesIn = (context: FunctionContext, id: number): Instr =>
  context.b.alu('iand', context.components(id, 'int', 4)[0], allLanes(context.b));

function fromLane(op: IntrinsicOp): Operation {
  return (context, [id, laneId]) => {
    const lane = laneOperand(context, laneId);
    return eachComponent(context, id, (value) => context.b.intrinsic(op, [value, lane], undefined, value.bitSize));
  };
}

function vote(op: IntrinsicOp): Operation {
  return (context, [id]) => [context.b.intrinsic(op, [context.scalar(id, 'bool')], undefined, 1)];
}

const allEqual: Operation = (context, [id]) => {
  const { b } = context;
  const isFloat = componentOf(context.operand(id).type).kind === 'float';
  const firsts = eachComponent(context, id, (value) => firstOf(b, value));
  const same = context.components(id).map((value, i) => b.alu(isFloat ? 'feq' : 'ieq', value, firsts[i]));
  return [b.intrinsic('vote_all', [same.reduce((x, y) => b.alu('iand', x, y))], undefined, 1)];
};

const broadcastFirst: Operation = (context, [id]) => eachComponent(context, id, (value) => firstOf(context.b, value));
const ballot: Operation = (context, [id]) => laneSet(context.b, ballotOf(context.b, context.scalar(id, 'bool')));

function clusterSize(context: FunctionContext, id: number | undefined): number {
  const size = id && context.constant(id);
  if (!size || !Number.isInteger(Math.log2(size))) throw context.invalid('needs a power of two as its cluster size');
  return Math.min(size, 32);
}

/** Visits the active lanes one by one, and combines the values of those that `counts` for this one. */
function combineLanes(b: Builder, op: AluOp, value: Instr, counts: (lane: Instr) => Instr): Instr {
  const start = [ballotOf(b, b.bool(true)), identityOf(b, op, value.bitSize)];
  return b.loop(start, ([remaining, result], breakIf) => {
    breakIf(b.alu('ieq', remaining, 0), [result]);
    const lane = b.alu('find_lsb', remaining);
    const combined = b.alu(op, result, b.intrinsic('read_invocation', [value, lane], undefined, value.bitSize));
    return [b.alu('iand', remaining, b.alu('iadd', remaining, -1)), b.alu('bcsel', counts(lane), combined, result)];
  })[0];
}

/** Up to this size, visiting a cluster's lanes costs less than visiting the sub-group's. Every sub-group is as wide. */
const SMALL_CLUSTER = 8;

function reduceSmallCluster(b: Builder, op: AluOp, value: Instr, size: number): Instr {
  const first = b.alu('iand', thisLane(b), -size);
  const active = b.alu('ushr', ballotOf(b, b.bool(true)), first);
  const identity = identityOf(b, op, value.bitSize);
  return Array.from({ length: size }, (_, i) =>
    b.alu('bcsel', b.alu('ine', b.alu('iand', active, 1 << i), 0), shuffle(b, value, b.alu('ior', first, i)), identity),
  ).reduce((total, each) => b.alu(op, total, each));
}

function scanSubGroup(context: FunctionContext, operation: number, op: AluOp, value: Instr): Instr {
  if (!SCANS[operation]) throw context.invalid('has a group operation that kernels cannot use');
  return context.b.intrinsic(SCANS[operation], [value], { reductionOp: op }, value.bitSize);
}

function scanWorkGroup(context: FunctionContext, operation: number, op: AluOp, value: Instr): Instr {
  return workGroupScan(context, operation, op, (part) => scanSubGroup(context, part, op, value));
}

/** Any lanes may be missing. Only the back end's own scans, of 32 bits, allow for that. */
function scanActiveLanes(context: FunctionContext, [operation, , sizeId]: number[], op: AluOp, value: Instr): Instr {
  const { b } = context;
  const isClustered = operation === GroupOperation.ClusteredReduce;
  const size = isClustered ? clusterSize(context, sizeId) : 0;
  if (isClustered && size <= SMALL_CLUSTER) return reduceSmallCluster(b, op, value, size);
  if (!isClustered && (!SCANS[operation] || (value.bitSize === 32 && op !== 'imul')))
    return scanSubGroup(context, operation, op, value);
  return combineLanes(b, op, value, (lane) => {
    if (isClustered) return b.alu('ult', b.alu('ixor', lane, thisLane(b)), size);
    if (operation === GroupOperation.Reduce) return b.bool(true);
    return operation === GroupOperation.InclusiveScan
      ? b.alu('uge', thisLane(b), lane)
      : b.alu('ult', lane, thisLane(b));
  });
}

function scans([kind, op, uniform, nonUniform]: (typeof SCAN_OPS)[number]): [number, Handler][] {
  const each =
    (scan: (context: FunctionContext, operands: number[], value: Instr) => Instr): Operation =>
    (context, operands) => {
      context.components(operands[1], kind);
      return eachComponent(context, operands[1], (value) => scan(context, operands, value));
    };
  const ofSubGroup = each((context, [operation], value) => scanSubGroup(context, operation, op, value));
  const ofWorkGroup = each((context, [operation], value) => scanWorkGroup(context, operation, op, value));
  const ofActiveLanes = each((context, operands, value) => scanActiveLanes(context, operands, op, value));
  return [
    [uniform, scoped(ofSubGroup, ofWorkGroup)],
    [nonUniform, scoped(ofActiveLanes)],
  ];
}

function voteWorkGroup(op: AluOp): Operation {
  return (context, [id]) =>
    eachComponent(context, id, (value) => scanWorkGroup(context, GroupOperation.Reduce, op, value));
}

/** Intel's shuffles up and down read from two values, as if their lanes stood in one row. */
function shuffleAcross(op: 'iadd' | 'isub', ownOperand: number): Operation {
  return (context, operands, type) => {
    const { b } = context;
    const [own, other] = [ownOperand, 1 - ownOperand].map((i) =>
      context.checkShape(context.components(operands[i]), type),
    );
    const width = systemValue(b, 'load_subgroup_size');
    const index = b.alu(op, thisLane(b), laneOperand(context, operands[2]));
    const lane = b.alu('iand', index, b.alu('isub', width, 1));
    const isOwn = b.alu('ult', index, width);
    return own.map((value, i) => b.alu('bcsel', isOwn, shuffle(b, value, lane), shuffle(b, other[i], lane)));
  };
}

const rotate: Operation = (context, [id, delta, sizeId]) => {
  const { b } = context;
  const width = systemValue(b, 'load_subgroup_size');
  const mask = b.alu('isub', sizeId ? b.alu('umin', width, clusterSize(context, sizeId)) : width, 1);
  const moved = b.alu('iand', b.alu('iadd', thisLane(b), laneOperand(context, delta)), mask);
  const lane = b.alu('ior', b.alu('iand', thisLane(b), b.alu('inot', mask)), moved);
  return eachComponent(context, id, (value) => shuffle(b, value, lane));
};

const SCAN_OPS: [kind: SpirvType['kind'], op: AluOp, uniform: number, nonUniform: number][] = [
  ['int', 'iadd', Op.GroupIAdd, Op.GroupNonUniformIAdd],
  ['int', 'imul', Op.GroupIMulKHR, Op.GroupNonUniformIMul],
  ['int', 'imin', Op.GroupSMin, Op.GroupNonUniformSMin],
  ['int', 'umin', Op.GroupUMin, Op.GroupNonUniformUMin],
  ['int', 'imax', Op.GroupSMax, Op.GroupNonUniformSMax],
  ['int', 'umax', Op.GroupUMax, Op.GroupNonUniformUMax],
  ['int', 'iand', Op.GroupBitwiseAndKHR, Op.GroupNonUniformBitwiseAnd],
  ['int', 'ior', Op.GroupBitwiseOrKHR, Op.GroupNonUniformBitwiseOr],
  ['int', 'ixor', Op.GroupBitwiseXorKHR, Op.GroupNonUniformBitwiseXor],
  ['bool', 'iand', Op.GroupLogicalAndKHR, Op.GroupNonUniformLogicalAnd],
  ['bool', 'ior', Op.GroupLogicalOrKHR, Op.GroupNonUniformLogicalOr],
  ['bool', 'ixor', Op.GroupLogicalXorKHR, Op.GroupNonUniformLogicalXor],
  ['float', 'fadd', Op.GroupFAdd, Op.GroupNonUniformFAdd],
  ['float', 'fmul', Op.GroupFMulKHR, Op.GroupNonUniformFMul],
  ['float', 'fmin', Op.GroupFMin, Op.GroupNonUniformFMin],
  ['float', 'fmax', Op.GroupFMax, Op.GroupNonUniformFMax],
];

export const GROUPS: Handlers = {
  ...Object.fromEntries(SCAN_OPS.flatMap(scans)),

  [Op.GroupAll]: scoped(vote('vote_all'), voteWorkGroup('iand')),
  [Op.GroupAny]: scoped(vote('vote_any'), voteWorkGroup('ior')),
  [Op.GroupBroadcast]: scoped(fromLane('read_invocation'), (context, [id, localId]) =>
    eachComponent(context, id, (value) => workGroupBroadcast(context, value, context.components(localId, 'int'))),
  ),

  [Op.GroupNonUniformElect]: scoped(({ b }) => [b.alu('ieq', thisLane(b), firstOf(b, thisLane(b)))]),
  [Op.GroupNonUniformAll]: scoped(vote('vote_all')),
  [Op.GroupNonUniformAny]: scoped(vote('vote_any')),
  [Op.GroupNonUniformAllEqual]: scoped(allEqual),
  [Op.GroupNonUniformBroadcast]: scoped(fromLane('read_invocation')),
  [Op.GroupNonUniformBroadcastFirst]: scoped(broadcastFirst),
  [Op.GroupNonUniformShuffle]: scoped(fromLane('shuffle')),
  [Op.GroupNonUniformShuffleXor]: scoped(fromLane('shuffle_xor')),
  [Op.GroupNonUniformShuffleUp]: scoped(fromLane('shuffle_up')),
  [Op.GroupNonUniformShuffleDown]: scoped(fromLane('shuffle_down')),
  [Op.GroupNonUniformRotateKHR]: scoped(rotate),

  [Op.GroupNonUniformBallot]: scoped(ballot),
  [Op.GroupNonUniformInverseBallot]: scoped((context, [id]) => [
    hasLane(context.b, lanesIn(context, id), thisLane(context.b)),
  ]),
  [Op.GroupNonUniformBallotBitExtract]: scoped((context, [id, lane]) => [
    hasLane(context.b, lanesIn(context, id), laneOperand(context, lane)),
  ]),
  [Op.GroupNonUniformBallotBitCount]: scoped((context, [operation, id]) => {
    const { b } = context;
    const lanes = lanesIn(context, id);
    if (operation === GroupOperation.Reduce) return [b.alu('bit_count', lanes)];
    const later = fromThisLane(b, operation === GroupOperation.InclusiveScan ? -2 : -1);
    return [b.alu('bit_count', b.alu('iand', lanes, b.alu('inot', later)))];
  }),
  [Op.GroupNonUniformBallotFindLSB]: scoped((context, [id]) => [context.b.alu('find_lsb', lanesIn(context, id))]),
  [Op.GroupNonUniformBallotFindMSB]: scoped((context, [id]) => [context.b.alu('ufind_msb', lanesIn(context, id))]),

  [Op.SubgroupBallotKHR]: unscoped(ballot),
  [Op.SubgroupFirstInvocationKHR]: unscoped(broadcastFirst),
  [Op.SubgroupReadInvocationKHR]: unscoped(fromLane('read_invocation')),
  [Op.SubgroupAllKHR]: unscoped(vote('vote_all')),
  [Op.SubgroupAnyKHR]: unscoped(vote('vote_any')),
  [Op.SubgroupAllEqualKHR]: unscoped(allEqual),

  [Op.SubgroupShuffleINTEL]: unscoped(fromLane('shuffle')),
  [Op.SubgroupShuffleXorINTEL]: unscoped(fromLane('shuffle_xor')),
  [Op.SubgroupShuffleDownINTEL]: unscoped(shuffleAcross('iadd', 0)),
  [Op.SubgroupShuffleUpINTEL]: unscoped(shuffleAcross('isub', 1)),
  [Op.SubgroupBlockReadINTEL]: (context, { operands }, type) => {
    const { b } = context;
    const { address, mode } = pointerOf(context, operands[0]);
    context.expect(type.bitSize >= 8);
    const attrs = { mode, alignMul: Math.max(4, type.bitSize / 8) };
    return b.channels(b.intrinsic('load_deref_block_intel', [address], attrs, type.bitSize, type.length));
  },
  [Op.SubgroupBlockWriteINTEL]: (context, { operands }) => {
    const { b } = context;
    const { address, mode } = pointerOf(context, operands[0]);
    const data = b.vec(context.components(operands[1]));
    context.expect(data.bitSize >= 8);
    b.intrinsic('store_deref_block_intel', [address, data], { mode, alignMul: Math.max(4, data.bitSize / 8) });
    return [];
  },
};
