/** Turns variables into addresses, and accesses through pointers into the intrinsics of their address space. */

import { POINTER_TAG } from '../../kernel/abi.ts';
import { updatedValue } from '../../nir/atomics.ts';
import type { Builder } from '../../nir/builder.ts';
import { type Attrs, alignmentOf, type Instr, isVolatile, type Variable } from '../../nir/instr.ts';
import type { IntrinsicOp } from '../../nir/intrinsics.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { unsupported } from '../../support/errors.ts';
import { REGION_ALIGN } from './lay-out-variables.ts';
import { powerOfTwoIn } from './progressions.ts';
import { analyzeVariableAddresses } from './variable-addresses.ts';

const EXPLICIT: Partial<Record<string, [global: IntrinsicOp, shared: IntrinsicOp, scratch?: IntrinsicOp]>> = {
  load_deref: ['load_global', 'load_shared', 'load_scratch'],
  store_deref: ['store_global', 'store_shared', 'store_scratch'],
  deref_atomic: ['global_atomic', 'shared_atomic'],
  deref_atomic_swap: ['global_atomic_swap', 'shared_atomic_swap'],
  load_deref_block_intel: ['load_global_block_intel', 'load_shared_block_intel'],
  store_deref_block_intel: ['store_global_block_intel', 'store_shared_block_intel'],
};

function addressOf(b: Builder, { mode }: Variable, offset: number): Instr {
  if (mode === 'mem_constant') return b.addOffset(b.intrinsic('load_constant_base_ptr', [], undefined, 64), offset);
  const tag = mode === 'mem_shared' ? POINTER_TAG.local : POINTER_TAG.private;
  return b.int((BigInt(tag) << 62n) + BigInt(offset), 64);
}

/** No other work-item sees private memory, so a plain load and store are atomic there. */
function privateAtomic(b: Builder, atomic: Instr, offset: Instr): Instr {
  const { alignMul } = atomic.attrs;
  const old = b.intrinsic('load_scratch', [offset], { alignMul }, atomic.bitSize);
  b.intrinsic('store_scratch', [updatedValue(b, atomic, old), offset], { alignMul });
  return old;
}

/** A rewriter for accesses that are not generic; it keeps every other instruction. */
export function lowerAccess(b: Builder, access: Instr): Instr | null | undefined {
  const { op, srcs, bitSize, components } = access;
  if (!EXPLICIT[op]) return undefined;
  const { mode, ...attrs } = access.attrs;
  const space = mode === 'function_temp' ? 2 : mode === 'mem_shared' ? 1 : 0;
  const address = space === 0 ? srcs[0] : b.u2u(srcs[0], 32);
  const isConstant = mode === 'mem_constant' && op === 'load_deref' && !isVolatile(access);
  const explicit = isConstant ? 'load_global_constant' : EXPLICIT[op]![space];
  if (!explicit && access.info.access === 'atomic') return privateAtomic(b, access, address);
  if (!explicit) throw unsupported('sub-group block access to private memory', access.position);
  const operands = bitSize ? [address, ...srcs.slice(1)] : [srcs[1], address];
  const result = b.intrinsic(explicit, operands, attrs, bitSize, components);
  return bitSize ? result : null;
}

/** Once a variable has its place, more may be known of an address than the source promised. */
function improveAlignments(fn: NirFunction, offsets: Map<Variable, number>): void {
  const addresses = analyzeVariableAddresses(fn);
  forEachInstr(fn.body, (instr) => {
    const address = EXPLICIT[instr.op] && addresses.get(instr.srcs[0]);
    if (!address) return;
    const alignMul = Math.min(powerOfTwoIn(address.stride), REGION_ALIGN);
    const known: Attrs = { alignMul, alignOffset: (offsets.get(address.variable)! + address.offset) & (alignMul - 1) };
    if (alignmentOf(known) >= alignmentOf(instr.attrs)) instr.attrs = { ...instr.attrs, ...known };
  });
}

/** Generic pointers and copies must be lowered already. */
export function lowerExplicitIo(fn: NirFunction, offsets: Map<Variable, number>): boolean {
  improveAlignments(fn, offsets);
  return rewrite(fn, (b, instr) => {
    if (instr.op === 'deref_var') return addressOf(b, instr.attrs.variable!, offsets.get(instr.attrs.variable!)!);
    return lowerAccess(b, instr);
  });
}
