/** A short cut for the load/store cache's block loads, with which every thread fetches its payload. */

import type { Message } from '../../hardware/messages/message.ts';
import { I32 } from '../registers.ts';
import type { Thread } from '../thread.ts';
import type { PayloadLayout, ShortCut } from './performer.ts';

export class QuickBlock implements ShortCut {
  /** Dwords of the registers. */
  private readonly addressAt: number;
  private readonly responseAt: number;
  private readonly dwords: number;
  private readonly addedBytes: number;

  static of(
    message: Message,
    isLsc: boolean,
    { responseAt }: PayloadLayout,
    addressAt: number,
  ): QuickBlock | undefined {
    if (!isLsc || message.kind !== 'load' || message.form !== 'block' || message.space !== 'state') return undefined;
    const { elementBytes, count, offsetBytes = 0 } = message;
    return elementBytes === 4 && responseAt >= 0
      ? new QuickBlock(addressAt, responseAt, count, offsetBytes)
      : undefined;
  }

  private constructor(addressAt: number, responseAt: number, dwords: number, addedBytes: number) {
    this.addressAt = addressAt;
    this.responseAt = responseAt;
    this.dwords = dwords;
    this.addedBytes = addedBytes;
  }

  tryToPerform({ group: { takesShortCuts, random, state } }: Thread): boolean {
    const { responseAt, dwords } = this;
    const offset = ((I32[this.addressAt] + this.addedBytes) >>> 0) - state.start;
    if (!takesShortCuts || random || offset < 0 || offset & 3 || offset + 4 * dwords > state.quickSize) return false;
    const source = state.dwords;
    for (let i = 0; i < dwords; i++) I32[responseAt + i] = source[(offset >> 2) + i];
    return true;
  }
}
