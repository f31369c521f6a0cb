/** Builds the atomic operations that the hardware lacks from those that it has. */

import type { Target } from '../../hardware/targets.ts';
import { compareAndSwapLoop, updatedValue } from '../../nir/atomics.ts';
import { Builder } from '../../nir/builder.ts';
import { ACCESS, type Attrs, alignmentOf, type Instr, isVolatile, SCOPE, SEMANTICS } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import { Block, firstBlock, type NirFunction, type Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';
import { badInput } from '../../support/errors.ts';
import { LIMITS, overLimit } from '../../support/limits.ts';

const FENCE: Attrs = {
  memoryScope: SCOPE.workgroup,
  memorySemantics: SEMANTICS.acquireRelease,
  memoryModes: ['mem_shared'],
};

function isNative({ attrs }: Instr, target: Target): boolean {
  return attrs.atomicOp !== 'fadd' || (attrs.mode === 'mem_global' && target.hasGlobalFloatAtomicAdd);
}

/** Runs before explicit I/O. Atomics on doubles are loops already. */
export function lowerFloatAtomics(fn: NirFunction, target: Target): boolean {
  return rewrite(fn, (b, instr) => {
    if (instr.op !== 'deref_atomic' || isNative(instr, target)) return undefined;
    return compareAndSwapLoop(b, 'fadd', instr.srcs[0], instr.srcs[1], instr.attrs.mode!);
  });
}

/** The lane that gets the lock releases it in the same iteration: it could not run while its neighbours spin. */
function underLock(b: Builder, lock: Instr, instr: Instr): Instr {
  const access: Attrs = { alignMul: 8, access: ACCESS.volatile };
  const critical = (): Instr[] => {
    b.intrinsic('barrier', [], FENCE);
    const old = b.intrinsic('load_shared', [instr.srcs[0]], access, 64);
    b.intrinsic('store_shared', [updatedValue(b, instr, old), instr.srcs[0]], access);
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

const isWideSharedAtomic = ({ info, bitSize }: Instr): boolean =>
  bitSize === 64 && info.access === 'atomic' && info.space === 'shared';

/**
 * Makes an update of each atomic load or store that a plain message would get wrong. One of 64 bits moves two dwords,
 * and ignores the lock on shared memory; and on some GPUs a load may be served from a stale L1 cache.
 */
export function lowerAtomicAccesses(fn: NirFunction, target: Target): boolean {
  let hasLock = false;
  forEachInstr(fn.body, (instr) => {
    hasLock ||= isWideSharedAtomic(instr);
  });
  return rewrite(fn, (b, instr) => {
    const { srcs, attrs, info } = instr;
    const [isStore, isGlobal] = [info.access === 'store', info.space === 'global'];
    if ((!isStore && info.access !== 'load') || (!isGlobal && info.space !== 'shared')) return undefined;
    const data = isStore ? srcs[0] : instr;
    const isWide = data.bitSize === 64 && data.components === 1 && alignmentOf(attrs) >= 8;
    const isAtomic = ((attrs.access ?? 0) & ACCESS.coherent) !== 0;
    // Before OpenCL 2.0 a volatile store is the only way to write beside updates.
    const needsLock = hasLock && isStore && !isGlobal && isVolatile(instr);
    if (!(isWide ? isAtomic || needsLock : isAtomic && isGlobal && !target.hasUncachedLoads)) return undefined;
    const operands = isStore ? [srcs[1], data] : [srcs[0], b.int(0, data.bitSize)];
    const op = isGlobal ? 'global_atomic' : 'shared_atomic';
    const old = b.intrinsic(op, operands, { atomicOp: isStore ? 'xchg' : 'ior' }, data.bitSize);
    return isStore ? null : old;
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
