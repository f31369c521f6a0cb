/** All that a launch needs to know of a kernel, in terms that no ABI owns. Each ABI makes one from its stored form. */

import type { Target } from '../hardware/targets.ts';
import type { Sampler } from '../kernel/image.ts';
import type { DeclaredArg } from './arguments.ts';
import type { GroupRules } from './geometry.ts';

/** Data that is loaded with the code. `variables` are those at program scope, and `strings` are `printf`'s. */
export type DataSegmentName = 'variables' | 'constants' | 'strings';
export type SegmentName = 'code' | DataSegmentName;

/** Writes the address of `target`, plus `addend`, or one dword of that sum. */
export interface Relocation {
  readonly segment: SegmentName;
  readonly offset: number;
  readonly part: 'address' | 'low' | 'high';
  /** Without one, the addend is the whole value. */
  readonly target: DataSegmentName | undefined;
  readonly addend: bigint;
}

/** Memory that a kernel is told of: an argument by its index, a segment, or one of the launch's own buffers. */
export type Resource = number | DataSegmentName | 'privateMemory' | 'output';

/** One number for each axis, as far as the slot has room. `local` is smaller in a ragged group; `enqueuedLocal` is not. */
export type LaunchSize = 'groupCounts' | 'global' | 'local' | 'enqueuedLocal' | 'offset' | 'dimensions';

// biome-ignore format: a table
export type Query =
  | 'width' | 'height' | 'depth' | 'layers' | 'channelOrder' | 'channelType'
  | 'addressing' | 'normalized' | 'snapsToBorder';

/** A place in the payload, and what goes there. Bytes that no slot covers are zero. */
export type Slot = { readonly offset: number; readonly size: number } & (
  | { readonly holds: 'size'; readonly of: LaunchSize; readonly elementBytes: 2 | 4 }
  /** A buffer's address, the offset of a `local` one, or a value's bytes from `sourceOffset` on. */
  | { readonly holds: 'argument'; readonly arg: number; readonly sourceOffset: number }
  | { readonly holds: 'query'; readonly arg: number; readonly of: Query }
  | { readonly holds: 'address' | 'surfaceHandle'; readonly of: Resource }
  /** `index` is into `samplers`. */
  | { readonly holds: 'samplerHandle'; readonly index: number }
);

/** How the buffers of `local` arguments are placed in shared memory, one after another. */
export interface LocalArguments {
  /** The first one's offset, as the kernel is told it. Those that start at 0 add the static size themselves. */
  readonly firstOffset: number;
  /** By the argument's index. */
  readonly alignments: readonly number[];
  /** Bits that each pointer has besides its offset. */
  readonly tag: bigint;
}

export interface Program {
  readonly simd: number;
  /** Bytes into the code. */
  readonly entry: number;
  readonly spills: boolean;
}

/** How the payload reaches the threads of a group. */
export interface ThreadStart {
  /** Bytes past the program's entry, when the hardware does the work of its first instructions. */
  readonly skippedBytes: number;
  /** What the thread finds in the registers after `r0`. */
  registers(thread: number): Uint8Array;
  /** What `r0.0` points to, where threads load their own payload. */
  readonly indirectData: Uint8Array;
}

export interface Executable extends GroupRules {
  readonly target: Target;
  readonly args: readonly DeclaredArg[];
  readonly code: Uint8Array;
  /** From the narrowest to the widest. */
  readonly programs: readonly Program[];
  readonly data: Partial<Record<DataSegmentName, Uint8Array>>;
  readonly dataAlignment: number;
  readonly relocations: readonly Relocation[];
  readonly payloadBytes: number;
  readonly slots: readonly Slot[];
  /** The binding table, by index. */
  readonly bindings: readonly (Resource | undefined)[];
  /** The table of samplers, by index: each is an argument or a constant. */
  readonly samplers: readonly (number | Sampler | undefined)[];
  readonly localArguments: LocalArguments;
  /** The static size. */
  readonly sharedBytes: number;
  readonly scratchBytesPerThread: number;
  readonly privateBytesPerThread: number;
  readonly hasBarrier: boolean;
  startThreads(payload: Uint8Array, local: readonly number[]): ThreadStart;
}
