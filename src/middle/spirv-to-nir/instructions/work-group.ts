/** Operations of a whole work-group, built from sub-group operations, shared memory and barriers. */

import type { AluOp } from '../../../nir/alu-ops.ts';
import type { Builder } from '../../../nir/builder.ts';
import { MIN_SUBGROUP_SIZE } from '../../../nir/execution-model.ts';
import { identityOf } from '../../../nir/identity.ts';
import type { Attrs, Instr } from '../../../nir/instr.ts';
import { GroupOperation, MemorySemantics } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { LIMITS } from '../../../support/limits.ts';
import type { FunctionContext, Handlers } from '../function-context.ts';
import { systemValue, systemVector, workItemsInGroup, workItemsInSubGroup } from './built-in-values.ts';
import { pointerOf } from './pointers.ts';
import { workGroupBarrier } from './synchronization.ts';
import { moduleVariable } from './variables.ts';

/** Shared memory with a slot for each sub-group. */
class Exchange {
  private readonly b: Builder;
  private readonly base: Instr;
  private readonly bitSize: number;
  private readonly attrs: Attrs;

  constructor(context: FunctionContext, bitSize: number) {
    const [x, y, z] = context.module.shader.info.workgroupSize;
    const slots = Math.ceil((x * y * z || LIMITS.groupSize.max) / MIN_SUBGROUP_SIZE);
    const [name, bytes] = [`work_group_exchange${bitSize}`, bitSize / 8];
    const layout = { name, sizeBytes: slots * bytes, alignBytes: bytes };
    this.b = context.b;
    this.base = this.b.addressOf(moduleVariable(context, name, () => ({ ...layout, mode: 'mem_shared' })));
    this.bitSize = bitSize;
    this.attrs = { mode: 'mem_shared', alignMul: bytes };
  }

  /** Stores `value` from the lanes where `isWriter` holds, then lets `read` see every slot. */
  share(isWriter: Instr, slot: Instr, value: Instr, read: () => Instr): Instr {
    const { b } = this;
    b.when(isWriter, () => b.intrinsic('store_deref', [this.addressOf(slot), value], this.attrs));
    workGroupBarrier(b, MemorySemantics.WorkgroupMemory);
    const result = read();
    // The next collective reuses the slots.
    workGroupBarrier(b, MemorySemantics.WorkgroupMemory);
    return result;
  }

  load(slot: Instr): Instr {
    return this.b.intrinsic('load_deref', [this.addressOf(slot)], this.attrs, this.bitSize);
  }

  private addressOf(slot: Instr): Instr {
    const { b } = this;
    return b.alu('iadd', this.base, b.u2u(b.alu('imul', slot, this.bitSize / 8), 64));
  }
}

/** A reduction or scan of the work-group, from those of its sub-groups. `scan` does the latter. */
export function workGroupScan(
  context: FunctionContext,
  operation: number,
  op: AluOp,
  scan: (operation: number) => Instr,
): Instr {
  const { b } = context;
  const isReduction = operation === GroupOperation.Reduce;
  const total = scan(GroupOperation.Reduce);
  const lane = systemValue(b, 'load_subgroup_invocation');
  const subGroup = systemValue(b, 'load_subgroup_id');
  const exchange = new Exchange(context, total.bitSize);
  const others = exchange.share(b.alu('ieq', lane, 0), subGroup, total, () => {
    const count = isReduction ? systemValue(b, 'load_num_subgroups') : subGroup;
    const lanes = workItemsInSubGroup(b);
    const [share] = b.loop([lane, identityOf(b, op, total.bitSize)], ([slot, sum], breakIf) => {
      breakIf(b.alu('uge', slot, count), [sum]);
      return [b.alu('iadd', slot, lanes), b.alu(op, sum, exchange.load(slot))];
    });
    return b.intrinsic('reduce', [share], { reductionOp: op }, share.bitSize);
  });
  return isReduction ? others : b.alu(op, others, scan(operation));
}

/** `localId` has one to three coordinates. */
export function workGroupBroadcast(context: FunctionContext, value: Instr, localId: Instr[]): Instr {
  const { b } = context;
  const own = systemVector(b, 'load_local_invocation_id');
  const isSource = own
    .map((coordinate, i) => b.alu('ieq', coordinate, localId[i] ? b.u2u(localId[i], 32) : 0))
    .reduce((both, each) => b.alu('iand', both, each));
  const exchange = new Exchange(context, value.bitSize);
  return exchange.share(isSource, b.int(0), value, () => exchange.load(b.int(0)));
}

export const ASYNC_COPIES: Handlers = {
  // The work-items share the copy between them at once; waiting for it is then only a barrier.
  [Op.GroupAsyncCopy]: (context, { operands: [, toId, fromId, countId, strideId, event] }) => {
    const { b } = context;
    const [to, from] = [pointerOf(context, toId), pointerOf(context, fromId)];
    const { size, align } = to.pointee;
    // One side is shared memory, so the count is small.
    const count = b.u2u(context.scalar(countId, 'int'), 32);
    const stride = b.u2u(context.scalar(strideId, 'int'), 64);
    const step = workItemsInGroup(b);
    b.loop([systemValue(b, 'load_local_invocation_index')], ([index], breakIf) => {
      breakIf(b.alu('uge', index, count));
      const offset = b.u2u(b.alu('imul', index, size), 64);
      const addresses = [to, from].map(({ address, mode }) =>
        b.alu('iadd', address, mode === 'mem_shared' ? offset : b.alu('imul', offset, stride)),
      );
      const attrs = { mode: to.mode, alignMul: align, srcMode: from.mode, srcAlignMul: align };
      b.intrinsic('memcpy_deref', [...addresses, b.int(size, 64)], attrs);
      return [b.alu('iadd', index, step)];
    });
    return context.operand(event).values;
  },
  [Op.GroupWaitEvents]: ({ b }) => {
    workGroupBarrier(b, MemorySemantics.WorkgroupMemory | MemorySemantics.CrossWorkgroupMemory);
    return [];
  },
};
