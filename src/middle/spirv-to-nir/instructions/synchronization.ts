/** Barriers, fences and atomics. */

import { compareAndSwapLoop } from '../../../nir/atomics.ts';
import type { Builder } from '../../../nir/builder.ts';
import {
  ACCESS,
  type AtomicOp,
  type Attrs,
  type Instr,
  SCOPE,
  SEMANTICS,
  type VariableMode,
} from '../../../nir/instr.ts';
import { MemorySemantics, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { isScalar, type SpirvType } from '../types.ts';
import { type Pointer, pointerOf } from './pointers.ts';

const SCOPES: Record<number, number> = {
  [Scope.Invocation]: SCOPE.invocation,
  [Scope.Subgroup]: SCOPE.subgroup,
  [Scope.Workgroup]: SCOPE.workgroup,
};

const ALL_MEMORY = MemorySemantics.WorkgroupMemory | MemorySemantics.CrossWorkgroupMemory;
const BOTH_WAYS = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent;
const ACQUIRES = MemorySemantics.Acquire | BOTH_WAYS;
const RELEASES = MemorySemantics.Release | BOTH_WAYS;

// A scope or an ordering that is only known at run time is taken to be the strongest.
const scopeOf = (context: FunctionContext, id: number): number => SCOPES[context.constant(id) ?? -1] ?? SCOPE.device;
const semanticsOf = (context: FunctionContext, id: number): number => context.constant(id) ?? BOTH_WAYS | ALL_MEMORY;

function barrier(b: Builder, executionScope: number, memoryScope: number, semantics: number): void {
  const memoryModes: VariableMode[] = [];
  if (semantics & MemorySemantics.WorkgroupMemory) memoryModes.push('mem_shared');
  if (semantics & MemorySemantics.CrossWorkgroupMemory) memoryModes.push('mem_global');
  const memorySemantics =
    (semantics & ACQUIRES ? SEMANTICS.acquire : 0) | (semantics & RELEASES ? SEMANTICS.release : 0);
  if (memoryModes.length > 0 && memorySemantics !== 0 && memoryScope !== SCOPE.invocation) {
    b.intrinsic('barrier', [], { executionScope, memoryScope, memorySemantics, memoryModes });
  } else if (executionScope !== SCOPE.none) {
    b.intrinsic('barrier', [], { executionScope, memoryModes: [] });
  }
}

/** Waits for the work-group, whose writes to `memory` (bits of MemorySemantics) are then visible. */
export function workGroupBarrier(b: Builder, memory: number): void {
  barrier(b, SCOPE.workgroup, SCOPE.workgroup, BOTH_WAYS | memory);
}

/** OpenCL 1.2's barriers and fences name memory without an ordering, and mean both. */
function fenceSemantics(context: FunctionContext, id: number): number {
  const semantics = semanticsOf(context, id);
  return semantics & (ACQUIRES | RELEASES) ? semantics : semantics | BOTH_WAYS;
}

function atomicAttrs(context: FunctionContext, { mode, pointee }: Pointer): Attrs {
  context.expect(isScalar(pointee) && mode !== 'mem_constant');
  if (pointee.bitSize < 32) throw context.unsupported(`${pointee.bitSize}-bit atomics`);
  return { mode, alignMul: pointee.size };
}

const COHERENT = ACCESS.coherent | ACCESS.volatile;

/** A relaxed read-modify-write. */
export function atomicUpdate(context: FunctionContext, pointer: Pointer, atomicOp: AtomicOp, value: Instr): Instr {
  const { b } = context;
  const attrs = atomicAttrs(context, pointer);
  context.expect(value.bitSize === pointer.pointee.bitSize);
  // Arithmetic on doubles must be in the open by the time that it is lowered.
  if (value.bitSize === 64 && (atomicOp === 'fadd' || atomicOp === 'fmin' || atomicOp === 'fmax')) {
    return compareAndSwapLoop(b, atomicOp, pointer.address, value, pointer.mode);
  }
  return b.intrinsic('deref_atomic', [pointer.address, value], { ...attrs, atomicOp }, value.bitSize);
}

type Access = (context: FunctionContext, pointer: Pointer, operands: number[], type: SpirvType) => Instr[];

/** Puts the fences that an atomic's ordering asks for around a relaxed access. */
function atomic(access: Access, orders: number = ACQUIRES | RELEASES): Handler {
  return (context, { operands: [id, scopeId, semanticsId, ...rest] }, type) => {
    const pointer = pointerOf(context, id);
    const scope = scopeOf(context, scopeId);
    const semantics = semanticsOf(context, semanticsId);
    // Producers leave out the kinds of memory when OpenCL C's function does not name any.
    const memory = semantics & ALL_MEMORY || ALL_MEMORY;
    const fence = (order: number): void => {
      if (semantics & (order | BOTH_WAYS) && orders & order) barrier(context.b, SCOPE.none, scope, order | memory);
    };
    fence(MemorySemantics.Release);
    const result = access(context, pointer, rest, type);
    // In the one order of all such atomics, no later load may pass a store.
    if (semantics & MemorySemantics.SequentiallyConsistent && orders & MemorySemantics.Release)
      barrier(context.b, SCOPE.none, scope, BOTH_WAYS | memory);
    else fence(MemorySemantics.Acquire);
    return result;
  };
}

const dataOf = (context: FunctionContext, { pointee }: Pointer, id: number): Instr =>
  context.checkShape(context.components(id, undefined, 1), pointee)[0];

const update = (op: AtomicOp): Handler =>
  atomic((context, pointer, [id]) => [atomicUpdate(context, pointer, op, dataOf(context, pointer, id))]);

const count = (step: number): Handler =>
  atomic((context, pointer) => {
    context.expect(pointer.pointee.kind === 'int');
    return [atomicUpdate(context, pointer, 'iadd', context.b.int(step, pointer.pointee.bitSize))];
  });

function store(context: FunctionContext, pointer: Pointer, value: Instr): Instr[] {
  context.b.intrinsic('store_deref', [pointer.address, value], { ...atomicAttrs(context, pointer), access: COHERENT });
  return [];
}

const compareExchange = atomic((context, pointer, [, desired, expected]) => {
  const attrs: Attrs = { ...atomicAttrs(context, pointer), atomicOp: 'cmpxchg' };
  const srcs = [pointer.address, dataOf(context, pointer, expected), dataOf(context, pointer, desired)];
  return [context.b.intrinsic('deref_atomic_swap', srcs, attrs, pointer.pointee.bitSize)];
});

/** Only an image that the kernel both writes and reads can show the order of its accesses. */
function fenceImages(context: FunctionContext, scopeId: number, semanticsId: number): void {
  const isNamed = (context.constant(semanticsId) ?? MemorySemantics.ImageMemory) & MemorySemantics.ImageMemory;
  if (isNamed && context.module.shader.info.images.some(({ access }) => access === 'readWrite'))
    context.b.intrinsic('image_fence', [], { memoryScope: scopeOf(context, scopeId) });
}

export const SYNCHRONIZATION: Handlers = {
  [Op.ControlBarrier]: (context, { operands: [execution, memory, semantics] }) => {
    const executionScope = Math.min(scopeOf(context, execution), SCOPE.workgroup);
    fenceImages(context, memory, semantics);
    barrier(context.b, executionScope, scopeOf(context, memory), fenceSemantics(context, semantics));
    // What was cached while other threads still wrote is stale.
    fenceImages(context, memory, semantics);
    return [];
  },
  [Op.MemoryBarrier]: (context, { operands: [memory, semantics] }) => {
    fenceImages(context, memory, semantics);
    barrier(context.b, SCOPE.none, scopeOf(context, memory), fenceSemantics(context, semantics));
    return [];
  },

  [Op.AtomicLoad]: atomic((context, pointer) => {
    const attrs = { ...atomicAttrs(context, pointer), access: COHERENT };
    return [context.b.intrinsic('load_deref', [pointer.address], attrs, pointer.pointee.bitSize)];
  }, ACQUIRES),
  [Op.AtomicStore]: atomic((context, pointer, [id]) => store(context, pointer, dataOf(context, pointer, id)), RELEASES),
  [Op.AtomicFlagClear]: atomic((context, pointer) => store(context, pointer, context.b.int(0)), RELEASES),
  [Op.AtomicFlagTestAndSet]: atomic((context, pointer) => [
    context.b.alu('ine', atomicUpdate(context, pointer, 'xchg', context.b.int(1)), 0),
  ]),
  [Op.AtomicCompareExchange]: compareExchange,
  [Op.AtomicCompareExchangeWeak]: compareExchange,
  [Op.AtomicExchange]: update('xchg'),
  [Op.AtomicIIncrement]: count(1),
  [Op.AtomicIDecrement]: count(-1),
  [Op.AtomicIAdd]: update('iadd'),
  [Op.AtomicISub]: atomic((context, pointer, [id]) => [
    atomicUpdate(context, pointer, 'iadd', context.b.alu('ineg', dataOf(context, pointer, id))),
  ]),
  [Op.AtomicSMin]: update('imin'),
  [Op.AtomicUMin]: update('umin'),
  [Op.AtomicSMax]: update('imax'),
  [Op.AtomicUMax]: update('umax'),
  [Op.AtomicAnd]: update('iand'),
  [Op.AtomicOr]: update('ior'),
  [Op.AtomicXor]: update('ixor'),
  [Op.AtomicFAddEXT]: update('fadd'),
  [Op.AtomicFMinEXT]: update('fmin'),
  [Op.AtomicFMaxEXT]: update('fmax'),
};
