import type { Thread } from '../thread.ts';

/** Where the parts of a message are, in dwords. */
export interface PayloadLayout {
  /** Into the payload. */
  readonly addressAt: number;
  readonly dataAt: number;
  /** Into the registers, or -1 when the response is dropped. */
  readonly responseAt: number;
  /** From one component to the next, each of which has an element for every lane. */
  readonly componentDwords: number;
}

/** Does what a shared function does with a message, from a copy of its payload into the registers of its response. */
export interface Performer {
  /** `handle` is the offset of the surface state that the extended descriptor names, if any. */
  perform(thread: Thread, payload: Int32Array, enabled: number, handle: number): void;
}

/** Does the same for the commonest cases, on the registers in place. */
export interface ShortCut {
  /** Returns false, having changed nothing, if it cannot. It never throws. */
  tryToPerform(thread: Thread, enabled: number, handle: number): boolean;
}

export const lowestLane = (lanes: number): number => 31 - Math.clz32(lanes & -lanes);
