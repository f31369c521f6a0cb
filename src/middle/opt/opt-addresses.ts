/**
 * Regroups each address as `(lane part + uniform part) + constant`. The uniform part is then computed once per thread,
 * the lane part is often small enough for 32 bits, and neighbouring accesses show that they share a base.
 */

import type { AluOp } from '../../nir/alu-ops.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { analyzeDivergence } from './analyze-divergence.ts';
import { rewriteSimplified, type Simplifier } from './simplifier.ts';

const MAX_DEPTH = 8;

interface Sum {
  readonly lane: Instr;
  readonly uniform: Instr;
  readonly constant: Instr;
}

/** How a value of another width reaches the address. `u2u` also truncates. */
type Extension = 'u2u' | 'i2i' | null;

const isZero = (value: Instr): boolean => value.isConst && value.value === 0n;

class AddressSplitter {
  private readonly b: Simplifier;
  private readonly bitSize: number;
  private readonly zero: Instr;

  constructor(b: Simplifier, bitSize: number) {
    this.b = b;
    this.bitSize = bitSize;
    this.zero = b.int(0, bitSize);
  }

  regroup(address: Instr): Instr {
    const { lane, uniform, constant } = this.split(address, null, 0);
    return this.b.alu('iadd', this.b.alu('iadd', lane, uniform), constant);
  }

  private split(value: Instr, extension: Extension, depth: number): Sum {
    const { b, zero } = this;
    const parts =
      depth < MAX_DEPTH && this.distributes(value, extension) && this.splitInstr(value, extension, depth + 1);
    if (parts) return parts;
    const whole = extension ? b[extension](value, this.bitSize) : value;
    if (value.isConst) return { lane: zero, uniform: zero, constant: whole };
    return { lane: value.divergent ? whole : zero, uniform: value.divergent ? zero : whole, constant: zero };
  }

  /** Whether extending the operands gives the same as extending the result. Overflow in an address is undefined. */
  private distributes({ op, srcs, flags, bitSize }: Instr, extension: Extension): boolean {
    const { ranges } = this.b;
    if (op === 'ior') return bitSize === 32 && (ranges.ones(srcs[0]) & ranges.ones(srcs[1])) === 0;
    if (bitSize >= this.bitSize) return true;
    if (flags & (extension === 'u2u' ? FLAG.noUnsignedWrap : FLAG.noSignedWrap)) return true;
    return op === 'iadd' && extension === 'u2u' && ranges.sumFits(srcs[0], srcs[1]);
  }

  /** `(x + c) + y`, which does not wrap, as `(x + y) + c`, if the smaller sum cannot wrap either. */
  private withoutConstant(inner: Instr, y: Instr, extension: Extension): Sum | null {
    const { b, zero, bitSize } = this;
    const [x, c] = inner.srcs;
    const addsConstant = (inner.op === 'iadd' || inner.op === 'ior') && c.isConst && c.signedValue > 0n;
    if (!extension || !addsConstant || !this.distributes(inner, extension)) return null;
    if (extension === 'i2i' && !b.ranges.isNonNegative(x) && !b.ranges.isNonNegative(y)) return null;
    const rest = b[extension](b.alu('iadd', x, y), bitSize);
    const [lane, uniform] = y.divergent ? [rest, zero] : [zero, rest];
    return { lane, uniform, constant: b[extension](c, bitSize) };
  }

  private splitInstr({ op, srcs, bitSize }: Instr, extension: Extension, depth: number): Sum | null {
    const { b, zero } = this;
    const [x, y] = srcs;
    if (op === 'u2u32' && x.bitSize === 64 && this.bitSize === 32) return this.split(x, 'u2u', depth);
    if ((op === 'u2u64' || op === 'i2i64') && x.bitSize === 32) {
      return this.split(x, this.bitSize === 32 ? null : op === 'u2u64' ? 'u2u' : 'i2i', depth);
    }
    if (y?.isConst && (op === 'imul' || (op === 'ishl' && y.low < Math.min(bitSize, this.bitSize)))) {
      const factor = op === 'imul' ? this.split(y, extension, depth).constant : y;
      const { lane, uniform, constant } = this.split(x, extension, depth);
      return {
        lane: b.alu(op, lane, factor),
        uniform: b.alu(op, uniform, factor),
        constant: b.alu(op, constant, factor),
      };
    }
    if (op === 'imul' && x.divergent !== y.divergent && bitSize === 32 && this.bitSize === 32) {
      // The rows around a lane's own then cost one multiplication between them.
      const [row, pitch] = x.divergent ? [x, y] : [y, x];
      const { lane, uniform, constant } = this.split(row, null, depth);
      return {
        lane: b.alu(op, lane, pitch),
        uniform: b.alu(op, b.alu('iadd', uniform, constant), pitch),
        constant: zero,
      };
    }
    if (op !== 'iadd' && op !== 'ior' && op !== 'isub') return null;
    const twoLaneParts = x.divergent && y.divergent;
    // One add of 32 bits is cheaper than one of 64, unless it hides a constant or separates the lanes' part.
    if (bitSize < this.bitSize && (twoLaneParts || !(x.divergent || y.divergent || y.isConst)))
      return op === 'iadd' ? (this.withoutConstant(x, y, extension) ?? this.withoutConstant(y, x, extension)) : null;
    const combine: AluOp = op === 'isub' ? 'isub' : 'iadd';
    const [left, right] = [x, y].map((src) => this.split(src, extension, depth));
    const constant = b.alu(combine, left.constant, right.constant);
    // Either side may be shared with other addresses, or sit outside a loop, so each stays whole.
    if (twoLaneParts && !isZero(left.lane) && !isZero(right.lane)) {
      const [first, second] = [left, right].map(({ lane, uniform }) => b.alu('iadd', lane, uniform));
      return { lane: b.alu(combine, first, second), uniform: zero, constant };
    }
    return {
      lane: b.alu(combine, left.lane, right.lane),
      uniform: b.alu(combine, left.uniform, right.uniform),
      constant,
    };
  }
}

export function optAddresses(fn: NirFunction, shader: Shader): boolean {
  analyzeDivergence(fn);
  return rewriteSimplified(fn, shader, (b, instr) => {
    const index = instr.info.intrinsic?.addressSrc ?? -1;
    if (index < 0 || !instr.srcs[index].info.alu) return undefined;
    instr.srcs[index] = new AddressSplitter(b, instr.srcs[index].bitSize).regroup(instr.srcs[index]);
    return instr;
  });
}
