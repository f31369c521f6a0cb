/** What the messages to memory can do on a GPU. `messages/` has their bits. */
export interface MemoryPort {
  /** Gfx12.5 has them beside the load/store cache, and uses them for images. */
  readonly hasDataPorts: boolean;
  /** The most lanes of one message, and of one atomic at 64-bit addresses. */
  readonly maxLanes: number;
  readonly maxGlobalAtomicLanes: number;
  /** The same for a typed message to an image. */
  readonly maxTypedLanes: number;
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
  /** For scratch it must. */
  readonly scratchUsesExBso: boolean;
  /** A message can add a constant to all its addresses. */
  readonly hasAddressOffsets: boolean;
  /** The index in the binding table that stands for General State Base, or null where flat addresses count from it. */
  readonly stateBinding: number | null;
}

export const DATA_PORTS: MemoryPort = {
  hasDataPorts: true,
  maxLanes: 16,
  maxGlobalAtomicLanes: 8,
  maxTypedLanes: 8,
  minPayloadLanes: 8,
  maxBlockDwords: 32,
  hasScalarBlocks: false,
  zeroExtends: false,
  hasScratchSurface: false,
  hasExBso: false,
  scratchUsesExBso: false,
  hasAddressOffsets: false,
  stateBinding: null,
};

export const LOAD_STORE_CACHE: MemoryPort = {
  hasDataPorts: true,
  maxLanes: 16,
  maxGlobalAtomicLanes: 16,
  maxTypedLanes: 8,
  minPayloadLanes: 1,
  maxBlockDwords: 64,
  hasScalarBlocks: true,
  zeroExtends: true,
  hasScratchSurface: true,
  hasExBso: true,
  scratchUsesExBso: false,
  hasAddressOffsets: false,
  stateBinding: null,
};

export const XE2_LOAD_STORE_CACHE: MemoryPort = {
  ...LOAD_STORE_CACHE,
  hasDataPorts: false,
  maxLanes: 32,
  maxGlobalAtomicLanes: 32,
  maxTypedLanes: 32,
  scratchUsesExBso: true,
  hasAddressOffsets: true,
  stateBinding: 255,
};
