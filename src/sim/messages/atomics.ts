/** What an atomic operation stores, given the old value and its operands. */

import type { AtomicOp } from '../../hardware/messages/message.ts';
import { bitsOfFloat, floatFromBits } from '../rounding.ts';

function floatResult(op: AtomicOp, oldBits: number, firstBits: number, secondBits: number): number {
  const [old, first] = [floatFromBits(oldBits), floatFromBits(firstBits)];
  if (op === 'fcmpxchg') return old === first ? secondBits : oldBits;
  if (op === 'fadd' || op === 'fsub') return bitsOfFloat(op === 'fadd' ? old + first : old - first);
  if (Number.isNaN(old) || Number.isNaN(first)) return Number.isNaN(first) ? oldBits : firstBits;
  return bitsOfFloat(op === 'fmin' ? Math.min(old, first) : Math.max(old, first));
}

/** Values are unsigned, and `bits` wide. The caller truncates the result. */
export function atomicResult(op: AtomicOp, bits: number, old: bigint, first: bigint, second: bigint): bigint {
  // biome-ignore format: a table
  switch (op) {
    case 'inc': return old + 1n;
    case 'dec': return old - 1n;
    case 'load': return old;
    case 'xchg': return first;
    case 'add': return old + first;
    case 'sub': return old - first;
    case 'imin': return BigInt.asIntN(bits, first) < BigInt.asIntN(bits, old) ? first : old;
    case 'imax': return BigInt.asIntN(bits, first) > BigInt.asIntN(bits, old) ? first : old;
    case 'umin': return first < old ? first : old;
    case 'umax': return first > old ? first : old;
    case 'cmpxchg': return old === first ? second : old;
    case 'and': return old & first;
    case 'or': return old | first;
    case 'xor': return old ^ first;
    default: return BigInt(floatResult(op, Number(old), Number(first), Number(second)));
  }
}
