/** Atomics, fences and barriers: OpenCL 1.x's, C11's, and LLVM's own instructions. */

import { Capability, MemorySemantics, Scope } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { unsupported } from '../../../support/errors.ts';
import type { Instruction } from '../../llvm/ir.ts';
import { ADDRESS_SPACE, bitsOf, I32, intType, type PointerType, sizeOf, type Type } from '../../llvm/types.ts';
import { cast, compareIntegers, compareWith } from '../arithmetic.ts';
import { compose } from '../composites.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';
import { load, store } from '../memory.ts';
import { type Builtin, type BuiltinCall, type BuiltinTable, tableOf } from './builtin-call.ts';

/** Where an atomic acts, and what it orders. */
interface Atomic {
  readonly pointer: Val;
  readonly scope: number;
  readonly order: number;
}

const { Acquire, Release, AcquireRelease, SequentiallyConsistent, WorkgroupMemory, CrossWorkgroupMemory, ImageMemory } =
  MemorySemantics;
const RELAXED = 0;
const ALL_MEMORY = WorkgroupMemory | CrossWorkgroupMemory;

/** Indexed by `memory_order` and `memory_scope`. */
const ORDERS = [RELAXED, Acquire, Acquire, Release, AcquireRelease, SequentiallyConsistent];
const SCOPES = [Scope.Invocation, Scope.Workgroup, Scope.Device, Scope.CrossDevice, Scope.Subgroup];

const LLVM_ORDERS: Record<string, number> = {
  acquire: Acquire,
  release: Release,
  acq_rel: AcquireRelease,
  seq_cst: SequentiallyConsistent,
};

// An order, a scope or fence flags that are chosen at run time get the strongest meaning, which is always allowed.
const orderOf = (e: Emitter, order: Val | undefined): number =>
  ORDERS[(order && e.known(order)) ?? -1] ?? SequentiallyConsistent;
const scopeOf = (e: Emitter, scope: Val): number => SCOPES[e.known(scope) ?? -1] ?? Scope.CrossDevice;

function fencedMemory(e: Emitter, flags: Val): number {
  const known = e.known(flags) ?? 7;
  return (known & 1 ? WorkgroupMemory : 0) | (known & 2 ? CrossWorkgroupMemory : 0) | (known & 4 ? ImageMemory : 0);
}

const INTEGER_OPCODES: Record<string, number> = {
  add: Op.AtomicIAdd,
  sub: Op.AtomicISub,
  xchg: Op.AtomicExchange,
  and: Op.AtomicAnd,
  or: Op.AtomicOr,
  xor: Op.AtomicXor,
  min: Op.AtomicSMin,
  max: Op.AtomicSMax,
  umin: Op.AtomicUMin,
  umax: Op.AtomicUMax,
};

const FLOAT_OPCODES: Record<string, number> = {
  fadd: Op.AtomicFAddEXT,
  fsub: Op.AtomicFAddEXT,
  fmin: Op.AtomicFMinEXT,
  fmax: Op.AtomicFMaxEXT,
};

function requireFloatAtomic(e: Emitter, opcode: number, bits: number): void {
  const isAdd = opcode === Op.AtomicFAddEXT;
  e.module.requireExtension(isAdd ? 'SPV_EXT_shader_atomic_float_add' : 'SPV_EXT_shader_atomic_float_min_max');
  e.module.require(Capability[`AtomicFloat${bits as 32 | 64}${isAdd ? 'Add' : 'MinMax'}EXT`]);
}

/** The pointer, scope and semantics with which every atomic instruction starts. */
function atomicOperands(e: Emitter, { pointer, scope, order }: Atomic, type: Type): number[] {
  const bits = bitsOf(type);
  if (bits !== 32 && bits !== 64) throw unsupported(`atomics on ${bits}-bit values`);
  if (bits === 64) e.module.require(Capability.Int64Atomics);
  return [e.pointer(pointer, type), e.u32(scope), e.u32(order && order | ALL_MEMORY)];
}

/** Loads, stores and exchanges only move bits, so floats and pointers go as integers. */
const bitsType = (type: Type): Type => intType(bitsOf(type));
const toBits = (e: Emitter, value: Val): Val =>
  cast(e, value.type.kind === 'pointer' ? 'ptrtoint' : 'bitcast', value, bitsType(value.type));
const fromBits = (e: Emitter, bits: Val, type: Type): Val =>
  cast(e, type.kind === 'pointer' ? 'inttoptr' : 'bitcast', bits, type);

function atomicLoad(e: Emitter, atomic: Atomic, type: Type): Val {
  return fromBits(e, e.value(Op.AtomicLoad, bitsType(type), ...atomicOperands(e, atomic, bitsType(type))), type);
}

function atomicStore(e: Emitter, atomic: Atomic, value: Val): undefined {
  const bits = toBits(e, value);
  e.statement(Op.AtomicStore, [...atomicOperands(e, atomic, bits.type), bits.ids[0]]);
}

/** `operation` is named as in LLVM's `atomicrmw`. */
function update(e: Emitter, operation: string, atomic: Atomic, value: Val): Val {
  const { type } = value;
  if (Object.hasOwn(FLOAT_OPCODES, operation)) {
    const operands = atomicOperands(e, atomic, type);
    requireFloatAtomic(e, FLOAT_OPCODES[operation], bitsOf(type));
    const operand = operation === 'fsub' ? e.op(Op.FNegate, type, value.ids[0]) : value.ids[0];
    return e.value(FLOAT_OPCODES[operation], type, ...operands, operand);
  }
  if (!Object.hasOwn(INTEGER_OPCODES, operation)) throw unsupported(`the atomic operation ${operation}`);
  const bits = toBits(e, value);
  return fromBits(
    e,
    e.value(INTEGER_OPCODES[operation], bits.type, ...atomicOperands(e, atomic, bits.type), bits.ids[0]),
    type,
  );
}

/** Returns the old value and whether it was the expected one. */
function compareExchange(e: Emitter, atomic: Atomic, failureOrder: number, expected: Val, desired: Val): [Val, Val] {
  const [comparator, value] = [toBits(e, expected), toBits(e, desired)];
  // A failure stores nothing, so it cannot release.
  const onFailure = failureOrder === RELAXED || failureOrder === Release ? RELAXED : Acquire | ALL_MEMORY;
  const order = atomic.order || (onFailure && Acquire);
  const operands = [
    ...atomicOperands(e, { ...atomic, order }, value.type),
    e.u32(onFailure),
    value.ids[0],
    comparator.ids[0],
  ];
  const old = e.value(Op.AtomicCompareExchange, value.type, ...operands);
  return [fromBits(e, old, desired.type), compareIntegers(e, 'eq', old, comparator)];
}

function operationFor(name: string, kind: BuiltinCall['kind']): string {
  if (name === 'xchg') return name;
  if (kind === 'float') return `f${name}`;
  return kind === 'unsigned' && (name === 'min' || name === 'max') ? `u${name}` : name;
}

function legacy(name: string): Builtin {
  return ({ e, args: [pointer, ...values], type, kind }) => {
    const isLocal = (pointer.type as PointerType).addressSpace === ADDRESS_SPACE.local;
    const atomic = { pointer, scope: isLocal ? Scope.Workgroup : Scope.Device, order: RELAXED };
    if (name === 'cmpxchg') return compareExchange(e, atomic, RELAXED, values[0], values[1])[0];
    if (name !== 'inc' && name !== 'dec') return update(e, operationFor(name, kind), atomic, values[0]);
    return e.value(
      name === 'inc' ? Op.AtomicIIncrement : Op.AtomicIDecrement,
      type,
      ...atomicOperands(e, atomic, type),
    );
  };
}

/** The `_explicit` forms add `orderCount` orders and perhaps a scope, from argument `at` on. */
function c11Atomic({ e, args }: BuiltinCall, at: number, orderCount = 1): Atomic {
  const scope = args[at + orderCount];
  return { pointer: args[0], order: orderOf(e, args[at]), scope: scope ? scopeOf(e, scope) : Scope.Device };
}

const c11CompareExchange: Builtin = (call) => {
  const { e, args } = call;
  const [, pointer, desired] = args;
  const expected = { pointer, alignment: sizeOf(desired.type), isVolatile: false };
  const [old, matched] = compareExchange(
    e,
    c11Atomic(call, 3, 2),
    orderOf(e, args[4]),
    load(e, expected, desired.type),
    desired,
  );
  // After a match this stores what is there already.
  store(e, expected, old);
  return matched;
};

function c11Update(name: string): Builtin {
  return (call) => update(call.e, operationFor(name, call.kind), c11Atomic(call, 2), call.args[1]);
}

const UPDATES = ['add', 'sub', 'and', 'or', 'xor', 'min', 'max'];

const C11_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(UPDATES.map((name) => [`atomic_fetch_${name}`, c11Update(name)])),
  atomic_exchange: c11Update('xchg'),
  atomic_load: (call) => atomicLoad(call.e, c11Atomic(call, 1), call.type),
  atomic_store: (call) => atomicStore(call.e, c11Atomic(call, 2), call.args[1]),
  atomic_compare_exchange_strong: c11CompareExchange,
  atomic_compare_exchange_weak: c11CompareExchange,
  atomic_flag_clear: (call) => atomicStore(call.e, c11Atomic(call, 1), call.e.constant(I32, 0)),
  atomic_flag_test_and_set: (call) =>
    compareWith(call.e, 'ne', update(call.e, 'xchg', c11Atomic(call, 1), call.e.constant(I32, 1)), 0),
};

function fence(e: Emitter, scope: number, order: number, memory: number): undefined {
  if (order !== RELAXED && memory) e.statement(Op.MemoryBarrier, [e.u32(scope), e.u32(order | memory)]);
}

function barrier(group: number): Builtin {
  return ({ e, args: [flags, scope] }) => {
    const memory = fencedMemory(e, flags);
    e.statement(Op.ControlBarrier, [
      e.u32(group),
      e.u32(scope ? scopeOf(e, scope) : group),
      e.u32(memory && memory | SequentiallyConsistent),
    ]);
    return undefined;
  };
}

/**
 * The specification promises these fences only within a work-group. Kernels that hand results from group to group
 * rely on what GPUs do, so a fence of global memory reaches the whole device.
 */
function legacyFence(order: number): Builtin {
  return ({ e, args: [flags] }) => {
    const memory = fencedMemory(e, flags);
    return fence(e, memory & CrossWorkgroupMemory ? Scope.Device : Scope.Workgroup, order, memory);
  };
}

export const ATOMIC_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(
    [...UPDATES, 'xchg', 'inc', 'dec', 'cmpxchg'].flatMap((name) => [
      [`atomic_${name}`, legacy(name)],
      [`atom_${name}`, legacy(name)],
    ]),
  ),
  ...C11_FUNCTIONS,
  ...Object.fromEntries(Object.entries(C11_FUNCTIONS).map(([name, builtin]) => [`${name}_explicit`, builtin])),
  ...tableOf(
    { barrier: Scope.Workgroup, work_group_barrier: Scope.Workgroup, sub_group_barrier: Scope.Subgroup },
    barrier,
  ),
  ...tableOf({ mem_fence: AcquireRelease, read_mem_fence: Acquire, write_mem_fence: Release }, legacyFence),
  atomic_work_item_fence: ({ e, args: [flags, order, scope] }) =>
    fence(e, scopeOf(e, scope), orderOf(e, order), fencedMemory(e, flags)),
  atomic_init({ e, args: [pointer, value] }) {
    store(e, { pointer, alignment: sizeOf(value.type), isVolatile: false }, value);
    return undefined;
  },
};

/** `fence`, `atomicrmw`, `cmpxchg`, and atomic `load` and `store`, which clang's `__sync_*` and `__c11_*` make. */
export function translateAtomicInstruction(
  e: Emitter,
  { opcode, flags, type }: Instruction,
  operands: Val[],
): Val | undefined {
  const order = LLVM_ORDERS[flags.at(opcode === 'cmpxchg' ? -2 : -1)!] ?? RELAXED;
  const atomic = { pointer: operands[opcode === 'store' ? 1 : 0], scope: Scope.Device, order };
  switch (opcode) {
    case 'fence':
      return fence(e, Scope.Device, order, ALL_MEMORY);
    case 'load':
      return atomicLoad(e, atomic, type);
    case 'store':
      return atomicStore(e, atomic, operands[0]);
    case 'cmpxchg':
      return compose(
        e,
        type,
        compareExchange(e, atomic, LLVM_ORDERS[flags.at(-1)!] ?? RELAXED, operands[1], operands[2]),
      );
    default:
      return update(e, flags[0], atomic, operands[1]);
  }
}
