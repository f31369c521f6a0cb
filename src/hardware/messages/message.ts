/** What a send asks for, in terms that all generations share. `descriptors.ts` maps it to and from bits. */

// biome-ignore format: a table
export const SFID = {
  sampler: 2, gateway: 3, threadSpawner: 7, dataPort0: 10, dataPort1: 12, tgm: 13, slm: 14, ugm: 15,
} as const;

/**
 * - `global`: 64-bit addresses.
 * - `shared`: 32-bit offsets into the group's shared memory.
 * - `scratch`: 32-bit offsets into the thread's scratch. A data-port message starts with a header whose dword 5 is
 *   `r0.5 & ~0x3ff`, dword 3 is `r0.3 & 15` and dword 2 is zero. An LSC message takes its extended descriptor from
 *   `a0`: `(r0.5 & ~0x3ff) | (second source's registers << 6) | sfid`.
 * - `state`: 32-bit offsets from General State Base. The payload lies there if threads load it themselves, and
 *   scratch if it is no surface. The header of a data-port block has zero in dword 5.
 * - `surface`: 32-bit offsets into a buffer that a surface state describes.
 */
export type MemorySpace = 'global' | 'shared' | 'scratch' | 'state' | 'surface';

/** An index into the binding table. A bindless surface's handle is the extended descriptor, in `a0`. */
export type SurfaceRef = number | 'bindless';

/**
 * - `vector`: `count` aligned elements a lane, from a byte address each. Each component fills whole registers.
 * - `scattered`: the same, as the data port's message for 1, 2, 4 or 8 dwords or qwords of `global` memory.
 * - `scalar`: one element of 1, 2 or 4 bytes a lane, at any alignment, in the low bytes of a dword. The other bytes
 *   are undefined after a data-port load, and zero after an LSC load.
 * - `indexed`: one dword a lane, whose address counts dwords. Data port only.
 * - `block`: `count` consecutive elements from one dword-aligned address, whatever the execution mask. On the data
 *   ports the address is in the header (dwords 0 and 1 for `global`, else dword 2), and `count` is 4, 8, 16 or 32.
 * - `owords`: a data-port block that is 16-byte aligned, as every stored one must be. Outside `global` its address
 *   counts 16-byte units. Without `noMask`, a store writes dword n only if channel n % 16 is enabled.
 * - `hwords`: the like for 8 to 64 dwords of `scratch`, whose header is `r0` and whose offset is in the descriptor.
 */
export type AccessForm = 'vector' | 'scattered' | 'scalar' | 'indexed' | 'block' | 'owords' | 'hwords';

// biome-ignore format: a table
export type AtomicOp =
  | 'inc' | 'dec' | 'load' | 'xchg' | 'add' | 'sub' | 'imin' | 'imax' | 'umin' | 'umax' | 'cmpxchg'
  | 'and' | 'or' | 'xor' | 'fadd' | 'fsub' | 'fmin' | 'fmax' | 'fcmpxchg';

interface Addressed {
  space: MemorySpace;
  /** Present when the space is `surface`. */
  surface?: SurfaceRef;
  /** Use the data ports on a GPU that also has the load/store cache. */
  viaDataPort?: true;
  /** For `hwords`, the address: a multiple of 32. With `hasAddressOffsets`, a signed multiple of 4 to add to each. */
  offsetBytes?: number;
}

export interface Access extends Addressed {
  kind: 'load' | 'store';
  form: AccessForm;
  elementBytes: 1 | 2 | 4 | 8;
  count: number;
  /** For a `vector` of dwords with gaps: which of the four from each address on are moved. `count` bits are set. */
  channelMask?: number;
  /** Whether LSC uses the L1 cache, with write-back for a store. Without it, the driver's default holds. */
  caching?: 'uncached' | 'cached';
}

/** A compare-and-exchange sends the value to compare with, then the new one. */
export interface Atomic extends Addressed {
  kind: 'atomic';
  op: AtomicOp;
  elementBytes: 4 | 8;
  returns: boolean;
}

/**
 * Sends `r0`, and returns one register when earlier accesses are visible. Only LSC fences have a scope. A data-port
 * fence for `global` covers images too, and any `flush` but `none` invalidates its L1 cache.
 */
export interface Fence {
  kind: 'fence';
  space: 'global' | 'shared' | 'image';
  scope?: 'group' | 'local' | 'tile' | 'gpu' | 'allGpus' | 'systemRelease' | 'systemAcquire';
  flush?: 'none' | 'evict' | 'invalidate' | 'discard' | 'clean' | 'l3' | 'none6';
  viaDataPort?: true;
}

/**
 * Reads or writes one pixel a lane, converting its format. The payload is `coordinates` integers (x, then y or a 1D
 * array's layer, then z or a 2D array's layer), then the channels of a write, a register each. Outside the image a
 * read gives zeros and a write does nothing.
 */
export interface TypedAccess {
  kind: 'readImage' | 'writeImage';
  surface: SurfaceRef;
  coordinates: number;
  /** Bit 0 is red. */
  channelMask: number;
}

/**
 * The parameters of each operation, in order. Those left off the end are zero. `v` is a 1D array's layer, and `r` a
 * 2D array's. The first two filter at float coordinates; the next two fetch a pixel at integer ones, without a
 * sampler, and give zeros outside the image. `size` returns width, height (or layers), and depth (or layers).
 */
export const SAMPLER_PARAMETERS = {
  sampleLod: ['lod', 'u', 'v', 'r', 'cube'],
  sample: ['u', 'v', 'r', 'cube'],
  loadLod: ['u', 'v', 'lod', 'r'],
  load: ['u', 'v', 'r'],
  size: ['lod'],
} as const;

/**
 * Each parameter and each returned channel is a dword a lane. Dword 2 of a header has a bit for each channel to leave
 * out from bit 12 on, and dword 3 the offset of the samplers' table, as `r0.3` does.
 */
export interface Sample {
  kind: 'sample';
  op: keyof typeof SAMPLER_PARAMETERS;
  surface: SurfaceRef;
  /** An index into the samplers' table, below 16. */
  sampler: number;
  parameters: number;
  /** How many it returns, from red on. */
  channels: number;
  hasHeader?: true;
}

/**
 * `barrier` sends one register, zero but for dword 2: on Gfx12 `r0.2 & 0x7f000000`, and on Gfx12.5 the thread count
 * in each of the top two bytes. `sync bar` then waits. `end` sends a copy of `r0` from `r112` or above.
 * `flushSampler` sends `r0`, and returns one register when the sampler will see what has been written to images.
 */
export type Signal = { kind: 'barrier' } | { kind: 'end' } | { kind: 'flushSampler' };

export type Message = Access | Atomic | Fence | TypedAccess | Sample | Signal;

/** A shared function, a descriptor without its lengths, and what the extended descriptor has besides its length. */
export type SharedFunction = readonly [sfid: number, control: number, extendedControl?: number];

export const HAS_HEADER: number = 1 << 19;

export function atomicOperandCount(op: AtomicOp): number {
  if (op === 'inc' || op === 'dec' || op === 'load') return 0;
  return op === 'cmpxchg' || op === 'fcmpxchg' ? 2 : 1;
}

export function isFloatAtomic(op: AtomicOp): boolean {
  return op === 'fadd' || op === 'fsub' || op === 'fmin' || op === 'fmax' || op === 'fcmpxchg';
}

export function isBlock({ form }: Access): boolean {
  return form === 'block' || form === 'owords' || form === 'hwords';
}

/** The channels of a mask, lowest first. */
export const channelsIn = (mask: number): number[] => [0, 1, 2, 3].filter((channel) => (mask >> channel) & 1);

export const channelMaskOf = ({ channelMask, count }: Access): number => channelMask ?? (1 << count) - 1;

/** The fields of a `vector` that moves the channels of `mask`. */
export function vectorOf(mask: number): Pick<Access, 'form' | 'elementBytes' | 'count' | 'channelMask'> {
  const count = channelsIn(mask).length;
  return { form: 'vector', elementBytes: 4, count, ...(mask !== (1 << count) - 1 && { channelMask: mask }) };
}

export const bitsOf = (value: number, high: number, low: number): number =>
  (value << (31 - high)) >>> (31 - high + low);

/** A send's fields, as each family of messages reads them. */
export interface Sent {
  readonly sfid: number;
  readonly descriptor: number;
  /** What the instruction holds of it, and whether the rest is in `a0`. */
  readonly exDescriptor: number;
  readonly isAddressed: boolean;
  /** The registers of both sources, of the response, and of one dword for each lane. */
  readonly payloadGrfs: number;
  readonly responseGrfs: number;
  readonly componentGrfs: number;
}
