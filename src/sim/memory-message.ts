/** Performs loads, stores and atomics, from a copy of their payload into the registers of their response. */

import type { Instruction } from '../hardware/isa/instruction.ts';
import { GRF_DWORDS } from '../hardware/isa/operand.ts';
import {
  type Access,
  type Atomic,
  atomicOperandCount,
  grfsFor,
  isBlock,
  type MessageSizes,
  payloadLanes,
} from '../hardware/messages/message.ts';
import { atomicResult } from './atomics.ts';
import { SimulationError } from './errors.ts';
import { addressOf, type Region } from './memory.ts';
import { I32 } from './registers.ts';
import type { Thread } from './thread.ts';

/** A data-port load of a byte or a word leaves the rest of the dword undefined. */
const UNDEFINED_BYTES = 0x5ac3a500;

const OFFSETS = new Int32Array(16);

export class MemoryMessage {
  private readonly message: Access | Atomic;
  private readonly hasLsc: boolean;
  private readonly isBlock: boolean;
  private readonly isDwordVector: boolean;
  /** A data-port block store writes dword n only if channel n % 16 is enabled. */
  private readonly masksDwords: boolean;
  /** Where the parts of the payload start, in dwords. */
  private readonly addressAt: number;
  private readonly dataAt: number;
  /** The dword of the registers at which the response starts, or -1 when it is dropped. */
  private readonly responseAt: number;
  private readonly componentDwords: number;
  private readonly addressUnit: number;
  private readonly alignment: number;
  /** Set by `locate`, beside the region that it returns. */
  private offset = 0;

  constructor(message: Access | Atomic, sizes: MessageSizes, inst: Instruction, hasLsc: boolean, responseAt: number) {
    const form = message.kind === 'atomic' ? 'vector' : message.form;
    const isGlobal = message.space === 'global';
    this.message = message;
    this.hasLsc = hasLsc;
    this.isBlock = message.kind !== 'atomic' && isBlock(message);
    this.isDwordVector =
      message.kind !== 'atomic' && form === 'vector' && message.elementBytes === 4 && message.space === 'global';
    this.masksDwords = form === 'owords' && message.kind === 'store' && !inst.noMask;
    this.addressAt = sizes.addressGrfs > 0 ? sizes.headerGrfs * GRF_DWORDS : isGlobal ? 0 : 2;
    this.dataAt = (sizes.headerGrfs + sizes.addressGrfs) * GRF_DWORDS;
    this.responseAt = responseAt;
    this.componentDwords =
      grfsFor(payloadLanes(inst.execSize, hasLsc) * Math.max(message.elementBytes, 4)) * GRF_DWORDS;
    this.addressUnit = form === 'indexed' ? 4 : form === 'owords' && !isGlobal ? 16 : 1;
    this.alignment = form === 'scalar' ? 1 : form === 'owords' ? 16 : message.elementBytes;
  }

  perform(thread: Thread, payload: Int32Array, enabled: number): void {
    const { message } = this;
    if (this.isDwordVector && this.transferAtOnce(message as Access, thread, payload, enabled)) return;
    for (let rest = this.isBlock ? 1 : enabled; rest !== 0; rest &= rest - 1) {
      const lane = 31 - Math.clz32(rest & -rest);
      const region = this.locate(thread, payload, lane);
      if (this.offset & (this.alignment - 1)) {
        throw new SimulationError(`offset ${this.offset} of ${region.name} is not aligned to ${this.alignment} bytes`);
      }
      if (message.kind === 'atomic') this.update(message, region, payload, lane);
      else if (this.masksDwords) this.storeEnabledDwords(message, region, payload, enabled);
      else this.transfer(message, region, payload, lane, thread.group.strictBounds);
    }
  }

  /** The commonest message, when every lane is aligned and inside one buffer. Otherwise it returns false, untried. */
  private transferAtOnce({ kind, count }: Access, thread: Thread, payload: Int32Array, enabled: number): boolean {
    const first = 31 - Math.clz32(enabled & -enabled);
    const end = 32 - Math.clz32(enabled);
    const region = this.locate(thread, payload, first);
    const { view, size, start } = region;
    if (kind === 'store' ? !region.isWritable : this.responseAt < 0) return false;
    for (let lane = first; lane < end; lane++) {
      if (!((enabled >> lane) & 1)) continue;
      const offset = addressOf(payload[2 * lane], payload[2 * lane + 1]) - start;
      if (offset < 0 || offset > size - 4 * count || offset & 3) return false;
      OFFSETS[lane] = offset;
    }
    for (let element = 0; element < count; element++) {
      const at = (kind === 'store' ? this.dataAt : this.responseAt) + element * this.componentDwords;
      for (let lane = first; lane < end; lane++) {
        if (!((enabled >> lane) & 1)) continue;
        if (kind === 'store') view.setInt32(OFFSETS[lane] + 4 * element, payload[at + lane], true);
        else I32[at + lane] = view.getInt32(OFFSETS[lane] + 4 * element, true);
      }
    }
    return true;
  }

  private locate(thread: Thread, payload: Int32Array, lane: number): Region {
    const { space } = this.message;
    const { group } = thread;
    if (space === 'global') {
      const address = addressOf(payload[this.addressAt + 2 * lane], payload[this.addressAt + 2 * lane + 1]);
      const region = group.global.regionAt(address);
      this.offset = address - region.start;
      return region;
    }
    const headerOffset = space === 'scratch' && !this.hasLsc && !this.isBlock ? payload[2] : 0;
    this.offset = ((payload[this.addressAt + lane] + headerOffset) >>> 0) * this.addressUnit;
    if (space !== 'state') return space === 'shared' ? group.shared : thread.scratch;
    this.offset -= group.state.start;
    return group.state;
  }

  private transfer(
    { kind, elementBytes, count }: Access,
    region: Region,
    payload: Int32Array,
    lane: number,
    strictBounds: boolean,
  ): void {
    const elementDwords = elementBytes === 8 ? 2 : 1;
    const length = Math.min(elementBytes, 4);
    const stride = this.isBlock ? elementDwords : this.componentDwords;
    const undefinedBytes = this.hasLsc || length === 4 ? 0 : UNDEFINED_BYTES & (-1 << (8 * length));
    for (let element = 0; element < count; element++) {
      for (let half = 0; half < elementDwords; half++) {
        const dword = element * stride + lane * elementDwords + half;
        const offset = this.offset + element * elementBytes + 4 * half;
        if (kind === 'store') region.store(offset, length, payload[this.dataAt + dword]);
        else {
          const overhangs = offset + length > region.size && !strictBounds && this.mayOverhang(region, offset, length);
          const value = overhangs ? region.loadOverhang(offset) : region.load(offset, length);
          if (this.responseAt >= 0) I32[this.responseAt + dword] = value | undefinedBytes;
        }
      }
    }
  }

  private storeEnabledDwords({ count }: Access, region: Region, payload: Int32Array, enabled: number): void {
    for (let i = 0; i < count; i++)
      if ((enabled >> (i % 16)) & 1) region.store(this.offset + 4 * i, 4, payload[this.dataAt + i]);
  }

  /** Compilers round loads up to a dword, and blocks up to a register, so either may end outside if it starts inside. */
  private mayOverhang(region: Region, offset: number, length: number): boolean {
    return this.isBlock ? this.offset < region.size : length === 4 && offset % 4 === 0 && offset < region.size;
  }

  private update({ op, elementBytes, returns }: Atomic, region: Region, payload: Int32Array, lane: number): void {
    const dwords = elementBytes / 4;
    const { offset } = this;
    const join = (dwordAt: (half: number) => number): bigint =>
      BigInt(dwordAt(0) >>> 0) | (dwords === 2 ? BigInt(dwordAt(1) >>> 0) << 32n : 0n);
    const operand = (index: number): bigint => {
      const at = this.dataAt + index * this.componentDwords + lane * dwords;
      return index < atomicOperandCount(op) ? join((half) => payload[at + half]) : 0n;
    };
    const old = join((half) => region.load(offset + 4 * half, 4));
    const result = atomicResult(op, 8 * elementBytes, old, operand(0), operand(1));
    for (let half = 0; half < dwords; half++) {
      const dwordOf = (value: bigint): number => Number(BigInt.asIntN(32, half ? value >> 32n : value));
      region.store(offset + 4 * half, 4, dwordOf(result));
      if (returns && this.responseAt >= 0) I32[this.responseAt + lane * dwords + half] = dwordOf(old);
    }
  }
}
