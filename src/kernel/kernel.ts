import type { DebugInfo } from './debug-info.ts';
import type { ImageType } from './image.ts';

/** What a kernel of any ABI has only on request. */
export interface OptionalFields {
  /** Present when `emit` names `spirv`. */
  spirv?: Uint8Array;
  /** Present when `emit` names `asm`. */
  asm?: string;
  /** Present when `emit` names `header`. */
  header?: string;
  /** Present when `emit` names `source`: OpenCL C for any driver, and the options to build it with. */
  source?: string;
  sourceOptions?: string;
  /** Present with the `debug` option: what the simulator needs to check and profile it, by platform. */
  debug?: Record<string, DebugInfo>;
}

/** The compiled kernel as users see it: plain data, in the terms of Mesa's `struct brw_kernel`. */
export interface Kernel extends OptionalFields {
  name: string;
  platform: string;
  /** Instructions, then constant data. */
  code: Uint8Array;
  /** This kernel as Mesa 24.1's `nir_serialize` writes it. Absent when `emit` leaves out `nir`. */
  nir: Uint8Array;
  sha1: string;
  argsSize: number;
  args: KernelArg[];
  relocs: Reloc[];
  progData: ProgData;
}

export type AddressSpace = 'private' | 'global' | 'constant' | 'local';

export interface KernelArg {
  /** Bytes from the start of the arguments, which follow the system values in the push data. */
  offset: number;
  size: number;
  name: string;
  /** The type as OpenCL C spells it, such as `uint*` or `float4`. */
  type: string;
  /** Where a pointer points; `private` for an argument passed by value. */
  addressSpace: AddressSpace;
  /** The layout of the value, or for a pointer, of what it points to. */
  layout: ValueLayout;
  /** Present on an image. Its address space is `global`, and its layout is opaque. */
  image?: ImageType;
  /** Present on a sampler. Its address space is `private`, and its layout is opaque. */
  sampler?: true;
}

export type ScalarName =
  'char' | 'uchar' | 'short' | 'ushort' | 'int' | 'uint' | 'long' | 'ulong' | 'half' | 'float' | 'double';

/** How OpenCL C lays a type out in memory. Sizes are in bytes and include tail padding. */
export type ValueLayout =
  | { kind: 'scalar'; scalar: ScalarName; size: number }
  | { kind: 'vector'; scalar: ScalarName; length: number; size: number }
  | { kind: 'array'; element: ValueLayout; length: number; size: number }
  | { kind: 'struct' | 'union'; fields: FieldLayout[]; size: number }
  /** `void`, an incomplete type, or a type that the input does not describe (size 0 when unknown). */
  | { kind: 'opaque'; size: number };

export interface FieldLayout {
  name: string;
  offset: number;
  layout: ValueLayout;
}

/** Ids 0 and 1 are the low and high half of the constant data's address. */
export interface Reloc {
  id: number;
  type: 'u32' | 'movImm';
  offset: number;
  delta: number;
}

export interface PushBlock {
  dwords: number;
  regs: number;
  size: number;
}

export interface ProgData {
  nrParams: number;
  curbReadLength: number;
  totalScratch: number;
  totalShared: number;
  programSize: number;
  constDataSize: number;
  constDataOffset: number;
  usesAtomicLoadStore: boolean;
  /** Zeros when the size is chosen at launch. */
  localSize: [number, number, number];
  progOffset: [number, number, number];
  /** Bit n: a SIMD(8 << n) program starts at `progOffset[n]`. */
  progMask: number;
  progSpilled: number;
  usesBarrier: boolean;
  usesNumWorkGroups: boolean;
  push: Record<'perThread' | 'crossThread', PushBlock>;
}
