/** Performs loads, stores and atomics. */

import { type Access, type Atomic, atomicOperandCount, channelsIn, isBlock } from '../../hardware/messages/message.ts';
import { usesLsc } from '../../hardware/messages/sizes.ts';
import { hex, outOfBounds, SimulationError } from '../errors.ts';
import { addressOf, type Region } from '../memory.ts';
import { I32 } from '../registers.ts';
import type { RegisterAccess } from '../scoreboard/register-access.ts';
import type { Thread } from '../thread.ts';
import { atomicResult } from './atomics.ts';
import { lowestLane, type PayloadLayout, type Performer } from './performer.ts';

/** A data-port load of a byte or a word leaves the rest of the dword undefined. */
export const UNDEFINED_BYTES = 0x5ac3a500;

/** Intel's compiler sets this bit in `local` pointers, so that offset 0 is not null. The hardware ignores it. */
export const NOT_NULL: number = 1 << 28;

export class MemoryMessage implements Performer {
  private readonly message: Access | Atomic;
  private readonly layout: PayloadLayout;
  private readonly isLsc: boolean;
  private readonly isBlock: boolean;
  /** A data-port block store writes dword n only if channel n % 16 is enabled. */
  private readonly masksDwords: boolean;
  /** The dword of the first address, which for a data-port block is in the header; -1 if the descriptor has it. */
  private readonly addressAt: number;
  private readonly addressUnit: number;
  private readonly alignment: number;
  /** The bytes from an address to each element. */
  private readonly elementOffsets: number[];
  /** What the descriptor adds to each address. */
  private readonly addedBytes: number;
  /** That of its instruction. */
  private readonly codeOffset: number;
  /** Set by `locate`, beside the region that it returns. */
  private offset = 0;

  constructor(message: Access | Atomic, layout: PayloadLayout, { inst: { noMask }, offset, target }: RegisterAccess) {
    const { form, count, channelMask } =
      message.kind === 'atomic' ? { form: 'vector', count: 1, channelMask: 1 } : message;
    const isGlobal = message.space === 'global';
    const elements = channelMask ? channelsIn(channelMask) : Array.from({ length: count }, (_, i) => i);
    this.message = message;
    this.layout = layout;
    this.codeOffset = offset;
    this.isLsc = usesLsc(message, target);
    this.isBlock = message.kind !== 'atomic' && isBlock(message);
    this.masksDwords = this.isBlock && !this.isLsc && message.kind === 'store' && !noMask;
    this.addressAt = !this.isBlock || this.isLsc ? layout.addressAt : form === 'hwords' ? -1 : isGlobal ? 0 : 2;
    this.addressUnit = form === 'indexed' ? 4 : form === 'owords' && !isGlobal ? 16 : 1;
    // LSC splits one qword that is out of line, as it does one dword.
    const isOneQword =
      this.isLsc && message.kind !== 'atomic' && form === 'vector' && message.elementBytes === 8 && count === 1;
    this.alignment = form === 'scalar' || isOneQword ? 1 : form === 'owords' ? 16 : message.elementBytes;
    this.addedBytes = message.offsetBytes ?? 0;
    this.elementOffsets = elements.map((element) => element * message.elementBytes);
  }

  perform(thread: Thread, payload: Int32Array, enabled: number, handle: number): void {
    const { message } = this;
    const window = message.space === 'global' ? undefined : this.windowOf(thread, payload, handle);
    const { profiler } = thread.group;
    const isProfiled = profiler && (!window || message.surface !== undefined || message.space === 'shared');
    const addresses: number[] = [];
    for (let rest = this.isBlock ? 1 : enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const region = window ? this.locateIn(window, payload, lane) : this.locate(thread, payload, lane);
      if (this.offset & (this.alignment - 1)) {
        throw new SimulationError(`offset ${this.offset} of ${region.name} is not aligned to ${this.alignment} bytes`);
      }
      if (isProfiled) addresses.push(...this.elementOffsets.map((bytes) => region.start + this.offset + bytes));
      if (message.kind === 'atomic') this.update(message, region, payload, lane);
      else if (this.masksDwords) this.storeEnabledDwords(message, region, payload, enabled);
      else this.transfer(message, region, payload, lane, thread.group.strictBounds);
    }
    if (isProfiled) profiler.countAccess(this.codeOffset, message.space === 'shared', addresses, message.elementBytes);
  }

  /** The one region that 32-bit addresses reach. */
  private windowOf({ group, scratch }: Thread, payload: Int32Array, handle: number): Region {
    const { space, surface } = this.message;
    if (surface !== undefined) return group.surfaces.buffer(surface, handle);
    if (space === 'shared') return group.shared;
    if (space === 'state') return group.target.port.hasScratchSurface ? group.state : scratch;
    const given = this.isLsc ? handle << 4 : this.isBlock ? payload[5] & ~0x3ff : payload[5];
    if (given === scratch.start) return scratch;
    throw outOfBounds(`${hex(given >>> 0)} does not locate this thread's scratch`);
  }

  private locateIn(window: Region, payload: Int32Array, lane: number): Region {
    const { message, addressAt, isLsc } = this;
    const hasBase = !isLsc && this.isBlock;
    const headerOffset = message.space === 'scratch' && !isLsc && !this.isBlock ? payload[2] : 0;
    const address = ((addressAt < 0 ? 0 : payload[addressAt + lane]) + headerOffset + this.addedBytes) >>> 0;
    this.offset = address * this.addressUnit;
    if (message.space === 'shared' && this.offset >>> 28 === 1) this.offset -= NOT_NULL;
    if (message.space === 'state') this.offset += (hasBase ? payload[5] & ~0x3ff : 0) - window.start;
    return window;
  }

  private locate({ group }: Thread, payload: Int32Array, lane: number): Region {
    const address =
      addressOf(payload[this.addressAt + 2 * lane], payload[this.addressAt + 2 * lane + 1]) + this.addedBytes;
    const region = group.global.regionAt(address);
    this.offset = address - region.start;
    return region;
  }

  private transfer(
    { kind, elementBytes }: Access,
    region: Region,
    payload: Int32Array,
    lane: number,
    strictBounds: boolean,
  ): void {
    const { dataAt, responseAt, componentDwords } = this.layout;
    const elementDwords = elementBytes === 8 ? 2 : 1;
    const length = Math.min(elementBytes, 4);
    const stride = this.isBlock ? elementDwords : componentDwords;
    const undefinedBytes = this.isLsc || length === 4 ? 0 : UNDEFINED_BYTES & (-1 << (8 * length));
    for (let element = 0; element < this.elementOffsets.length; element++) {
      for (let half = 0; half < elementDwords; half++) {
        const dword = element * stride + lane * elementDwords + half;
        const offset = this.offset + this.elementOffsets[element] + 4 * half;
        if (kind === 'store') region.store(offset, length, payload[dataAt + dword]);
        else {
          const overhangs = offset + length > region.size && !strictBounds && this.mayOverhang(region, offset, length);
          const value = overhangs ? region.loadOverhang(offset) : region.load(offset, length);
          if (responseAt >= 0) I32[responseAt + dword] = value | undefinedBytes;
        }
      }
    }
  }

  private storeEnabledDwords({ count }: Access, region: Region, payload: Int32Array, enabled: number): void {
    for (let i = 0; i < count; i++)
      if ((enabled >> (i % 16)) & 1) region.store(this.offset + 4 * i, 4, payload[this.layout.dataAt + i]);
  }

  /** Compilers round loads up to a dword, and blocks up to a register, so either may end outside if it starts inside. */
  private mayOverhang(region: Region, offset: number, length: number): boolean {
    return this.isBlock ? this.offset < region.size : length === 4 && offset % 4 === 0 && offset < region.size;
  }

  private update({ op, elementBytes, returns }: Atomic, region: Region, payload: Int32Array, lane: number): void {
    const { dataAt, responseAt, componentDwords } = this.layout;
    const dwords = elementBytes / 4;
    const { offset } = this;
    const join = (dwordAt: (half: number) => number): bigint =>
      BigInt(dwordAt(0) >>> 0) | (dwords === 2 ? BigInt(dwordAt(1) >>> 0) << 32n : 0n);
    const operand = (index: number): bigint => {
      const at = dataAt + index * componentDwords + lane * dwords;
      return index < atomicOperandCount(op) ? join((half) => payload[at + half]) : 0n;
    };
    const old = join((half) => region.load(offset + 4 * half, 4));
    const result = atomicResult(op, 8 * elementBytes, old, operand(0), operand(1));
    for (let half = 0; half < dwords; half++) {
      const dwordOf = (value: bigint): number => Number(BigInt.asIntN(32, half ? value >> 32n : value));
      region.store(offset + 4 * half, 4, dwordOf(result));
      if (returns && responseAt >= 0) I32[responseAt + lane * dwords + half] = dwordOf(old);
    }
  }
}
