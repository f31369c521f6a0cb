/** Taking vectors and aggregates apart and putting them together, whether they are one id or many. */

import { Op } from '../../spirv/op.ts';
import { memberCount, memberType, memberTypes, type SequenceType, type StructType, type Type } from '../llvm/types.ts';
import type { Emitter } from './emitter.ts';
import { isLegal, partsOf, type Val } from './legal-types.ts';

export function membersOf(e: Emitter, { type, ids }: Val): Val[] {
  const types = memberTypes(type as SequenceType | StructType);
  if (isLegal(type)) return types.map((lane, i) => e.value(Op.CompositeExtract, lane, ids[0], i));
  let end = 0;
  return types.map((member) => {
    const start = end;
    end += partsOf(member).length;
    return { type: member, ids: ids.slice(start, end) };
  });
}

export function compose(e: Emitter, type: Type, members: Val[]): Val {
  const ids = members.flatMap((member) => member.ids);
  return isLegal(type) ? e.value(Op.CompositeConstruct, type, ...ids) : { type, ids };
}

/** A vector with `value` in every lane, unless it is a vector already or `type` is a scalar. */
export function splat(e: Emitter, type: Type, value: Val): Val {
  return type.kind === 'vector' && value.type.kind !== 'vector'
    ? compose(e, type, Array(type.length).fill(value))
    : value;
}

/** Makes a vector by applying `scalar` to each lane of the operands. A scalar operand serves every lane. */
export function mapLanes(e: Emitter, type: SequenceType, operands: Val[], scalar: (lane: Val[]) => Val): Val {
  const lanes = operands.map((operand) => (operand.type.kind === 'vector' ? membersOf(e, operand) : null));
  const laneAt = (i: number) => operands.map((operand, j) => lanes[j]?.[i] ?? operand);
  return compose(
    e,
    type,
    Array.from({ length: type.length }, (_, i) => scalar(laneAt(i))),
  );
}

export function extractMember(e: Emitter, whole: Val, path: number[]): Val {
  let value = whole;
  for (const index of path) {
    const type = value.type as SequenceType | StructType;
    if (index >= memberCount(type)) return e.constant(memberType(type, 0), 0);
    value = isLegal(type)
      ? e.value(Op.CompositeExtract, memberType(type, index), value.ids[0], index)
      : membersOf(e, value)[index];
  }
  return value;
}

export function insertMember(e: Emitter, whole: Val, member: Val, [index, ...rest]: number[]): Val {
  if (index === undefined) return member;
  if (index >= memberCount(whole.type as SequenceType | StructType)) return whole;
  if (isLegal(whole.type)) return e.value(Op.CompositeInsert, whole.type, member.ids[0], whole.ids[0], index);
  const members = membersOf(e, whole);
  members[index] = insertMember(e, members[index], member, rest);
  return compose(e, whole.type, members);
}

/** `picks` index the lanes of both vectors in turn; undefined leaves a lane undefined. */
export function shuffle(e: Emitter, type: SequenceType, first: Val, second: Val, picks: (number | undefined)[]): Val {
  if (isLegal(type) && isLegal(first.type)) {
    return e.value(Op.VectorShuffle, type, first.ids[0], second.ids[0], ...picks.map((pick) => pick ?? 0xffff_ffff));
  }
  const lanes = [...membersOf(e, first), ...membersOf(e, second)];
  return compose(
    e,
    type,
    picks.map((pick) => lanes[pick ?? 0]),
  );
}
