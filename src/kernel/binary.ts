import type { SimdWidth } from './abi.ts';
import type { KernelArg } from './kernel.ts';

/** Data that is loaded beside the code, at an address that the code learns by relocation. */
export const SEGMENTS = ['constants', 'globals', 'strings'] as const;
export type Segment = (typeof SEGMENTS)[number];

export interface Relocation {
  /** Where the `mov` starts whose immediate takes the address. */
  readonly offset: number;
  readonly segment: Segment;
  readonly half: 'low' | 'high';
}

export interface CodeStats {
  readonly simd: SimdWidth;
  readonly instructions: number;
  /** The most GRFs that are in use at once. */
  readonly registers: number;
  /** Stores to scratch and loads from it that the allocator added. */
  readonly spills: number;
  readonly fills: number;
}

/** One compiled kernel, as plain data in no one's format. An ABI's container turns it into what users store. */
export interface Binary<Payload = unknown> {
  readonly name: string;
  readonly platform: string;
  readonly simd: SimdWidth;
  /** The instructions alone. */
  readonly code: Uint8Array;
  readonly segments: Readonly<Record<Segment, Uint8Array>>;
  readonly relocations: Relocation[];
  /** Where `globals` holds addresses within itself, as 64-bit offsets from its start. */
  readonly globalPointers: readonly number[];
  readonly args: KernelArg[];
  readonly argsSize: number;
  /** Zeros when the size is chosen at launch. */
  readonly groupSize: readonly [number, number, number];
  readonly allowsRaggedGroups: boolean;
  readonly sharedBytes: number;
  /** For each thread: zero, or a power of two. */
  readonly scratchBytes: number;
  readonly usesBarrier: boolean;
  readonly usesVolatile: boolean;
  /** Where the code expects what a launch supplies, in the terms of the ABI that it was compiled for. */
  readonly payload: Payload;
  readonly stats: CodeStats;
}
