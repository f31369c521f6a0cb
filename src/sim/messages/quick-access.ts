/**
 * A short cut for the commonest messages: loads and stores whose lanes all lie inside one buffer. It works on the
 * registers in place, and leaves anything unusual, and every fault, to `MemoryMessage`.
 */

import type { Access, Message } from '../../hardware/messages/message.ts';
import { addressOf, isCanonical, type Region } from '../memory.ts';
import { I32 } from '../registers.ts';
import type { Thread } from '../thread.ts';
import { NOT_NULL, UNDEFINED_BYTES } from './memory-message.ts';
import { lowestLane, type PayloadLayout, type ShortCut } from './performer.ts';

const OFFSETS = new Int32Array(32);
/** The enabled lanes of the running message, lowest first, and the mask that they were listed from. */
const LANES = new Int32Array(32);
const listed = { mask: 0, count: 0 };

function listLanes(mask: number): number {
  if (mask === listed.mask) return listed.count;
  listed.mask = mask;
  listed.count = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) LANES[listed.count++] = lowestLane(rest);
  return listed.count;
}

export class QuickAccess implements ShortCut {
  readonly isStore: boolean;
  readonly space: Access['space'];
  readonly surface: Access['surface'];
  readonly elementBytes: number;
  readonly elements: number;
  /** Dwords of the registers. */
  readonly addressAt: number;
  readonly valuesAt: number;
  readonly componentDwords: number;
  private readonly lengthBytes: number;
  private readonly alignmentMask: number;
  private readonly undefinedBytes: number;

  /** `starts` and `lengths` are those of the two sources. */
  static of(
    message: Message,
    isLsc: boolean,
    layout: PayloadLayout,
    starts: readonly number[],
    lengths: readonly number[],
  ): QuickAccess | undefined {
    if (message.kind !== 'load' && message.kind !== 'store') return undefined;
    const { kind, form, space, elementBytes, channelMask, offsetBytes } = message;
    const isSimple =
      ['vector', 'scattered', 'scalar'].includes(form) && elementBytes <= 4 && !channelMask && !offsetBytes;
    const valuesAt = kind === 'load' ? layout.responseAt : starts[1];
    if (!isSimple || space === 'scratch' || space === 'state' || lengths[0] !== layout.dataAt || valuesAt < 0)
      return undefined;
    return new QuickAccess(message, isLsc, starts[0], valuesAt, layout.componentDwords);
  }

  private constructor(message: Access, isLsc: boolean, addressAt: number, valuesAt: number, componentDwords: number) {
    const { elementBytes, count } = message;
    this.isStore = message.kind === 'store';
    this.space = message.space;
    this.surface = message.surface;
    this.elementBytes = elementBytes;
    this.elements = count;
    this.addressAt = addressAt;
    this.valuesAt = valuesAt;
    this.componentDwords = componentDwords;
    this.lengthBytes = elementBytes * count;
    this.alignmentMask = elementBytes === 4 ? 3 : 0;
    this.undefinedBytes = isLsc ? 0 : UNDEFINED_BYTES & (-1 << (8 * elementBytes));
  }

  tryToPerform(thread: Thread, enabled: number, handle: number): boolean {
    const region = this.regionOfLane(thread, lowestLane(enabled), handle);
    if (!region) return false;
    const count = listLanes(enabled);
    if (!(this.space === 'global' ? this.locatePointers(region, count) : this.locateOffsets(region, count)))
      return false;
    if (this.isStore) this.store(region, count);
    else this.load(region, count);
    return true;
  }

  /** Undefined where the short cut may not be taken. */
  regionOfLane({ group }: Thread, lane: number, handle: number): Region | undefined {
    const { space, surface } = this;
    if (!group.takesShortCuts || group.random) return undefined;
    let region: Region | undefined;
    if (space === 'global') {
      const at = this.addressAt + 2 * lane;
      region = isCanonical(I32[at + 1]) ? group.global.knownRegionAt(addressOf(I32[at], I32[at + 1])) : undefined;
    } else region = surface === undefined ? group.shared : group.surfaces.knownBuffer(surface, handle);
    return this.isStore && !region?.isWritable ? undefined : region;
  }

  /** The loops gather what is wrong in a sign bit, without a branch. */
  private locatePointers(region: Region, count: number): boolean {
    const { addressAt } = this;
    const firstHigh = I32[addressAt + 2 * LANES[0] + 1];
    const { startLow } = region;
    const startHigh = region.startHigh | (firstHigh & ~0xffff);
    const last = region.quickSize - this.lengthBytes;
    let offsets = 0;
    let rooms = 0;
    let highs = 0;
    for (let i = 0; i < count; i++) {
      const at = addressAt + 2 * LANES[i];
      const low = I32[at];
      const offset = (low - startLow) | 0;
      OFFSETS[i] = offset;
      offsets |= offset;
      rooms |= (last - offset) | 0;
      highs |= I32[at + 1] ^ (startHigh + ((startLow & ~low) >>> 31));
    }
    return (offsets | rooms) >= 0 && ((offsets & this.alignmentMask) | highs) === 0;
  }

  private locateOffsets(region: Region, count: number): boolean {
    const { addressAt } = this;
    const tag = this.space === 'shared' ? I32[addressAt + LANES[0]] & NOT_NULL : 0;
    const last = region.quickSize - this.lengthBytes;
    let offsets = 0;
    let rooms = 0;
    for (let i = 0; i < count; i++) {
      const offset = I32[addressAt + LANES[i]] ^ tag;
      OFFSETS[i] = offset;
      offsets |= offset;
      rooms |= (last - offset) | 0;
    }
    return (offsets | rooms) >= 0 && (offsets & this.alignmentMask) === 0;
  }

  private load({ dwords, view }: Region, count: number): void {
    const { valuesAt, elementBytes, undefinedBytes } = this;
    if (elementBytes === 4) {
      for (let element = 0, at = valuesAt; element < this.elements; element++, at += this.componentDwords) {
        for (let i = 0; i < count; i++) I32[at + LANES[i]] = dwords[(OFFSETS[i] >> 2) + element];
      }
    } else if (elementBytes === 2) {
      for (let i = 0; i < count; i++) I32[valuesAt + LANES[i]] = view.getUint16(OFFSETS[i], true) | undefinedBytes;
    } else {
      for (let i = 0; i < count; i++) I32[valuesAt + LANES[i]] = view.getUint8(OFFSETS[i]) | undefinedBytes;
    }
  }

  /** Where lanes overlap, the highest wins. */
  private store({ dwords, view }: Region, count: number): void {
    const { valuesAt, elementBytes, elements, componentDwords } = this;
    if (elementBytes === 1) for (let i = 0; i < count; i++) view.setUint8(OFFSETS[i], I32[valuesAt + LANES[i]]);
    else if (elementBytes === 2)
      for (let i = 0; i < count; i++) view.setUint16(OFFSETS[i], I32[valuesAt + LANES[i]], true);
    else if (elements === 1) for (let i = 0; i < count; i++) dwords[OFFSETS[i] >> 2] = I32[valuesAt + LANES[i]];
    else {
      for (let i = 0; i < count; i++) {
        for (let n = 0; n < elements; n++)
          dwords[(OFFSETS[i] >> 2) + n] = I32[valuesAt + n * componentDwords + LANES[i]];
      }
    }
  }
}
