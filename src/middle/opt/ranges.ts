/**
 * What is known about integers of up to 32 bits: an unsigned upper bound, and which bits may be set. Facts are found on
 * demand and kept. They rest on no overflow flag, so they hold for every input.
 */

import { MAX_SUBGROUP_SIZE, MAX_SUBGROUPS } from '../../nir/execution-model.ts';
import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, ShaderInfo } from '../../nir/shader.ts';
import { counterBound, findRepeats, type Repeat, stepOf } from './induction.ts';

const MAX_DEPTH = 24;
const UNKNOWN = Number.POSITIVE_INFINITY;

/** All bits up to the highest one of `max`. */
const fillDown = (max: number): number => (max === 0 ? 0 : -1 >>> Math.clz32(max));
const lowestBit = (ones: number): number => (ones === 0 ? 2 ** 32 : (ones & -ones) >>> 0);
/** The bits that a multiple of `power` may have. */
const multiplesOf = (power: number): number => (power >= 2 ** 32 ? 0 : -power);

export class Ranges {
  private readonly info: ShaderInfo;
  /** Three for each id: whether it is known, its bound, and its bits. It grows with the function. */
  private facts = new Uint32Array(0);
  private readonly fn: NirFunction;
  private readonly repeats: Map<Instr, Repeat[]>;
  private depth = 0;

  constructor(fn: NirFunction, info: ShaderInfo) {
    this.fn = fn;
    this.info = info;
    this.repeats = findRepeats(fn);
  }

  /** Infinity for a 64-bit value. */
  max(value: Instr): number {
    if (value.bitSize > 32) return UNKNOWN;
    if (value.isConst) return value.low;
    this.analyze(value);
    return this.facts[3 * value.id + 1];
  }

  /** The bits that may be set, as a signed 32-bit mask; of a 64-bit value, nothing is known. */
  ones(value: Instr): number {
    if (value.bitSize > 32) return -1;
    if (value.isConst) return value.low | 0;
    this.analyze(value);
    return this.facts[3 * value.id + 2] | 0;
  }

  isNonNegative(value: Instr): boolean {
    return this.max(value) < 2 ** (value.bitSize - 1);
  }

  /** Whether the unsigned sum always fits. */
  sumFits(a: Instr, b: Instr): boolean {
    return this.max(a) + this.max(b) < 2 ** a.bitSize || (a.bitSize <= 32 && (this.ones(a) & this.ones(b)) === 0);
  }

  private record({ id }: Instr, max: number, ones: number): void {
    if (3 * id >= this.facts.length) {
      const grown = new Uint32Array(6 * this.fn.idCount);
      grown.set(this.facts);
      this.facts = grown;
    }
    this.facts[3 * id] = 1;
    this.facts[3 * id + 1] = max;
    this.facts[3 * id + 2] = ones;
  }

  private analyze(value: Instr): void {
    if (3 * value.id < this.facts.length && this.facts[3 * value.id]) return;
    const all = -1 >>> (32 - value.bitSize);
    // A cycle through a phi sees "anything".
    this.record(value, all, all);
    if (this.depth >= MAX_DEPTH) return;
    this.depth++;
    const max = Math.min(this.findMax(value), all);
    const ones = this.findOnes(value) & fillDown(max);
    this.depth--;
    this.record(value, Math.min(max, ones >>> 0), ones);
  }

  private findMax(value: Instr): number {
    const [a, b, c] = value.srcs;
    const shift = b?.isConst ? b.low & (value.bitSize - 1) : -1;
    switch (value.op) {
      case 'iadd':
      case 'ior':
      case 'ixor':
      case 'uadd_sat':
        return this.max(a) + this.max(b);
      case 'isub':
        return a.isConst && a.low >= this.max(b) ? a.low : UNKNOWN;
      case 'imul':
      case 'umul_32x16':
        return this.max(a) * this.max(b);
      case 'umul_high':
        return Math.ceil((this.max(a) * this.max(b)) / 2 ** value.bitSize);
      case 'ishl':
        return this.max(a) * 2 ** (shift < 0 ? Math.min(this.max(b), 32) : shift);
      case 'ishr':
      case 'ushr':
        if (value.op === 'ishr' && !this.isNonNegative(a)) return UNKNOWN;
        return this.max(a) >>> Math.max(shift, 0);
      case 'iand':
      case 'umin':
        return Math.min(this.max(a), this.max(b));
      case 'umax':
      case 'imax':
      case 'uabs_usub':
        return Math.max(this.max(a), this.max(b));
      case 'imin':
        return this.isNonNegative(a) && this.isNonNegative(b) ? Math.min(this.max(a), this.max(b)) : UNKNOWN;
      case 'udiv':
        return b.isConst && b.low > 0 ? Math.floor(this.max(a) / b.low) : UNKNOWN;
      case 'umod':
        return b.isConst && b.low > 0 ? Math.min(this.max(a), b.low - 1) : UNKNOWN;
      case 'usub_sat':
      case 'u2u8':
      case 'u2u16':
      case 'u2u32':
        return this.max(a);
      case 'extract_u8':
        return b.isConst ? Math.min(0xff, this.max(a) >>> (b.low * 8)) : 0xff;
      case 'extract_u16':
        return b.isConst ? Math.min(0xffff, this.max(a) >>> (b.low * 16)) : 0xffff;
      case 'bcsel':
        return Math.max(this.max(b), this.max(c));
      case 'b2i8':
      case 'b2i16':
      case 'b2i32':
      case 'uadd_carry':
      case 'usub_borrow':
        return 1;
      case 'uclz':
        return 32;
      case 'bit_count':
        return a.bitSize;
      case 'phi':
        return this.findPhiMax(value);
      case 'mov':
        return a.op === 'load_local_invocation_id' ? this.maxLocalId(value.attrs.component ?? 0) : UNKNOWN;
      case 'load_given_local_id':
      case 'load_first_local_id':
        return this.maxLocalId(value.attrs.component ?? 0);
      case 'load_local_invocation_index':
        return (this.maxLocalId(0) + 1) * (this.maxLocalId(1) + 1) * (this.maxLocalId(2) + 1) - 1;
      case 'load_subgroup_invocation':
        return (this.info.subgroupSize || MAX_SUBGROUP_SIZE) - 1;
      case 'load_subgroup_size':
        return MAX_SUBGROUP_SIZE;
      case 'load_subgroup_id':
        return this.maxSubgroupId();
      default:
        return UNKNOWN;
    }
  }

  private maxLocalId(axis: number): number {
    return (this.info.workgroupSize[axis] || MAX_SUBGROUPS * MAX_SUBGROUP_SIZE) - 1;
  }

  private maxSubgroupId(): number {
    const { workgroupSize, subgroupSize } = this.info;
    const items = workgroupSize[0] * workgroupSize[1] * workgroupSize[2];
    return (items && subgroupSize ? Math.ceil(items / subgroupSize) : MAX_SUBGROUPS) - 1;
  }

  private findPhiMax(phi: Instr): number {
    const repeats = phi.bitSize === 32 ? (this.repeats.get(phi) ?? []) : [];
    const bound = Math.min(...repeats.map((repeat) => counterBound(phi, repeat, (value) => this.max(value))));
    return bound < 2 ** 32 ? bound : phi.srcs.reduce((max, src) => Math.max(max, this.max(src)), 0);
  }

  private findOnes(value: Instr): number {
    const [a, b, c] = value.srcs;
    const shift = b?.isConst ? b.low & (value.bitSize - 1) : -1;
    switch (value.op) {
      case 'iand':
        return this.ones(a) & this.ones(b);
      case 'ior':
      case 'ixor':
        return this.ones(a) | this.ones(b);
      case 'iadd':
      case 'isub': {
        const either = this.ones(a) | this.ones(b);
        return value.op === 'iadd' && (this.ones(a) & this.ones(b)) === 0 ? either : multiplesOf(lowestBit(either));
      }
      case 'imul':
        return multiplesOf(lowestBit(this.ones(a)) * lowestBit(this.ones(b)));
      case 'ishl':
        return shift < 0 ? multiplesOf(lowestBit(this.ones(a))) : this.ones(a) << shift;
      case 'ushr':
        return shift < 0 ? -1 : this.ones(a) >>> shift;
      case 'u2u8':
      case 'u2u16':
      case 'u2u32':
        return this.ones(a);
      case 'bcsel':
        return this.ones(b) | this.ones(c);
      case 'phi': {
        const step = this.repeats.has(value) && stepOf(value);
        if (step) return multiplesOf(lowestBit(this.ones(a) | this.ones(step)));
        return value.srcs.reduce((ones, src) => ones | this.ones(src), 0);
      }
      default:
        return -1;
    }
  }
}
