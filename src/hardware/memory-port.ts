/** What the messages to memory can do on a GPU. `messages/` has their bits. */
export interface MemoryPort {
  /** Gfx12.5 has them beside the load/store cache, and uses them for images. */
  readonly hasDataPorts: boolean;
  /** The most lanes of one message, and of one atomic at 64-bit addresses. */
  readonly maxLanes: number;
  readonly maxGlobalAtomicLanes: number;
  /** A payload is laid out for at least this many lanes, however few run. */
  readonly minPayloadLanes: number;
  readonly maxBlockDwords: number;
  /** A block is one lane's access, of any size and at any dword; otherwise it is whole owords, and has a header. */
  readonly hasScalarBlocks: boolean;
  /** A load of a byte or a word clears the rest of its dword. */
  readonly zeroExtends: boolean;
  /** Scratch is a surface, which the extended descriptor names; otherwise a header locates it. */
  readonly hasScratchSurface: boolean;
  /** An extended descriptor in `a0` may hold a surface's offset alone. */
  readonly hasExBso: boolean;
}

export const DATA_PORTS: MemoryPort = {
  hasDataPorts: true,
  maxLanes: 16,
  maxGlobalAtomicLanes: 8,
  minPayloadLanes: 8,
  maxBlockDwords: 32,
  hasScalarBlocks: false,
  zeroExtends: false,
  hasScratchSurface: false,
  hasExBso: false,
};

export const LOAD_STORE_CACHE: MemoryPort = {
  hasDataPorts: true,
  maxLanes: 16,
  maxGlobalAtomicLanes: 16,
  minPayloadLanes: 1,
  maxBlockDwords: 64,
  hasScalarBlocks: true,
  zeroExtends: true,
  hasScratchSurface: true,
  hasExBso: true,
};

export const XE2_LOAD_STORE_CACHE: MemoryPort = { ...LOAD_STORE_CACHE, maxLanes: 32, maxGlobalAtomicLanes: 32 };
