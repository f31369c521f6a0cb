/** Atomic operations on global and shared memory. */

import type { Atomic, AtomicOp } from '../../hardware/messages/message.ts';
import type { Instr } from '../../nir/instr.ts';
import type { Builder } from '../ir/builder.ts';
import { imm, inverted, type Operand, retype } from '../ir/ir.ts';
import { gather, laneShape, messageLanes, send } from '../ir/messages.ts';
import { addressPayload, guard, partsOf, placeOf, type Space } from './memory.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { enabledBits } from './subgroups.ts';

const ATOMIC_OPS: Record<string, AtomicOp> = { iadd: 'add', iand: 'and', ior: 'or', ixor: 'xor' };

function atomicOp({ attrs, srcs: [, operand] }: Instr): AtomicOp {
  const op = ATOMIC_OPS[attrs.atomicOp!] ?? attrs.atomicOp;
  if (op !== 'add' || !operand.isConst) return op;
  return operand.signedValue === 1n ? 'inc' : operand.signedValue === -1n ? 'dec' : op;
}

function sendAtomic(s: Selector, b: Builder, space: Space, instr: Instr, op: AtomicOp, values: Operand[]): Operand[] {
  const { program, target } = s;
  const paired = instr.bitSize === 64;
  const message: Atomic = {
    kind: 'atomic',
    ...placeOf(space, instr),
    op,
    elementBytes: paired ? 8 : 4,
    returns: s.uses[instr.id] > 0,
  };
  const lanes = Math.min(messageLanes(b), message.space === 'global' ? target.port.maxGlobalAtomicLanes : Infinity);
  const payload = [addressPayload(s, b, instr.srcs[0])];
  if (values.length > 0) payload.push(gather(b, values, laneShape(b, lanes, values.length, paired)));
  const result = message.returns ? program.newReg(laneShape(b, b.width || program.simd, paired ? 2 : 1, paired)) : null;
  guard(s, send(b, message, payload, result, lanes));
  return result ? partsOf(result) : [];
}

/**
 * Lanes that add the same amount to the same counter would take turns in the cache. The thread adds the total instead,
 * and each lane gets the value that it would have found had the lower lanes gone first.
 */
function addForAllLanes(s: Selector, space: Space, instr: Instr): Operand[] {
  const { scalar, lanes } = s;
  const amount = s.value(instr.srcs[1], 'd');
  const enabled = scalar.copy(enabledBits(s));
  const countOf = (b: Builder, bits: Operand): Operand => retype(b.unary('cbit', 'ud', bits).dst, 'uw');
  const total = scalar.emit('mul', scalar.temp('d'), [scalar.inRegister(amount), countOf(scalar, enabled)]).dst;
  return sendAtomic(s, scalar, space, instr, 'add', [total]).map((first) => {
    const lower = lanes.binary(
      'and',
      'ud',
      inverted(lanes.binary('shl', 'ud', imm(-1), s.thread.laneIndices())),
      enabled,
    );
    return lanes.ternary('mad', 'd', retype(first, 'd'), amount, countOf(lanes, lower)).dst;
  });
}

function atomic(space: Space): Rule {
  return (s, _, instr) => {
    const isSameForAll = !instr.srcs.some((src) => s.isPerLane(src));
    if (isSameForAll && instr.attrs.atomicOp === 'iadd' && instr.bitSize === 32) return addForAllLanes(s, space, instr);
    const op = atomicOp(instr);
    const values = op === 'inc' || op === 'dec' ? [] : instr.srcs.slice(1).flatMap((operand) => s.dwords(operand));
    return sendAtomic(s, s.lanes, space, instr, op, values);
  };
}

export const ATOMIC_RULES: Rules = {
  global_atomic: atomic('global'),
  global_atomic_swap: atomic('global'),
  shared_atomic: atomic('shared'),
  shared_atomic_swap: atomic('shared'),
};
