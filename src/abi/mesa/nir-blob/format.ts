/**
 * The constants of Mesa 24.1's `nir_serialize` format, as a 64-bit little-endian host writes it. A blob copies two of
 * Mesa's C structs whole, so their sizes and offsets are part of the format.
 */

import type { AtomicOp, MemoryMode } from '../../../nir/instr.ts';

/** Variables, functions, blocks and values share one numbering, and a source has 20 bits for it. */
export const MAX_OBJECTS: number = 1 << 20;

/** Byte offsets in `struct shader_info`. */
export const SHADER_INFO = {
  bytes: 320,
  stage: 37,
  sharedSize: 240,
  workgroupSize: 252,
  subgroupSize: 258,
  flags: 279,
  pointerBits: 296,
} as const;
export const INFO_FLAG = { variableWorkgroupSize: 0x20, usesPrintf: 0x40 } as const;
export const STAGE_KERNEL = 14;

/** Byte offsets in `struct nir_variable_data`. */
export const VARIABLE_DATA = { bytes: 56, mode: 0, alignment: 32 } as const;
export const VARIABLE_FLAG = { hasName: 1, hasInitializer: 2 } as const;
/** A `nir_constant` holds this many 8-byte values, whatever its type. */
export const CONSTANT_VALUES = 16;

export const STRING_FLAG = { name: 1, label: 2 } as const;
export const FUNCTION_FLAG = { entry: 1, hasName: 4, hasBody: 8 } as const;
export const NODE = { block: 0, if: 1, loop: 2 } as const;

/** The low four bits of an instruction's header. */
export const INSTR = { alu: 0, deref: 1, call: 2, intrinsic: 4, constant: 5, jump: 6, undef: 7, phi: 8 } as const;
export const DEREF = { variable: 0, cast: 5 } as const;
export const JUMP_BREAK = 2;

/** Bit positions in an ALU header. Up to three more instructions can follow under one header. */
export const ALU_FIELD = {
  exact: 4,
  noSignedWrap: 5,
  noUnsignedWrap: 6,
  swizzles: 8,
  op: 12,
  shortSrcs: 21,
  followers: 22,
} as const;

/** How a scalar constant is kept in the top 19 bits of its header. */
export const PACKING = { none: 0, highBits: 1, lowBits: 2 } as const;

/** `nir_variable_mode`. */
export const MODES: Readonly<Record<MemoryMode, number>> = {
  mem_constant: 1 << 10,
  function_temp: 1 << 15,
  mem_shared: 1 << 16,
  mem_global: 1 << 17,
  mem_generic: 15 << 14,
};

/** A cast's modes in five bits: the number of one bit, or 16 plus a set of the four generic modes. */
export function packModes(modes: number): number {
  return modes & MODES.mem_generic ? 16 | (modes >> 14) : Math.log2(modes);
}

/** `nir_atomic_op`, in order. */
export const ATOMIC_OPS: readonly AtomicOp[] = [
  'iadd',
  'imin',
  'umin',
  'imax',
  'umax',
  'iand',
  'ior',
  'ixor',
  'xchg',
  'fadd',
  'fmin',
  'fmax',
  'cmpxchg',
];

/** `glsl_base_type`, by bit size. */
export const GLSL_UINT: Readonly<Record<number, number>> = { 1: 11, 8: 5, 16: 7, 32: 0, 64: 9 };
export const GLSL_ARRAY = 19;
/** In an array type's length field: the length follows in a word of its own. */
export const LONG_ARRAY = 0x1fff;

/** Vector lengths by their three-bit code, in a value and in a type. */
export const VALUE_LENGTHS: readonly number[] = [0, 1, 2, 3, 4, 8, 16];
const TYPE_LENGTHS: readonly number[] = [0, 1, 2, 3, 4, 5, 8, 16];

export function packBitSize(bitSize: number): number {
  return 32 - Math.clz32(bitSize);
}

/** The top byte of a header, which describes the instruction's value. */
export function packValue(bitSize: number, components: number): number {
  return (VALUE_LENGTHS.indexOf(components) << 25) | (packBitSize(bitSize) << 28);
}

/** The GLSL type of an unsigned scalar or vector: one column, with no explicit layout. */
export function packType(bitSize: number, components: number): number {
  return GLSL_UINT[bitSize] | (TYPE_LENGTHS.indexOf(components) << 6) | (1 << 9);
}
