/** Builds the atomic operations that the hardware lacks from those that it has. */

import type { Target } from '../../hardware/targets.ts';
import type { AluOp } from '../../nir/alu-ops.ts';
import { Builder } from '../../nir/builder.ts';
import {
  ACCESS,
  type AtomicOp,
  type Attrs,
  alignmentOf,
  type Instr,
  isVolatile,
  type Op,
  SCOPE,
  SEMANTICS,
} from '../../nir/instr.ts';
import type { IntrinsicOp } from '../../nir/intrinsics.ts';
import { rewrite } from '../../nir/rewrite.ts';
import { Block, firstBlock, type NirFunction, type Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';
import { badInput } from '../../support/errors.ts';
import { LIMITS, overLimit } from '../../support/limits.ts';
import { isStore } from './access-runs.ts';

const FENCE: Attrs = {
  memoryScope: SCOPE.workgroup,
  memorySemantics: SEMANTICS.acquireRelease,
  memoryModes: ['mem_shared'],
};

function isNative({ attrs, bitSize }: Instr, target: Target): boolean {
  if (attrs.atomicOp !== 'fadd' && attrs.atomicOp !== 'fmin' && attrs.atomicOp !== 'fmax') return true;
  if (bitSize !== 32) return false;
  return attrs.atomicOp !== 'fadd' || (attrs.mode === 'mem_global' && target.hasGlobalFloatAtomicAdd);
}

/** Float atomics as a compare-and-swap loop. Runs before explicit I/O, and before doubles are lowered. */
export function lowerFloatAtomics(fn: NirFunction, target: Target): boolean {
  return rewrite(fn, (b, instr) => {
    if (instr.op !== 'deref_atomic' || isNative(instr, target)) return undefined;
    const { attrs, bitSize } = instr;
    const [address, operand] = instr.srcs;
    const guess = b.intrinsic(
      'load_deref',
      [address],
      { mode: attrs.mode, alignMul: bitSize / 8, access: ACCESS.volatile },
      bitSize,
    );
    return b.loop([guess], ([expected], breakIf) => {
      const desired = b.alu(attrs.atomicOp as AluOp, expected, operand);
      const found = b.intrinsic(
        'deref_atomic_swap',
        [address, expected, desired],
        { ...attrs, atomicOp: 'cmpxchg' },
        bitSize,
      );
      // Compared as integers, so that a NaN equals itself.
      breakIf(b.alu('ieq', found, expected), [found]);
      return [found];
    })[0];
  });
}

/** Where a load may be served from a stale L1 cache, atomic loads and stores are real atomics, as in Intel's code. */
export function lowerCoherentAccesses(fn: NirFunction): boolean {
  return rewrite(fn, (b, { op, srcs, attrs, bitSize }) => {
    if (!((attrs.access ?? 0) & ACCESS.coherent)) return undefined;
    const atomic = (atomicOp: AtomicOp, address: Instr, value: Instr): Instr =>
      b.intrinsic('global_atomic', [address, value], { atomicOp }, value.bitSize);
    if (op === 'load_global') return atomic('ior', srcs[0], b.int(0, bitSize));
    if (op !== 'store_global') return undefined;
    atomic('xchg', srcs[1], srcs[0]);
    return null;
  });
}

function updated(b: Builder, { attrs, srcs }: Instr, old: Instr): Instr {
  if (attrs.atomicOp === 'cmpxchg') return b.alu('bcsel', b.alu('ieq', old, srcs[1]), srcs[2], old);
  return attrs.atomicOp === 'xchg' ? srcs[1] : b.alu(attrs.atomicOp as AluOp, old, srcs[1]);
}

/** The lane that gets the lock releases it in the same iteration: it could not run while its neighbours spin. */
function underLock(b: Builder, lock: Instr, instr: Instr): Instr {
  const access: Attrs = { alignMul: 8, access: ACCESS.volatile };
  const critical = (): Instr[] => {
    b.intrinsic('barrier', [], FENCE);
    const old = b.intrinsic('load_shared', [instr.srcs[0]], access, 64);
    b.intrinsic('store_shared', [updated(b, instr, old), instr.srcs[0]], access);
    b.intrinsic('barrier', [], FENCE);
    b.intrinsic('shared_atomic', [lock, b.int(0)], { atomicOp: 'xchg' }, 32);
    return [old];
  };
  return b.loop([], (_, breakIf) => {
    const holder = b.intrinsic('shared_atomic_swap', [lock, b.int(0), b.int(1)], { atomicOp: 'cmpxchg' }, 32);
    const acquired = b.alu('ieq', holder, 0);
    breakIf(
      acquired,
      b.ifElse(acquired, critical, () => [b.undef(64)]),
    );
    return [];
  })[0];
}

const WIDE_ATOMICS: Partial<Record<Op, IntrinsicOp>> = {
  load_global: 'global_atomic',
  store_global: 'global_atomic',
  load_shared: 'shared_atomic',
  store_shared: 'shared_atomic',
};

const isWideSharedAtomic = ({ op, bitSize }: Instr): boolean =>
  bitSize === 64 && (op === 'shared_atomic' || op === 'shared_atomic_swap');

/**
 * A load or store of 64 bits moves two dwords, and ignores the lock on shared memory, so an atomic one becomes an
 * update. Before OpenCL 2.0 a volatile store is all there is to write beside updates, so that takes the lock too.
 */
export function lowerWideAtomicAccesses(fn: NirFunction): boolean {
  let hasLock = false;
  forEachInstr(fn.body, (instr) => {
    hasLock ||= isWideSharedAtomic(instr);
  });
  return rewrite(fn, (b, instr) => {
    const { op, srcs, attrs } = instr;
    const atomic = WIDE_ATOMICS[op];
    const isAtomic = (attrs.access ?? 0) & ACCESS.coherent || (hasLock && op === 'store_shared' && isVolatile(instr));
    if (!atomic || !isAtomic) return undefined;
    const data = isStore(instr) ? srcs[0] : instr;
    if (data.bitSize !== 64 || data.components > 1 || alignmentOf(attrs) < 8) return undefined;
    if (!isStore(instr)) return b.intrinsic(atomic, [srcs[0], b.int(0, 64)], { atomicOp: 'ior' }, 64);
    b.intrinsic(atomic, [srcs[1], data], { atomicOp: 'xchg' }, 64);
    return null;
  });
}

/** No message does 64-bit atomics on shared memory, so they take one lock, which the kernel clears as it starts. */
export function lowerWideSharedAtomics(fn: NirFunction, { info }: Shader): boolean {
  const lockOffset = alignUp(info.sharedSize, 4);
  const changed = rewrite(fn, (b, instr) => {
    if (!isWideSharedAtomic(instr)) return undefined;
    if (lockOffset + 4 > LIMITS.sharedBytes.max) {
      const { message } = overLimit('sharedBytes', lockOffset + 4).diagnostics[0];
      throw badInput(`${message}; 64-bit atomics on local memory take 4 bytes of it for a lock`, instr.position);
    }
    return underLock(b, b.int(lockOffset), instr);
  });
  if (!changed) return false;
  info.sharedSize = lockOffset + 4;
  const b = new Builder(fn, [new Block()]);
  b.intrinsic('store_shared', [b.int(0), b.int(lockOffset)], { alignMul: 4 });
  b.intrinsic('barrier', [], { ...FENCE, executionScope: SCOPE.workgroup });
  firstBlock(fn.body).instrs.unshift(...b.block.instrs);
  return true;
}
