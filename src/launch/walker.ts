/** What a driver hands to the GPU: memory, and a command that walks over work-groups. No ABI shows at this level. */

/** A buffer in the GPU's address space. The kernel changes its bytes in place. */
export interface Allocation {
  /** For errors, as in "argument y". */
  readonly name: string;
  readonly start: number;
  readonly bytes: Uint8Array;
  readonly isReadOnly?: boolean;
  /** Called after each store of a dword or less. */
  readonly onStore?: (offset: number) => void;
}

export interface GpuMemory {
  /** The allocation that a 48-bit address lies in, or that it was meant to. */
  find(address: number): Allocation | undefined;
}

/** The addresses from which messages look up surfaces and samplers. */
export interface Heaps {
  readonly bindingTable: number;
  /** The binding table's entries are offsets from here. */
  readonly surfaceStates: number;
  /** Bindless handles are offsets from here. */
  readonly bindlessSurfaceStates: number;
  readonly samplerTable: number;
  /** A sampler message's header has an offset from here. */
  readonly dynamicState: number;
}

export interface Scratch {
  readonly bytesPerThread: number;
  /** For one work-group: each thread's part follows that of the one before. */
  readonly bytes: Uint8Array;
  /** `r0.5`: on the data ports the first thread's offset from General State Base, and with LSC a surface state's. */
  readonly pointer: number;
}

export interface Walker {
  /** Relocated instructions, which end with the array or at eight zero bytes. */
  readonly code: Uint8Array;
  /** The offset of the first instruction to run. */
  readonly entry: number;
  readonly simd: number;
  readonly threadsPerGroup: number;
  /** The lanes that the last thread of a group starts with. */
  readonly lastThreadMask: number;
  /** Group ids run from `firstGroup` up to, and without, `endGroup`. */
  readonly firstGroup: readonly number[];
  readonly endGroup: readonly number[];
  readonly sharedBytes: number;
  readonly hasBarrier: boolean;
  /** What a thread finds in the registers after `r0`, by its index in the group. */
  threadRegisters(thread: number): Uint8Array;
  /** `offset` is from General State Base; it is in `r0.0` where threads load their own payload. */
  readonly indirectData: { readonly offset: number; readonly bytes: Uint8Array };
  readonly scratch: Scratch;
  readonly heaps: Heaps;
}
