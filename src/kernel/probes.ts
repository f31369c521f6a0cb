/**
 * How a checked build tells the checker what its source does. Each work-item has a mailbox in global memory. A probe
 * stores its operands there and then the number of its site, which calls the checker; a reply takes the place of the
 * first operand. So probes are ordinary stores, and neither the back end nor the simulator knows of them.
 */

import type { SourcePosition } from '../support/errors.ts';
import type { AddressSpace } from './kernel.ts';

export const MAILBOX: { address: number; sizeBytes: number; siteDword: number } = {
  /** Of the first. They follow each other by thread, and then by lane. */
  address: 2 ** 40,
  sizeBytes: 32,
  /** The operands are the dwords around it, so that up to three of them go in one message with it. */
  siteDword: 3,
};

/**
 * A pointer to private or local memory carries the number of its variable, in bits that no access looks at. The bit
 * below them is set, so that stepping before the variable does not borrow from the number.
 */
export const VARIABLE_TAG: { shift: number; bits: number } = { shift: 48, bits: 14 };

/** A variable of the source, or a `local` argument. They are numbered from 1. */
export interface ProbedVariable {
  /** Empty for one that the compiler made. */
  readonly name: string;
  readonly space: AddressSpace;
  /** For a `local` argument the launch gives it. */
  readonly sizeBytes: number;
  readonly argument?: number;
  readonly declared?: SourcePosition;
}

/** One side of a load, a store, an atomic or a copy. Its operands are the two dwords of its address. */
export interface ProbedAccess {
  /** Absent for a generic pointer. */
  readonly space?: AddressSpace;
  /** For one in global or constant memory, whose pointers have no tag. */
  readonly variable?: number;
  readonly alignBytes: number;
}

/**
 * An *origin* is the number of the variable that an unset value came from, or 0 for a value that is set. An *unset
 * word* has an origin in its low half, and a bit for each unset component in its high half.
 */
export type Probe =
  /** Operands: the global id, the linear id of the group, and the size of the group. */
  | { readonly event: 'start' }
  | { readonly event: 'end' }
  /** The variable begins its life. Operands: its address. */
  | { readonly event: 'declare'; readonly variable: number }
  /** Operand: an origin. */
  | { readonly event: 'use'; readonly action: string }
  /** A read replies with an unset word. A write's next operands are a digest of its value, and an unset word. */
  | ({
      readonly event: 'read' | 'write' | 'update';
      readonly componentBytes: number;
      readonly components: number;
      /** It may meet other atomics. */
      readonly isAtomic: boolean;
    } & ProbedAccess)
  /** Operands: the target, the source, and the number of bytes. */
  | { readonly event: 'copy'; readonly target: ProbedAccess; readonly source: ProbedAccess }
  | { readonly event: 'fence' }
  /** Before a barrier, and after it. */
  | { readonly event: 'arrive' | 'pass'; readonly scope: 'work-group' | 'sub-group'; readonly fences: AddressSpace[] };

export type Site<Event extends Probe['event'] = Probe['event']> = Probe & {
  readonly event: Event;
  readonly position: SourcePosition;
  /** The calls that it was inlined through, innermost first. */
  readonly callers: SourcePosition[];
};

export interface Probes {
  readonly sites: Site[];
  readonly variables: ProbedVariable[];
}
