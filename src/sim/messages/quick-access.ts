/**
 * A short cut for the commonest messages: loads and stores whose lanes all lie inside one buffer. It works on the
 * registers in place, and leaves anything unusual, and every fault, to `MemoryMessage`.
 */

import type { Access, Message } from '../../hardware/messages/message.ts';
import { addressOf, type GlobalMemory, isCanonical, type Region } from '../memory.ts';
import { I32 } from '../registers.ts';
import type { Thread } from '../thread.ts';
import { NOT_NULL, UNDEFINED_BYTES } from './memory-message.ts';
import { lowestLane, type PayloadLayout } from './performer.ts';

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

export class QuickAccess {
  private readonly isStore: boolean;
  private readonly space: Access['space'];
  private readonly surface: Access['surface'];
  private readonly elementBytes: number;
  private readonly elements: number;
  /** Dwords of the registers. */
  private readonly addressAt: number;
  private readonly valuesAt: number;
  private readonly componentDwords: number;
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

  /** Returns false, having changed nothing, if it cannot. It never throws. */
  tryToPerform({ group }: Thread, enabled: number, handle: number): boolean {
    const { space, surface } = this;
    if (!group.takesShortCuts || group.random) return false;
    const count = listLanes(enabled);
    let region: Region | undefined;
    if (space === 'global') region = this.locatePointers(group.global, count);
    else
      region = this.locateOffsets(
        surface === undefined ? group.shared : group.surfaces.knownBuffer(surface, handle),
        count,
      );
    if (!region || (this.isStore && !region.isWritable)) return false;
    if (this.isStore) this.store(region, count);
    else this.load(region, count);
    return true;
  }

  /** The loops gather what is wrong in a sign bit, without a branch. */
  private locatePointers(memory: GlobalMemory, count: number): Region | undefined {
    const { addressAt } = this;
    const firstHigh = I32[addressAt + 2 * LANES[0] + 1];
    const region = isCanonical(firstHigh)
      ? memory.knownRegionAt(addressOf(I32[addressAt + 2 * LANES[0]], firstHigh))
      : undefined;
    if (!region) return undefined;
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
    return (offsets | rooms) < 0 || offsets & this.alignmentMask || highs !== 0 ? undefined : region;
  }

  private locateOffsets(region: Region | undefined, count: number): Region | undefined {
    if (!region) return undefined;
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
    return (offsets | rooms) < 0 || offsets & this.alignmentMask ? undefined : region;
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
