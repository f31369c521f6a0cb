/** Async copies and the functions that ask where a generic pointer points. */

import { MemorySemantics, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { EVENT, I32, type PointerType } from '../../llvm/types.ts';
import { binaryWith } from '../arithmetic.ts';
import { storageClassOf } from '../module-builder.ts';
import type { Builtin, BuiltinTable } from './builtin-call.ts';

const asyncCopy: Builtin = ({ e, args: [target, source, count, ...rest], firstType }) => {
  const stride = rest.length > 1 ? rest[0] : e.constant(e.module.sizeType, 1);
  const pointers = [e.pointer(target, firstType), e.pointer(source, firstType)];
  return e.value(
    Op.GroupAsyncCopy,
    EVENT,
    e.u32(Scope.Workgroup),
    ...pointers,
    count.ids[0],
    stride.ids[0],
    rest.at(-1)!.ids[0],
  );
};

const toAddressSpace: Builtin = ({ e, args: [pointer], type }) =>
  e.value(
    Op.GenericCastToPtrExplicit,
    type,
    ...e.canonical(pointer),
    storageClassOf((type as PointerType).addressSpace),
  );

export const POINTER_FUNCTIONS: BuiltinTable = {
  async_work_group_copy: asyncCopy,
  async_work_group_strided_copy: asyncCopy,
  wait_group_events({ e, args: [count, events] }) {
    e.statement(Op.GroupWaitEvents, [e.u32(Scope.Workgroup), count.ids[0], e.pointer(events, EVENT)]);
    return undefined;
  },
  // Only a hint.
  prefetch: () => undefined,
  __to_global: toAddressSpace,
  __to_local: toAddressSpace,
  __to_private: toAddressSpace,
  // The fence flags are SPIR-V's memory bits in the same order, lower down.
  get_fence: ({ e, args: [pointer] }) =>
    binaryWith(
      e,
      'lshr',
      e.value(Op.GenericPtrMemSemantics, I32, pointer.ids[0]),
      Math.log2(MemorySemantics.WorkgroupMemory),
    ),
};
